import type { RunRequest, RunResult } from '../executor/runner.js';
import type { Environment } from './process/environment.js';
import type { ProcessFolder } from './process/workspace.js';
import type { Connection } from './ssh/connections.js';

/** A request with all that was prepared for it: its files are in `folder.work`. */
export interface Operation {
  readonly request: RunRequest;
  readonly folder: ProcessFolder;
  readonly connection: Connection;
  readonly env: Environment;
  /** Ansible's settings, whether from `env` or from its file. */
  readonly settings: Environment;
  /** The name of the deployment's environment, if it has one. */
  readonly environment?: string;
}

export type OperationResult = Omit<RunResult, 'knownHosts'>;
