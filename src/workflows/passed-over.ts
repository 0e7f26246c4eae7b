import { warning, type Diagnostic } from '../diagnostics/diagnostic.js';
import { BRING_UP, DELETE, STOP, UNBIND, operationOf } from '../model/lifecycle.js';
import type { Spec } from '../model/topology.js';
import type { Workflow } from '../model/workflow.js';
import type { Change } from '../planner/change.js';
import { groupBy } from '../support/group-by.js';
import { listed } from '../support/words.js';
import { activitiesOf } from './outline.js';

/** For each workflow, the actions that do its work without it, and the operations that they run all the same. */
const ORDINARY = {
  deploy: { actions: ['create', 'replace', 'rebind'], operations: [...BRING_UP.node, ...BRING_UP.relationship] },
  undeploy: { actions: ['delete', 'replace', 'rebind'], operations: [STOP, DELETE, ...UNBIND] },
};

/** Warns of the calls that a workflow makes on an instance which these changes build or tear down without it. */
export function warnOfPassedOverSteps(
  name: keyof typeof ORDINARY,
  workflows: readonly Workflow[],
  changes: readonly Change[],
  specOf: (id: string) => Spec | undefined,
): Diagnostic[] {
  const workflow = workflows.find((each) => each.name === name);
  if (!workflow) return [];
  const { actions, operations } = ORDINARY[name];
  const changed = new Set(changes.flatMap(({ id, action }) => (actions.includes(action) ? [id] : [])));
  const missed = activitiesOf(workflow, workflows).flatMap(({ step, instance, activity }) => {
    const spec = changed.has(instance) ? specOf(instance) : undefined;
    if (!spec || activity.kind !== 'call' || !operationOf(spec, activity.operation)) return [];
    const hasInputs = activity.inputs.length > 0;
    if (operations.includes(activity.operation) && !hasInputs) return [];
    return [{ step, spec, operation: activity.operation, hasInputs }];
  });
  return [...groupBy(missed, ({ step, operation }) => `${step}\0${operation}`).values()].map((group) => {
    const { step, operation, spec, hasInputs } = group[0]!;
    const ids = [...new Set(group.map((each) => each.spec.id))];
    const call = `${operation}${hasInputs ? ', with its inputs,' : ''} on ${listed(ids, ', ', 5)}`;
    const message = `This update does not run the ${name} workflow, whose step ${step} calls ${call}`;
    const command = `'opera run ${spec.id} ${operation}' ${name === 'deploy' ? 'after' : 'before'} the update`;
    const hint = `If that is needed, run ${command}${ids.length > 1 ? ', and likewise for the others' : ''}.`;
    return warning('workflow-skipped', message, spec.kind === 'node' && !hasInputs ? hint : undefined);
  });
}
