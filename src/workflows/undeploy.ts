import type { Diagnostic } from '../diagnostics/diagnostic.js';
import { idOfKey } from '../model/instance-id.js';
import type { Workflow } from '../model/workflow.js';
import type { Plan } from '../planner/plan.js';
import type { Schedule } from '../planner/tasks/task.js';
import { isBegun } from '../records/record.js';
import { groupBy } from '../support/group-by.js';
import { stepsWith, type PendingStep } from './outline.js';
import { warnOfOverlooked } from './overlooked.js';
import { replaceWithWorkflow } from './schedules.js';

/** How a whole teardown is carried out by the `undeploy` workflow. */
export interface UndeployByWorkflow {
  readonly workflow: Workflow;
  readonly schedule: Schedule;
  readonly steps: readonly PendingStep[];
}

export function planUndeployWorkflow(
  planned: Plan,
  workflows: readonly Workflow[],
): { byWorkflow?: UndeployByWorkflow; warnings: Diagnostic[] } {
  const workflow = workflows.find(({ name }) => name === 'undeploy');
  if (!workflow) return { warnings: [] };
  const schedule = replaceWithWorkflow(planned, workflows, workflow, 'undeploy');
  return {
    byWorkflow: { workflow, schedule, steps: pendingSteps(workflow, workflows, planned) },
    warnings: warnOfOverlooked(planned, schedule, workflows, 'undeploy'),
  };
}

/** A step runs on each generation of its target that was begun, and on none that is retained. */
function pendingSteps(workflow: Workflow, workflows: readonly Workflow[], { changes, records }: Plan): PendingStep[] {
  const retained = new Set(changes.flatMap(({ id, action }) => (action === 'forget' ? [id] : [])));
  const going = [...records.values()].filter((record) => isBegun(record) && !retained.has(record.spec.id));
  const generations = groupBy(going, ({ spec }) => idOfKey(spec.id));
  return stepsWith(workflow, workflows, ({ instance, key }) =>
    (generations.get(instance) ?? []).some(({ doneSteps }) => !doneSteps?.includes(key)),
  );
}
