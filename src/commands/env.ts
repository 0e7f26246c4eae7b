import { attempt } from '../diagnostics/attempt.js';
import { refusal } from '../diagnostics/diagnostic.js';
import { readConfiguration } from '../engine/config/configuration.js';
import { openState, readState } from '../engine/open-state.js';
import { openNamedStore, withStore } from '../engine/open-store.js';
import { warn, type CommonOptions } from '../engine/options.js';
import { statusOf, type Status } from '../records/status.js';
import type { Run } from '../storage/documents.js';
import { CONFIG_FILE } from '../support/file-names.js';

export interface EnvironmentSummary {
  readonly name: string;
  /** Unset if not even its address is valid. */
  readonly store?: string;
  readonly status: Status | 'empty' | 'unreadable';
  readonly lastRun?: Pick<Run, 'command' | 'user' | 'started' | 'outcome'>;
}

/** The environments of the configuration file. One whose state cannot be read is listed, with a warning. */
export async function listEnvironments(options: CommonOptions = {}): Promise<EnvironmentSummary[]> {
  const file = await readConfiguration('.');
  if (!file?.environments.size) {
    const message = file ? `${file.path} has no environments` : `There is no ${CONFIG_FILE} in this folder`;
    throw refusal(
      'no-environment',
      message,
      `Add 'environments: { dev: {}, prod: {} }' to ${file ? 'it' : 'a file of that name'}.`,
    );
  }
  return Promise.all(
    [...file.environments].map(([environment, settings]) =>
      summarise(environment, {
        ...options,
        config: { ...settings, path: file.path, environments: file.environments, environment },
      }),
    ),
  );
}

async function summarise(name: string, options: CommonOptions): Promise<EnvironmentSummary> {
  let store: string | undefined;
  const found = await attempt(() =>
    withStore(openNamedStore(options), async (opened): Promise<EnvironmentSummary> => {
      store = opened.location;
      const { reader, revision, records, last } = await openState(await readState(opened, options), options);
      const run = [...reader.runs().values()].at(-1);
      return {
        name,
        store,
        status: revision ? statusOf(records, last, (await opened.holder()) !== undefined) : 'empty',
        lastRun: run && { command: run.command, user: run.user, started: run.started, outcome: run.outcome },
      };
    }),
  );
  if (found.ok) return found.value;
  warn(
    options,
    found.diagnostics.map((problem) => ({ ...problem, severity: 'warning', message: `${name}: ${problem.message}` })),
  );
  return { name, store, status: 'unreadable' };
}
