import type { Diagnostic } from '../diagnostics/diagnostic.js';
import { execute } from '../executor/execute.js';
import { MemoryRecords } from '../executor/memory-records.js';
import type { Loaded } from '../loader/request.js';
import { callsOf } from '../planner/tasks/task.js';
import { Secrets } from '../secrets/known-secrets.js';
import { scheduleSyntaxChecks } from '../workflows/schedules.js';
import type { CommonOptions } from './options.js';
import { needsOf, readOriginal, withRunner } from './runner.js';

export function checkSyntax({ topology, readContent }: Loaded, options: CommonOptions): Promise<Diagnostic[]> {
  const program = scheduleSyntaxChecks(topology);
  const never = new AbortController().signal;
  return withRunner(options, async (runner) => {
    await runner.require(
      needsOf(
        callsOf(program.tasks).flatMap(({ operation }) => operation ?? []),
        () => false,
      ),
    );
    return execute(program, {
      writer: new MemoryRecords(),
      runner,
      readContent,
      readOriginal,
      log: () => Promise.resolve(),
      emit: (event) => options.onEvent?.(event),
      secrets: new Secrets(),
      workers: 1,
      lenient: true,
      drain: never,
      abort: never,
    });
  });
}
