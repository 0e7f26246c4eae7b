import { warning } from '../diagnostics/diagnostic.js';
import type { OperationRunner } from '../executor/runner.js';
import { NOTHING, plan, type Plan } from '../planner/plan.js';
import { isBegun, isExternal, isNode } from '../records/record.js';
import { checkPreconditions } from '../workflows/preconditions.js';
import { planUndeployWorkflow, type UndeployByWorkflow } from '../workflows/undeploy.js';
import { afterUndeploy } from './advice.js';
import { confirmPlan } from './confirm.js';
import type { LockedState, OpenState } from './open-state.js';
import { warn, type RunOptions } from './options.js';
import { reportOn, type Findings, type PlanReport } from './plan-report.js';
import { recordRun } from './record-run.js';

export interface Teardown extends Plan {
  /** Empty if nothing stays deployed. */
  readonly targets: readonly string[];
  /** Set if the `undeploy` workflow runs in place of the plan's own tasks. */
  readonly byWorkflow?: UndeployByWorkflow;
}

export const findingsOf = ({ changes, warnings, byWorkflow }: Teardown): Findings => ({
  changes,
  steps: byWorkflow?.steps,
  warnings,
});

/** Tears down the targets and what depends on them, or everything if there are none. */
export function planDestroy(state: OpenState, targets: readonly string[] = []): Teardown {
  const { records } = state;
  const planned = plan(records, NOTHING, { destroy: true, targets });
  const workflows = state.revision?.workflows ?? [];
  if (targets.length === 0) {
    const { byWorkflow, warnings } = planUndeployWorkflow(planned, workflows);
    return { ...planned, targets, byWorkflow, warnings: [...planned.warnings, ...warnings] };
  }
  const covered = new Set(planned.changes.map(({ id }) => id));
  const stays = [...records.values()].some(
    (record) => isNode(record) && isBegun(record) && !isExternal(record.spec) && !covered.has(record.spec.id),
  );
  if (!stays) return planDestroy(state);
  const unused = warning('workflow-skipped', "With --target, the template's undeploy workflow is not used");
  const hasWorkflow = workflows.some(({ name }) => name === 'undeploy');
  return { ...planned, targets, warnings: [...planned.warnings, ...(hasWorkflow ? [unused] : [])] };
}

export async function tearDown(
  planned: Teardown,
  state: LockedState,
  runner: OperationRunner,
  options: RunOptions,
): Promise<PlanReport> {
  const isWhole = planned.targets.length === 0;
  const { byWorkflow } = planned;
  if (byWorkflow && state.last?.finished) checkPreconditions(byWorkflow.workflow, [], planned.records);
  const report = reportOn(findingsOf(planned), state.secrets);
  warn(options, report.warnings);
  await confirmPlan(options, planned.changes, report);
  options.onEvent?.({ type: 'plan', plan: report });
  await recordRun(
    {
      command: 'undeploy',
      schedule: byWorkflow?.schedule ?? planned,
      changes: planned.changes,
      // What stays is still a deployment, which `update` can complete again.
      lifecycle: { command: isWhole ? 'undeploy' : 'update' },
      advice: afterUndeploy(planned.targets),
    },
    state,
    runner,
    options,
  );
  return report;
}
