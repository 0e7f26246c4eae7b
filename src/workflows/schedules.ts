import { literal } from '../model/expression.js';
import { isSetAside } from '../model/instance-id.js';
import { BRING_UP, DELETE, STOP, UNBIND, operationOf } from '../model/lifecycle.js';
import type { Operation, Spec, Topology } from '../model/topology.js';
import type { Action, Argument, Trigger, Workflow } from '../model/workflow.js';
import { refuseProtected } from '../planner/decide/refusals.js';
import { withoutDeployNotes } from '../planner/tasks/prepare-records.js';
import { adopt, checkSteps, progress } from '../planner/tasks/steps.js';
import { announced, type OperationStep, type Schedule, type Step, type Task } from '../planner/tasks/task.js';
import { deployNotesOf, isExternal, isNode, isUp, newRecord, nextEpoch, type Records } from '../records/record.js';
import { groupBy } from '../support/group-by.js';
import { string } from '../values/value.js';
import { WorkflowGraph, withDefaults, type CallReviser } from './workflow-graph.js';

// The task graphs that do not come from comparing state with a topology.

function onRecords(records: Records, tasks: readonly Task[]): Schedule {
  refuseProtected(records, tasks);
  return { records, tasks, wanted: new Map() };
}

const callOf = (spec: Spec, operation: Operation, mode: OperationStep['mode']): OperationStep => ({
  kind: 'call',
  spec,
  operation,
  mode,
  files: 'stored',
  intent: [],
  done: [],
});

export function scheduleWorkflow(
  records: Records,
  workflows: readonly Workflow[],
  workflow: Workflow,
  given: readonly Argument[],
  revise?: CallReviser,
): Schedule {
  const graph = new WorkflowGraph(records, workflows, undefined, revise);
  const after = graph.add({ after: [], steps: [] });
  graph.addWorkflow(workflow, {
    after,
    parameters: withDefaults(workflow, given),
    recovers: false,
    key: workflow.name,
  });
  return onRecords(records, graph.tasks);
}

/** A topology's own `deploy` or `undeploy` workflow, in place of the planned tasks. Once it ends, the command's goal counts as reached. */
export function replaceWithWorkflow(
  planned: Schedule,
  workflows: readonly Workflow[],
  workflow: Workflow,
  command: 'deploy' | 'undeploy',
): Schedule {
  const { records, wanted } = planned;
  const graph = new WorkflowGraph(records, workflows, command);
  const specs = [...wanted.values()];
  // What an earlier undeploy left of nodes that the template has lost since.
  const forgotten = planned.tasks.flatMap(({ steps }) =>
    steps.filter((step) => step.kind === 'forget' && !isSetAside(step.id)),
  );
  const after = graph.add({ after: [], steps: [...forgotten, ...specs.map(adopt)] });
  const end = graph.addWorkflow(workflow, {
    after,
    parameters: withDefaults(workflow, []),
    recovers: false,
    key: workflow.name,
  });
  const epoch = nextEpoch(records);
  const built = new Set(
    planned.tasks.flatMap(({ steps }) =>
      steps.flatMap((step) =>
        step.kind === 'announce' && 'doing' in step && step.doing === 'deploy' ? step.instance : [],
      ),
    ),
  );
  const reach = ({ id, kind }: Spec): Step =>
    progress(id, { stage: kind === 'node' ? 'started' : 'bound', failed: undefined, doneSteps: undefined });
  // A part-built node whose edit stays pending is finished as it was recorded.
  const held = [...records.values()].filter((record) => !wanted.has(record.spec.id) && built.has(record.spec.id));
  const goal: Step[] =
    command === 'undeploy'
      ? [...records.keys()].map((id) => (isSetAside(id) ? { kind: 'forget', id } : { kind: 'clear', id, epoch }))
      : [...specs.flatMap((spec) => [adopt(spec), reach(spec)]), ...held.map(({ spec }) => reach(spec))];
  const reached = command === 'deploy' ? [...specs, ...held.map(({ spec }) => spec)] : [];
  graph.follow({ after: addChecks(graph, reached, end), recovers: false }, [
    ...(command === 'deploy' ? dropNotesOfOthers(planned) : []),
    ...goal,
  ]);
  return { records, wanted, tasks: graph.tasks };
}

/** The notes of an instance that a resume or `--target` leaves out would make the workflow look unfinished for ever. */
function dropNotesOfOthers({ records, wanted }: Schedule): Step[] {
  return [...withoutDeployNotes(records)].flatMap(([id, record]) => {
    if (wanted.has(id)) return [];
    if (isUp(record)) return progress(id, { doneSteps: undefined });
    return deployNotesOf(records.get(id)) ? progress(id, { doneSteps: record.doneSteps }) : [];
  });
}

