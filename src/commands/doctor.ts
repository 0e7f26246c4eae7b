import { attempt } from '../diagnostics/attempt.js';
import { error, type Diagnostic } from '../diagnostics/diagnostic.js';
import { inputsJinjaOf } from '../engine/inputs.js';
import { readState, openState } from '../engine/open-state.js';
import { openNamedStore, withStore } from '../engine/open-store.js';
import { environmentOf, type StateOptions } from '../engine/options.js';
import { unknownDeployment } from '../engine/require-state.js';
import { workersOf } from '../engine/runner.js';
import { statusOf, type Status } from '../records/status.js';
import { describeRunner, type RunnerDescription } from '../runners/describe.js';
import type { LockHolder, StateStore } from '../storage/store.js';

/** As much as could be found out. */
export interface StoreFindings {
  location?: string;
  /** `null` if the lock is free. */
  holder?: LockHolder | null;
  status?: Status | 'empty';
  encrypted?: boolean;
}

export interface Checkup {
  readonly runner?: Omit<RunnerDescription, 'problems'>;
  readonly store: Readonly<StoreFindings>;
  readonly problems: readonly Diagnostic[];
}

/** Examines the programs, settings and state that a run would use. It changes nothing. */
export async function doctor(options: StateOptions = {}): Promise<Checkup> {
  const env = environmentOf(options);
  const problems: Diagnostic[] = [];
  const check = async <Result>(look: () => Result | Promise<Result>): Promise<Result | undefined> => {
    const found = await attempt(async () => look());
    if (found.ok) return found.value;
    return void problems.push(...found.diagnostics);
  };

  const runner = await check(async () => {
    const { problems: found, ...description } = await describeRunner(env);
    problems.push(...found);
    return description;
  });
  await check(() => workersOf(options));
  await check(() => inputsJinjaOf(undefined, env));
  const store: StoreFindings = {};
  await check(() => withStore(openNamedStore(options), (opened) => examine(opened, store, problems, options)));
  if (store.status === 'error')
    problems.push(
      error(
        'unfinished',
        'The last run failed or did not finish',
        "See why with 'opera history' and 'opera logs'. Mend the cause, and repeat that command.",
      ),
    );
  return { runner, store, problems };
}

/** Fills `findings` as it goes, so that what it learnt before a refusal is still shown. */
async function examine(
  store: StateStore,
  findings: StoreFindings,
  problems: Diagnostic[],
  options: StateOptions,
): Promise<void> {
  findings.location = store.folder ?? store.location;
  findings.holder = (await store.holder()) ?? null;
  const { reader, revision, records, last } = await openState(await readState(store, options), options);
  findings.status = revision ? statusOf(records, last, findings.holder !== null) : 'empty';
  findings.encrypted = reader.header?.encryption !== undefined;
  const unknown = await unknownDeployment(reader);
  // It is no error before a first deploy.
  if (unknown) problems.push({ ...unknown, severity: 'warning' });
}
