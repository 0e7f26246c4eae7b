import type { OperationRunner } from '../executor/runner.js';
import { NOTHING, plan, type Plan } from '../planner/plan.js';
import { checkPreconditions } from '../workflows/preconditions.js';
import { replaceWithWorkflow, warnOfSkippedNodes } from '../workflows/schedules.js';
import { confirmPlan } from './confirm.js';
import type { LockedState, OpenState } from './open-state.js';
import { warn, type RunOptions } from './options.js';
import { reportOn, type PlanReport } from './plan-report.js';
import { recordRun } from './record-run.js';

export function planDestroy({ records }: OpenState): Plan {
  return plan(records, NOTHING, { destroy: true });
}

export async function tearDown(
  planned: Plan,
  state: LockedState,
  runner: OperationRunner,
  options: RunOptions,
): Promise<PlanReport> {
  const workflows = state.revision?.workflows ?? [];
  const workflow = workflows.find(({ name }) => name === 'undeploy');
  if (workflow && state.last?.finished) checkPreconditions(workflow, [], planned.records);
  const schedule = workflow ? replaceWithWorkflow(planned, workflows, workflow, 'undeploy') : planned;
  if (workflow) warn(options, warnOfSkippedNodes(planned, schedule, 'undeploy'));
  const report = reportOn(planned, state.secrets);
  await confirmPlan(options, planned.changes, report);
  options.onEvent?.({ type: 'plan', plan: report });
  await recordRun(
    {
      command: 'undeploy',
      schedule,
      changes: planned.changes,
      lifecycle: { command: 'undeploy' },
      advice: "Mend the cause, then go on with 'opera undeploy --resume'.",
    },
    state,
    runner,
    options,
  );
  return report;
}