/** Checks the nodes that the workflow has not started itself, before they count as started. Returns the last task. */
function addChecks(graph: WorkflowGraph, specs: readonly Spec[], end: Task): Task {
  return specs.reduce((after, spec) => {
    if (spec.kind !== 'node' || spec.steering.check === undefined) return after;
    const replan = (now: Records): Step[] => (isUp(now.get(spec.id)) ? [] : checkSteps(spec));
    return graph.follow({ after, recovers: false }, replan(graph.records), { replan });
  }, end);
}

/** Runs one operation on each of some instances. */
export function scheduleOperation(
  records: Records,
  instances: readonly string[],
  operation: string,
  inputs: readonly Argument[],
  revise?: CallReviser,
): Schedule {
  const graph = new WorkflowGraph(records, [], undefined, revise);
  const after = graph.add({ after: [], steps: [] });
  for (const instance of instances) {
    graph.addAction(
      { instance, activities: [{ kind: 'call', operation, inputs }] },
      { after, parameters: [], recovers: false, key: operation },
    );
  }
  return onRecords(records, graph.tasks);
}

/** Visits every node in turn, as xOpera does, and fires the triggers that apply to it. */
export function scheduleTriggers(
  records: Records,
  workflows: readonly Workflow[],
  triggers: readonly Trigger[],
  notification: string | undefined,
): Schedule {
  const extra = notification === undefined ? [] : [{ name: 'notification', expression: literal(string(notification)) }];
  const notified = (action: Action): Action => ({
    ...action,
    activities: action.activities.map((activity) =>
      activity.kind === 'call' ? { ...activity, inputs: [...activity.inputs, ...extra] } : activity,
    ),
  });
  const firings = groupBy(
    triggers.flatMap((trigger) => trigger.actions.map((action) => ({ trigger, action }))),
    ({ action }) => action.instance,
  );
  const graph = new WorkflowGraph(records, workflows);
  let last = graph.add({ after: [], steps: [] });
  const then = (...steps: Step[]): Task => graph.add({ after: [last], steps });
  for (const { spec } of records.values()) {
    if (isExternal(spec) || isSetAside(spec.id) || (spec.kind !== 'node' && !firings.has(spec.id))) continue;
    last = then({ kind: 'announce', phase: 'started', instance: spec.id, doing: 'notify' });
    for (const { trigger, action } of firings.get(spec.id) ?? []) {
      const about = { kind: 'announce', trigger: trigger.name, event: trigger.event } as const;
      const place = { after: last, parameters: [], recovers: false, key: trigger.name };
      const fired = graph.addAction(notified(action), place, [{ ...about, phase: 'started' }]);
      last = graph.follow({ after: fired.last, recovers: false }, [{ ...about, phase: 'finished' }]);
      last = then();
    }
    last = then({ kind: 'announce', phase: 'finished', instance: spec.id, doing: 'notify' });
  }
  return onRecords(records, graph.tasks);
}

export function scheduleRefresh(records: Records): Schedule {
  const tasks = [...records.values()].filter(isNode).flatMap((record): Task[] => {
    const { spec } = record;
    const operation = isUp(record) && !isSetAside(spec.id) ? operationOf(spec, spec.steering.refresh) : undefined;
    return operation ? [{ after: [], steps: announced(spec.id, 'refresh', [callOf(spec, operation, 'observe')]) }] : [];
  });
  return onRecords(records, tasks);
}

/** Checks the syntax of every lifecycle operation. */
export function scheduleSyntaxChecks(topology: Topology): Schedule {
  const names = [...BRING_UP.node, STOP, DELETE, ...BRING_UP.relationship, ...UNBIND];
  const outgoing = groupBy(topology.relationships, (spec) => spec.source);
  const checks = (spec: Spec): OperationStep[] =>
    names.flatMap((name) => operationOf(spec, name) ?? []).map((operation) => callOf(spec, operation, 'check'));
  const tasks = topology.nodes
    .filter((node) => !isExternal(node))
    .map((node) => ({
      after: [],
      steps: announced(node.id, 'validate', [node, ...(outgoing.get(node.id) ?? [])].flatMap(checks)),
    }));
  return onRecords(
    new Map([...topology.nodes, ...topology.relationships].map((spec) => [spec.id, newRecord(spec)])),
    tasks,
  );
}
