import type { Diagnostic } from '../diagnostics/diagnostic.js';
import type { ExecutionContext } from '../executor/context.js';
import { EphemeralValues } from '../executor/ephemeral.js';
import { execute } from '../executor/execute.js';
import { MemoryRecords } from '../executor/memory-records.js';
import type { Loaded } from '../loader/request.js';
import { callsOf, type Schedule } from '../planner/tasks/task.js';
import { KnownSecrets } from '../secrets/known-secrets.js';
import { scheduleSyntaxChecks } from '../workflows/schedules.js';
import type { CommonOptions } from './options.js';
import { readOriginal } from './original-files.js';
import { runnerNeedsOf, withRunner } from './runner.js';

export function checkSyntax({ topology, readContent }: Loaded, options: CommonOptions): Promise<Diagnostic[]> {
  const schedule = scheduleSyntaxChecks(topology);
  return withRunner(options, async (runner) => {
    await runner.require(
      runnerNeedsOf(
        callsOf(schedule.tasks).flatMap(({ operation }) => operation ?? []),
        () => false,
      ),
    );
    const secrets = new KnownSecrets().learnFrom(topology);
    return runChecks(schedule, { runner, readContent, secrets, emit: (event) => options.onEvent?.(event) });
  });
}

/** Runs a schedule of calls that only check syntax, up to the first that fails. It records nothing. */
export function runChecks(
  schedule: Schedule,
  context: Pick<ExecutionContext, 'runner' | 'readContent' | 'secrets' | 'emit'>,
): Promise<Diagnostic[]> {
  const never = new AbortController().signal;
  return execute(schedule, {
    ...context,
    writer: new MemoryRecords(),
    readOriginal,
    mended: new Set(),
    log: () => Promise.resolve(),
    wait: () => Promise.resolve(),
    ephemeral: new EphemeralValues(),
    workers: 1,
    keepGoing: false,
    lenient: true,
    drain: never,
    abort: never,
  });
}
