import { warning } from '../diagnostics/diagnostic.js';
import type { OperationRunner } from '../executor/runner.js';
import type { Workflow } from '../model/workflow.js';
import { NOTHING, plan, type Plan } from '../planner/plan.js';
import { isBegun, isExternal, isNode } from '../records/record.js';
import { checkPreconditions } from '../workflows/preconditions.js';
import { replaceWithWorkflow, warnOfSkippedNodes } from '../workflows/schedules.js';
import { afterUndeploy } from './advice.js';
import { confirmPlan } from './confirm.js';
import type { LockedState, OpenState } from './open-state.js';
import { warn, type RunOptions } from './options.js';
import { reportOn, type PlanReport } from './plan-report.js';
import { recordRun } from './record-run.js';

export interface Teardown extends Plan {
  /** Empty if nothing stays deployed. */
  readonly targets: readonly string[];
}

const undeployWorkflowOf = ({ revision }: OpenState): Workflow | undefined =>
  revision?.workflows.find(({ name }) => name === 'undeploy');

/** Tears down the targets and what depends on them, or everything if there are none. */
export function planDestroy(state: OpenState, targets: readonly string[] = []): Teardown {
  const { records } = state;
  const planned = plan(records, NOTHING, { destroy: true, targets });
  if (targets.length === 0) return { ...planned, targets };
  const covered = new Set(planned.changes.map(({ id }) => id));
  const stays = [...records.values()].some(
    (record) => isNode(record) && isBegun(record) && !isExternal(record.spec) && !covered.has(record.spec.id),
  );
  if (!stays) return planDestroy(state);
  const unused = warning('workflow-skipped', "With --target, the template's undeploy workflow is not used");
  return { ...planned, targets, warnings: [...planned.warnings, ...(undeployWorkflowOf(state) ? [unused] : [])] };
}

export async function tearDown(
  planned: Teardown,
  state: LockedState,
  runner: OperationRunner,
  options: RunOptions,
): Promise<PlanReport> {
  const isWhole = planned.targets.length === 0;
  const workflow = isWhole ? undeployWorkflowOf(state) : undefined;
  if (workflow && state.last?.finished) checkPreconditions(workflow, [], planned.records);
  const schedule = workflow
    ? replaceWithWorkflow(planned, state.revision?.workflows ?? [], workflow, 'undeploy')
    : planned;
  const report = reportOn(planned, state.secrets);
  warn(options, [...report.warnings, ...(workflow ? warnOfSkippedNodes(planned, schedule, 'undeploy') : [])]);
  await confirmPlan(options, planned.changes, report);
  options.onEvent?.({ type: 'plan', plan: report });
  await recordRun(
    {
      command: 'undeploy',
      schedule,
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
