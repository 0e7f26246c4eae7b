import { attempt } from '../diagnostics/attempt.js';
import { OperaError, error, type Diagnostic } from '../diagnostics/diagnostic.js';
import type { ExecutionContext } from '../executor/context.js';
import { INTERRUPTED, execute } from '../executor/execute.js';
import type { OperationRunner } from '../executor/runner.js';
import type { Change } from '../planner/change.js';
import type { Schedule } from '../planner/plan.js';
import { callsOf } from '../planner/tasks/task.js';
import { refreshReads } from '../records/reads.js';
import type { Records } from '../records/record.js';
import { Secrets } from '../secrets/known-secrets.js';
import { withSecretsMarked } from '../secrets/mark-records.js';
import type { Header, Run } from '../storage/documents.js';
import type { StateWriter } from '../storage/writer.js';
import { adoptRevision } from './adopt-revision.js';
import { concealNewSecrets } from './conceal.js';
import type { Desired } from './load.js';
import { beginWriting, type LockedState } from './open-state.js';
import { currentUser } from './open-store.js';
import type { RunOptions } from './options.js';
import { isRemoteIn, operationsOf, storedFilesOf } from './preflight.js';
import { outcomeOf, shortened, withAdvice } from './run-outcome.js';
import { needsOf, readOriginal, workersOf } from './runner.js';

/** One entry in the history: a program to run, and what to record around it. */
export interface PendingRun {
  /** As the history names it. */
  readonly command: string;
  readonly schedule: Schedule;
  readonly changes: readonly Change[];
  /** The program for the next round, given the records that the last one left. */
  readonly next?: (records: Records) => Schedule | undefined;
  /** Becomes the current revision before anything runs. */
  readonly desired?: Desired;
  /** Set for the commands that leave the deployment unfinished if they fail. */
  readonly lifecycle?: Omit<NonNullable<Header['last']>, 'finished'>;
  /** Changes the state before the program does, in the same commit as the run's start. */
  readonly prepare?: (ledger: StateWriter) => void;
  /** What to do after a failure. */
  readonly advice: string;
}

/** Resolves to the records that the job left. Throws an `OperaError` unless all of it was done. */
export async function recordRun(
  job: PendingRun,
  session: LockedState,
  runner: OperationRunner,
  options: RunOptions,
): Promise<Records> {
  const { schedule: program, desired, lifecycle } = job;
  const workers = workersOf(options);
  const calls = callsOf(program.tasks);
  await runner.require(needsOf(operationsOf(job, calls), isRemoteIn(program)));
  for (const digest of storedFilesOf(calls, desired)) await session.readContent(digest);
  const drain = AbortSignal.any(
    [options.signal, options.forceSignal, session.writer.lost].filter((signal) => signal !== undefined),
  );
  if (drain.aborted) throw new OperaError([error(INTERRUPTED, 'Interrupted before anything was done')]);

  const ledger = await beginWriting(session, options);
  const isNews = desired !== undefined && !ledger.isCurrent(desired.revision);
  const isUnfinished =
    lifecycle !== undefined &&
    (session.last?.finished !== true || (session.last.command === 'undeploy') !== (lifecycle.command === 'undeploy'));
  // A run that finds nothing to do stays out of the history, where it would push out those that did something.
  const isIdle = !isNews && !isUnfinished && !job.prepare && job.changes.length === 0 && calls.length === 0;
  const secrets = isNews ? await concealNewSecrets(desired, ledger, session) : new Secrets();
  if (desired) await adoptRevision(desired, ledger, session);

  const number = ledger.nextRun;
  const changes = job.changes.filter((change) => !change.incidental).map(({ id, action }) => ({ id, action }));
  const run: Run = {
    command: job.command,
    user: currentUser(),
    started: new Date().toISOString(),
    revision: ledger.header.revision,
    changes,
  };
  if (!isIdle) {
    ledger.setRun(number, run);
    if (lifecycle) ledger.setHeader({ last: { ...lifecycle, finished: false } });
  }
  if (job.prepare) {
    job.prepare(ledger);
    await ledger.commit();
  }

  for (const [, value] of [...(session.revision?.recipe.inputs ?? []), ...(ledger.revision?.recipe.inputs ?? [])])
    secrets.learn(value);
  let logs = 0;
  const context: ExecutionContext = {
    writer: ledger,
    runner,
    readContent: ledger.readContent,
    readOriginal,
    log: (entry) => ledger.writeLog(number, logs++, shortened(entry)),
    emit: (event) => options.onEvent?.(event),
    secrets,
    workers,
    lenient: ledger.revision?.recipe.settings.lenient === true,
    drain,
    abort: options.forceSignal ?? new AbortController().signal,
  };
  const failures = await runRounds(job, context);

  for (const record of refreshReads(ledger.records)) ledger.put(record);
  for (const record of withSecretsMarked(ledger.records, secrets).values()) ledger.put(record);
  if (!isIdle) {
    ledger.setRun(number, {
      ...run,
      ended: new Date().toISOString(),
      outcome: outcomeOf(failures),
      error: failures[0]?.message,
    });
    if (lifecycle) ledger.setHeader({ last: { ...lifecycle, finished: failures.length === 0 } });
  }
  failures.push(...(await diagnosticsOf(() => ledger.commitAndPrune())));
  if (failures.length > 0) throw withAdvice(failures, job.advice);
  return ledger.records;
}

async function runRounds(job: PendingRun, context: ExecutionContext): Promise<Diagnostic[]> {
  const failures: Diagnostic[] = [];
  const refusals = await diagnosticsOf(async () => {
    for (let program: Schedule | undefined = job.schedule; program; program = job.next?.(context.writer.records)) {
      failures.push(...(await execute(program, context)));
      if (failures.length > 0) return;
    }
  });
  return [...failures, ...refusals];
}

async function diagnosticsOf(act: () => Promise<void>): Promise<readonly Diagnostic[]> {
  const done = await attempt(act);
  return done.ok ? [] : done.diagnostics;
}
