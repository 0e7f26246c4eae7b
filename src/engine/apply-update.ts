import { counted } from '../support/words.js';
import { applyPlan, type Planned } from './apply-plan.js';
import { confirmPlan } from './confirm.js';
import type { LockedState } from './open-state.js';
import { say, warn, type RunOptions } from './options.js';
import type { PlanReport } from './plan-report.js';
import type { PendingRun } from './record-run.js';
import type { LazyRunner } from './runner.js';

export async function applyUpdate(
  how: Pick<PendingRun, 'command' | 'advice'>,
  planned: Planned,
  state: LockedState,
  runner: LazyRunner,
  options: RunOptions,
): Promise<PlanReport> {
  const { report } = planned;
  warn(options, report.warnings);
  await confirmPlan(options, planned.plan.changes, report);
  await applyPlan(planned, how, state, runner, options);
  const edits = report.recorded?.flatMap(({ fields }) => fields).length;
  if (edits) say(options, `Recorded ${counted(edits, 'edit')}, with no operation.`);
  else if (report.changes.length === 0 && !report.steps) say(options, 'No changes.');
  return report;
}
