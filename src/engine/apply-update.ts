import { applyPlan, type Planned } from './apply-plan.js';
import { confirmPlan } from './confirm.js';
import type { LockedState } from './open-state.js';
import { say, warn, type RunOptions } from './options.js';
import type { PlanReport } from './plan-report.js';
import type { LazyRunner } from './runner.js';

export async function applyUpdate(
  command: string,
  planned: Planned,
  state: LockedState,
  runner: LazyRunner,
  options: RunOptions,
): Promise<PlanReport> {
  const { report } = planned;
  warn(options, report.warnings);
  await confirmPlan(options, planned.plan.changes, report);
  await applyPlan(
    planned,
    { command, advice: "Mend the cause, then run 'opera update' again to finish." },
    state,
    runner,
    options,
  );
  if (report.changes.length === 0) say(options, 'No changes.');
  return report;
}
