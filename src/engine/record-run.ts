import { setTimeout as sleep } from 'node:timers/promises';
import { attempt } from '../diagnostics/attempt.js';
import { OperaError, error, hasErrors, type Diagnostic } from '../diagnostics/diagnostic.js';
import { putAll, type ExecutionContext } from '../executor/context.js';
import { INTERRUPTED, execute, type NextRound } from '../executor/execute.js';
import type { OperationRunner } from '../executor/runner.js';
import type { Change } from '../planner/change.js';
import type { Schedule } from '../planner/tasks/task.js';
import { servingRecords } from '../records/generations.js';
import { refreshReads } from '../records/reads.js';
import type { Records } from '../records/record.js';
import { KnownSecrets } from '../secrets/known-secrets.js';
import { withSecretsMarked } from '../secrets/mark-records.js';
import type { Header, Run } from '../storage/documents.js';
import type { StateWriter } from '../storage/writer.js';
import { adoptRevision } from './adopt-revision.js';
import { concealNewSecrets } from './conceal.js';
import { takeEphemeralInputs } from './ephemeral-inputs.js';
import type { Desired } from './load.js';
import { beginWriting, type LockedState } from './open-state.js';
import { currentUser } from './open-store.js';
import { warn, type InputOptions, type KeepGoingOptions, type RunOptions } from './options.js';
import { readOriginal } from './original-files.js';
import { foreseenCalls } from './preflight/foreseen-calls.js';
import { contentOf, isRemoteIn, preflight } from './preflight/preflight.js';
import { runOutcomeOf, shortenLog, skippedBy, withAdvice } from './run-outcome.js';
import { runnerNeedsOf, workersOf } from './runner.js';

/** One entry in the history: a schedule to run, and what to record around it. */
export interface PendingRun {
  /** As the history names it. */
  readonly command: string;
  readonly schedule: Schedule;
  readonly changes: readonly Change[];
  readonly next?: NextRound;
  /** Becomes the current revision before anything runs. */
  readonly desired?: Desired;
  /** Set for the commands that leave the deployment unfinished if they fail. */
  readonly lifecycle?: Omit<NonNullable<Header['last']>, 'finished'>;
  /** Changes the state before the schedule does, in the same commit as the run's start. */
  readonly prepare?: (stateWriter: StateWriter) => void;
  /** What to do after a failure. */
  readonly advice: string;
}

/** Throws an `OperaError` unless all of the run was done. */
export async function recordRun(...run: Parameters<typeof attemptRun>): Promise<void> {
  const { failures } = await attemptRun(...run);
  if (failures.length > 0) throw new OperaError(failures);
}

/** Resolves to the records that the run left, and what went wrong in it. Throws an `OperaError` if it cannot begin. */
export async function attemptRun(
  pending: PendingRun,
  state: LockedState,
  runner: OperationRunner,
  options: RunOptions & KeepGoingOptions & InputOptions,
): Promise<{ records: Records; failures: Diagnostic[] }> {
  const { schedule, desired, lifecycle } = pending;
  const workers = workersOf(options);
  const calls = foreseenCalls(schedule, pending.next ? pending.changes : [], desired?.topology);
  await runner.require(
    runnerNeedsOf(
      calls.flatMap(({ operation }) => operation ?? []),
      isRemoteIn(schedule),
    ),
  );
  const { problems, mended } = await preflight(calls, pending, state, runner);
  if (hasErrors(problems)) throw new OperaError(problems);
  warn(options, problems);
  const recipe = (desired ?? state).revision?.recipe;
  const ephemeral = await takeEphemeralInputs(calls, schedule, { recipe, secrets: state.secrets }, options);
  const drain = AbortSignal.any(
    [options.signal, options.forceSignal, state.storeWriter.lost].filter((signal) => signal !== undefined),
  );
  if (drain.aborted) throw new OperaError([error(INTERRUPTED, 'Interrupted before anything was done')]);

  const stateWriter = await beginWriting(state, options);
  const isNews = desired !== undefined && !stateWriter.isCurrent(desired.revision);
  const isUnfinished =
    lifecycle !== undefined &&
    (state.last?.finished !== true || (state.last.command === 'undeploy') !== (lifecycle.command === 'undeploy'));
  // A run that finds nothing to do stays out of the history, where it would push out those that did something.
  const isIdle = !isNews && !isUnfinished && !pending.prepare && pending.changes.length === 0 && calls.length === 0;
  const newSecrets = isNews ? await concealNewSecrets(desired, stateWriter, state) : new KnownSecrets();
  if (desired) await adoptRevision(desired, stateWriter, state);

  const number = stateWriter.nextRun;
  const changes = pending.changes
    .filter((change) => !change.incidental)
    .map(({ id, action, renamedFrom }) => ({ id, action, renamedFrom }));
  const run: Run = {
    command: pending.command,
    user: currentUser(),
    started: new Date().toISOString(),
    revision: stateWriter.header.revision,
    changes,
  };
  if (!isIdle) {
    stateWriter.setRun(number, run);
    if (lifecycle) stateWriter.setHeader({ last: { ...lifecycle, finished: false } });
  }
  if (pending.prepare) {
    pending.prepare(stateWriter);
    await stateWriter.commit();
  }

  let logs = 0;
  const context: ExecutionContext = {
    writer: stateWriter,
    runner,
    readContent: contentOf(desired, stateWriter.readContent),
    readOriginal,
    mended,
    log: (entry) => stateWriter.writeLog(number, logs++, shortenLog(entry)),
    wait: (seconds) => sleep(seconds * 1000, undefined, { signal: drain }).catch(() => undefined),
    emit: (event) => options.onEvent?.(event),
    secrets: state.secrets,
    ephemeral,
    workers,
    keepGoing: options.keepGoing === true,
    lenient: stateWriter.revision?.recipe.settings.lenient === true,
    drain,
    abort: options.forceSignal ?? new AbortController().signal,
  };
  const failures = await execute(schedule, context, pending.next);

  putAll(stateWriter, servingRecords(stateWriter.records));
  for (const record of refreshReads(stateWriter.records)) stateWriter.put(record);
  // If no operation ran, the secrets of the old records are left out, or a value could never cease to be one.
  const secrets = logs > 0 ? state.secrets : newSecrets;
  for (const { revision } of [state, stateWriter]) secrets.learnFrom({ inputs: revision?.recipe.inputs });
  secrets.learnFrom({ records: stateWriter.records });
  for (const record of withSecretsMarked(stateWriter.records, secrets).values()) stateWriter.put(record);
  if (!isIdle) {
    stateWriter.setRun(number, {
      ...run,
      ended: new Date().toISOString(),
      outcome: runOutcomeOf(failures),
      error: failures[0]?.message,
    });
    if (lifecycle) stateWriter.setHeader({ last: { ...lifecycle, finished: failures.length === 0 } });
  }
  const { records } = stateWriter;
  if (context.keepGoing && failures.length > 0 && !drain.aborted)
    failures.push(...skippedBy(pending.changes, records, lifecycle?.command === 'undeploy'));
  const committed = await attempt(() => stateWriter.commitAndPrune());
  if (!committed.ok) failures.push(...committed.diagnostics);
  return { records, failures: withAdvice(failures, pending.advice) };
}
