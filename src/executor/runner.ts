import type { ProjectUse } from '../model/project.js';
import type { Language } from '../model/topology.js';
import type { Entries } from '../values/value.js';

export interface WorkFile {
  /** Relative to the working folder. A later file replaces an earlier one. */
  readonly path: string;
  readonly content: Uint8Array;
  readonly executable: boolean;
  readonly private?: boolean;
}

export interface Host {
  /** Exactly `localhost` runs locally; anything else is reached over SSH. */
  readonly address: string;
  /** Inventory variables named `ansible_*`, which override the defaults. */
  readonly variables: Entries;
  /** The host's trusted keys, in known_hosts format. Empty on first use. */
  readonly knownHosts: string;
}

export type Work =
  /** Runs the file `primary` of the working folder. */
  | { readonly kind: 'run'; readonly language: Language; readonly primary: string }
  /** Only checks its syntax, on this machine. */
  | { readonly kind: 'check'; readonly language: Language; readonly primary: string }
  /** Opens what `ansible-vault` wrote. Each text that could be opened is an output, named by its index. */
  | { readonly kind: 'decrypt'; readonly texts: readonly string[] }
  /** Copies files or folders of the working folder to paths on the host. */
  | { readonly kind: 'copy'; readonly copies: readonly { readonly from: string; readonly to: string }[] };

export interface InventoryHost {
  readonly name: string;
  readonly groups: readonly string[];
}

/** The Ansible project that a playbook runs in. Its path is then one from there. */
export interface ProjectRun extends Pick<ProjectUse, 'variableFolders' | 'linked'> {
  /** The same for all runs with the same content. */
  readonly digest: string;
  /** Where the project really is, unless it came from a zip. */
  readonly origin?: string;
  readonly readFiles: () => Promise<readonly WorkFile[]>;
  /** What the request's host is called. */
  readonly own: InventoryHost;
  readonly others: readonly (InventoryHost & Host)[];
}

export interface RunRequest {
  /** Who is running what, such as `db_0` and `Standard.create`. */
  readonly instance: string;
  readonly operation: string;
  readonly work: Work;
  readonly files: readonly WorkFile[];
  /** Only strings marked `authored` may be expanded as Jinja. */
  readonly inputs: Entries;
  readonly host: Host;
  readonly project?: ProjectRun;
  readonly timeoutSeconds?: number;
  /** Stops the operation and every process that it started. */
  readonly signal: AbortSignal;
  /** Told the name of each Ansible task as it starts. */
  readonly onTask: (name: string) => void;
}

export interface RunFailure {
  readonly kind: 'failed' | 'unreachable' | 'syntax' | 'no-hosts' | 'timeout' | 'stopped' | 'too-much-output';
  readonly task?: string;
  readonly message: string;
  readonly hint?: string;
  /** The way out names the host's node, which a runner does not know. */
  readonly hostKeyChanged?: true;
}

/** A failed operation's folder, which outlives the run. */
export interface KeptFolder {
  readonly path: string;
  /** For a shell: runs the operation again from there. */
  readonly command: string;
  /** Whether a file in it has a text that passes the test. */
  holds(test: (text: string) => boolean): boolean;
}

/** Texts are raw: the executor scrubs secrets from them. */
export interface RunResult {
  readonly failure?: RunFailure;
  /** From `set_stats` or `OPERA_OUTPUTS`. After a failure, whatever had been reported. */
  readonly outputs: Entries;
  readonly stdout: string;
  readonly stderr: string;
  /** The host's keys after the run, failed or not. */
  readonly knownHosts: string;
  readonly kept?: KeptFolder;
}

export interface OperationRunner {
  /** Throws an `OperaError` if such work could not be run, as when Ansible is missing. */
  require(needs: readonly { readonly language: Language; readonly remote: boolean }[]): Promise<void>;
  /** May be called concurrently. An operation's failure is a result, not an exception. */
  run(request: RunRequest): Promise<RunResult>;
  /** Leaves no process or temporary folder behind. */
  close(): Promise<void>;
}
