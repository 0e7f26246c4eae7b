import { warning, type Diagnostic } from '../diagnostics/diagnostic.js';
import type { RelationshipSpec } from '../model/topology.js';
import type { Workflow } from '../model/workflow.js';
import { callsOf, type OperationStep, type Schedule } from '../planner/tasks/task.js';
import { groupBy } from '../support/group-by.js';
import { shellWord } from '../support/shell-word.js';
import { activitiesOf } from './outline.js';
import { rehearse } from './rehearse.js';

type Command = 'deploy' | 'undeploy';

/**
 * Warns of what the plan would run, and the workflow that takes it over does not: each operation of a relationship,
 * and each node on which it runs none. Which of a node's operations to call is the workflow's own choice.
 */
export function warnOfOverlooked(
  planned: Schedule,
  schedule: Schedule,
  workflows: readonly Workflow[],
  command: Command,
): Diagnostic[] {
  const made = byInstance(rehearse(schedule));
  const workflow = workflows.find(({ name }) => name === command)!;
  const activities = groupBy(activitiesOf(workflow, workflows), ({ instance }) => instance);
  const isCalled = (id: string, name: string): boolean =>
    made.get(id)?.some(({ operation }) => operation?.name === name) === true ||
    // A resume schedules none of the calls that are finished.
    activities.get(id)?.some(({ activity }) => activity.kind === 'call' && activity.operation === name) === true;
  return [...byInstance(callsOf(planned.tasks))].flatMap(([id, calls]) => {
    const { spec } = calls[0]!;
    if (spec.kind === 'node') return made.has(id) || planned.records.get(id)?.doneSteps ? [] : ofNode(id, command);
    const names = new Set(calls.flatMap(({ operation }) => operation?.name ?? []));
    return [...names].flatMap((name) => (isCalled(id, name) ? [] : ofRelationship(spec, name, command)));
  });
}

/** A check runs with or without the workflow, and builds nothing. */
function byInstance(calls: readonly OperationStep[]): Map<string, OperationStep[]> {
  const isCheck = ({ spec, operation }: OperationStep): boolean =>
    spec.kind === 'node' && operation !== undefined && operation.name === spec.steering.check;
  return groupBy(
    calls.filter((call) => !isCheck(call)),
    ({ spec }) => spec.id,
  );
}

/** An undeploy takes its workflow from the state, so an edit must be stored first. */
const stored = (command: Command): string => (command === 'deploy' ? '' : ", and store that with 'opera update'");

function ofNode(id: string, command: Command): Diagnostic {
  const state = command === 'deploy' ? 'started' : 'deleted';
  return warning(
    'workflow-overlooks',
    `The ${command} workflow runs no operation on ${id}, which will count as ${state} all the same`,
    `To run its operations, first give it a step with 'delegate: ${command}'${stored(command)}.`,
  );
}

function ofRelationship({ id, source }: RelationshipSpec, name: string, command: Command): Diagnostic {
  const [state, when] = command === 'deploy' ? ['bound', 'after'] : ['unbound', 'before'];
  return warning(
    'workflow-overlooks',
    `The ${command} workflow does not run ${name} on ${id}, which will count as ${state} all the same`,
    `If that is needed, run 'opera run ${shellWord(id)} ${name}' ${when} the ${command}. Or first let the workflow take ${source} through 'delegate: ${command}'${stored(command)}.`,
  );
}
