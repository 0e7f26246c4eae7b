import { setMaxListeners } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import { OperaError, error, hasErrors } from '../diagnostics/diagnostic.js';
import type { ExecutionContext } from '../executor/context.js';
import { INTERRUPTED, type NextRound } from '../executor/execute.js';
import type { OperationRunner } from '../executor/runner.js';
import type { Change } from '../planner/change.js';
import type { OperationStep, Schedule } from '../planner/tasks/task.js';
import { takeEphemeralInputs } from './ephemeral-inputs.js';
import type { Desired } from './load.js';
import type { LockedState } from './open-state.js';
import { warn, type InputOptions, type KeepGoingOptions, type RunOptions } from './options.js';
import { readOriginal } from './original-files.js';
import { foreseenCalls } from './preflight/foreseen-calls.js';
import { contentOf, isRemoteIn, preflight } from './preflight/preflight.js';
import { openProjectVaults } from './preflight/vaults.js';
import { runnerNeedsOf, workersOf } from './runner.js';

export interface Work {
  readonly schedule: Schedule;
  readonly changes: readonly Change[];
  readonly next?: NextRound;
  /** What is checked ahead in place of `schedule`, where a workflow follows that. */
  readonly forecast?: Schedule;
  /** The revision that the work belongs to, if that is not the current one. */
  readonly desired?: Desired;
  /** Supplies the calls' files in place of that, and is not stored. */
  readonly filesFrom?: Desired;
}

export interface PreparedRun {
  readonly calls: readonly OperationStep[];
  /** All that the executor needs, but where to keep what it does. */
  readonly context: Omit<ExecutionContext, 'writer' | 'log'>;
}

/** Writes nothing. Throws an `OperaError` if the work can be seen to fail, or is interrupted already. */
export async function prepareRun(
  work: Work,
  state: LockedState,
  runner: OperationRunner,
  options: RunOptions & KeepGoingOptions & InputOptions,
): Promise<PreparedRun> {
  const { desired, filesFrom = desired } = work;
  const schedule = work.forecast ?? work.schedule;
  const workers = workersOf(options);
  const calls = foreseenCalls(schedule, work.next ? work.changes : [], desired?.topology);
  await runner.require(
    runnerNeedsOf(
      calls.flatMap(({ operation }) => operation ?? []),
      isRemoteIn(schedule),
    ),
  );
  const { problems, mended } = await preflight(calls, { schedule, desired: filesFrom }, state, runner);
  const readContent = contentOf(filesFrom, state.readContent);
  if (!hasErrors(problems)) problems.push(...(await openProjectVaults(calls, readContent, runner, state.secrets)));
  if (hasErrors(problems)) throw new OperaError(problems);
  warn(options, problems);
  const recipe = (desired ?? state).revision?.recipe;
  const ephemeral = await takeEphemeralInputs(calls, schedule, { recipe, secrets: state.secrets }, options);
  const drain = AbortSignal.any(
    [options.signal, options.forceSignal, state.storeWriter.lost].filter((signal) => signal !== undefined),
  );
  if (drain.aborted) throw new OperaError([error(INTERRUPTED, 'Interrupted before anything was done')]);
  const abort = AbortSignal.any(options.forceSignal ? [options.forceSignal] : []);
  // Each worker listens to both, and Node warns of more than ten listeners.
  setMaxListeners(0, drain, abort);
  const context: PreparedRun['context'] = {
    runner,
    readContent,
    readOriginal,
    mended,
    wait: (seconds) => sleep(seconds * 1000, undefined, { signal: drain }).catch(() => undefined),
    emit: (event) => options.onEvent?.(event),
    secrets: state.secrets,
    ephemeral,
    workers,
    keepGoing: options.keepGoing === true,
    lenient: recipe?.settings.lenient === true,
    drain,
    abort,
  };
  return { calls, context };
}
