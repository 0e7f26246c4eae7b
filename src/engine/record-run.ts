import { attempt } from '../diagnostics/attempt.js';
import { OperaError, type Diagnostic } from '../diagnostics/diagnostic.js';
import type { ExecutionContext } from '../executor/context.js';
import { execute } from '../executor/execute.js';
import type { OperationRunner } from '../executor/runner.js';
import { isBegun, type Records } from '../records/record.js';
import { KnownSecrets } from '../secrets/known-secrets.js';
import type { Header, Run } from '../storage/documents.js';
import type { StateWriter } from '../storage/writer.js';
import { listed } from '../support/words.js';
import { adoptRevision } from './adopt-revision.js';
import { concealNewSecrets } from './conceal.js';
import { beginWriting, type LockedState } from './open-state.js';
import { currentUser } from './open-store.js';
import { say, type InputOptions, type KeepGoingOptions, type RunOptions } from './options.js';
import { contentOf } from './preflight/preflight.js';
import { prepareRun, type Work } from './prepare-run.js';
import { runOutcomeOf, shortenLog, skippedBy, withAdvice } from './run-outcome.js';
import { settleRecords } from './settle-records.js';

/** One entry in the history: a schedule to run, and what to record around it. Its revision becomes the current one first. */
export interface PendingRun extends Work {
  /** As the history names it. */
  readonly command: string;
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
  const { schedule, desired, filesFrom = desired, lifecycle } = pending;
  const { calls, context: prepared } = await prepareRun(pending, state, runner, options);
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
    ...prepared,
    writer: stateWriter,
    readContent: contentOf(filesFrom, stateWriter.readContent),
    log: (entry) => stateWriter.writeLog(number, logs++, shortenLog(entry)),
  };
  const failures = await execute(schedule, context, pending.next);

  // If no operation ran, the secrets of the old records are left out, or a value could never cease to be one.
  settleRecords(stateWriter, state, logs > 0 ? state.secrets : newSecrets);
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
  if (context.keepGoing && failures.length > 0 && !context.drain.aborted)
    failures.push(...skippedBy(pending.changes, records, pending.command === 'undeploy'));
  const committed = await attempt(() => stateWriter.commitAndPrune());
  if (!committed.ok) failures.push(...committed.diagnostics);
  const forgotten = changes.flatMap(({ id, action }) => (action === 'forget' && !isBegun(records.get(id)) ? id : []));
  if (forgotten.length > 0) say(options, `Forgot ${listed(forgotten)}, which opera.retain leaves running.`);
  return { records, failures: withAdvice(failures, pending.advice) };
}
