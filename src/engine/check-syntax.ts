import type { Diagnostic } from '../diagnostics/diagnostic.js';
import { EphemeralValues } from '../executor/ephemeral.js';
import { execute } from '../executor/execute.js';
import { MemoryRecords } from '../executor/memory-records.js';
import type { Loaded } from '../loader/request.js';
import { callsOf } from '../planner/tasks/task.js';
import { KnownSecrets } from '../secrets/known-secrets.js';
import { scheduleSyntaxChecks } from '../workflows/schedules.js';
import type { CommonOptions } from './options.js';
import { readOriginal } from './original-files.js';
import { runnerNeedsOf, withRunner } from './runner.js';

export function checkSyntax({ topology, readContent }: Loaded, options: CommonOptions): Promise<Diagnostic[]> {
  const schedule = scheduleSyntaxChecks(topology);
  const never = new AbortController().signal;
  return withRunner(options, async (runner) => {
    await runner.require(
      runnerNeedsOf(
        callsOf(schedule.tasks).flatMap(({ operation }) => operation ?? []),
        () => false,
      ),
    );
    return execute(schedule, {
      writer: new MemoryRecords(),
      runner,
      readContent,
      readOriginal,
      mended: new Set(),
      log: () => Promise.resolve(),
      wait: () => Promise.resolve(),
      emit: (event) => options.onEvent?.(event),
      secrets: new KnownSecrets().learnFrom(topology),
      ephemeral: new EphemeralValues(),
      workers: 1,
      keepGoing: false,
      lenient: true,
      drain: never,
      abort: never,
    });
  });
}
