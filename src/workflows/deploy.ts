// A `deploy` workflow says how to build everything from nothing, so it serves a first deploy until its last step is
// done. If the template is edited meanwhile, an ordinary plan for the edits goes first.

import { refusal, warning, type Diagnostic } from '../diagnostics/diagnostic.js';
import { reachable } from '../graph/order.js';
import { idOfKey } from '../model/instance-id.js';
import { BRING_UP, START } from '../model/lifecycle.js';
import type { Topology } from '../model/topology.js';
import type { Workflow } from '../model/workflow.js';
import { isPartial, surpriseFinder, type Change, type PlanOptions } from '../planner/change.js';
import { plan, type Plan } from '../planner/plan.js';
import type { Schedule } from '../planner/tasks/task.js';
import { WantedGraph } from '../planner/wanted-graph.js';
import { findGone } from '../records/gone.js';
import {
  deployNotesOf,
  isBegun,
  isNode,
  isRelationship,
  isUp,
  type InstanceRecord,
  type Records,
} from '../records/record.js';
import type { LastCommand } from '../records/status.js';
import { groupBy } from '../support/group-by.js';
import { activitiesOf, stepsWith, type PendingStep, type PlacedActivity } from './outline.js';
import { replaceWithWorkflow } from './schedules.js';

/** How a plan is carried out by the `deploy` workflow. */
export interface DeployByWorkflow {
  readonly workflow: Workflow;
  readonly resumes: boolean;
  readonly steps: readonly PendingStep[];
  /** The changes that the workflow cannot make, with the options by which it is planned after them. */
  readonly edits?: { readonly plan: Plan; readonly afterwards: PlanOptions };
}

/** Unset if the plan's own tasks run. The warning says when `--target` or `--exclude` is why. */
export function planDeployWorkflow(
  { records, last }: { readonly records: Records; readonly last: LastCommand | undefined },
  topology: Topology,
  planned: Plan,
  options: PlanOptions,
): { byWorkflow?: DeployByWorkflow; warnings: Diagnostic[] } {
  const workflow = topology.workflows.find(({ name }) => name === 'deploy');
  if (!workflow) return { warnings: [] };
  const all = [...records.values()];
  const resumes =
    last?.command !== 'undeploy' && ((last?.byWorkflow === true && !last.finished) || all.some(deployNotesOf));
  if (!resumes && all.some(isBegun)) return { warnings: [] };
  if (isPartial(options) && !topology.nodes.every(({ id }) => planned.wanted.has(id)))
    return { warnings: [leftOutByTarget(all.some(deployNotesOf))] };

  const edited = editedIn(planned, topology);
  // A partial run has every wanted node by now, and leaves out only nodes that have left the template.
  const within = isPartial(options) ? new Set(topology.nodes.map(({ id }) => id)) : undefined;
  const afterwards = { onImmutable: options.onImmutable, resume: options.resume, within };
  const edits =
    edited.length === 0 ? undefined : { plan: planEdits(edited, records, topology, planned, options), afterwards };
  return { byWorkflow: { workflow, resumes, steps: pendingSteps(workflow, topology, planned), edits }, warnings: [] };
}

function leftOutByTarget(isUnderWay: boolean): Diagnostic {
  return isUnderWay
    ? warning('workflow-skipped', 'The rest of the deploy workflow stays pending', "Finish it with 'opera update'.")
    : warning(
        'workflow-skipped',
        "The template's deploy workflow is not used, now or in later updates, as it builds all nodes at once",
        'To use it, make the first deployment without --target and --exclude.',
      );
}

/**
 * The instances with a change that the rest of the workflow does not make. It builds only what it has not got to yet:
 * no node that was started and is now stopped or gone, and no new binding of a started node.
 */
function editedIn({ changes, records }: Plan, { workflows }: Topology): string[] {
  const pending = activitiesOf(
    workflows.find(({ name }) => name === 'deploy')!,
    workflows,
  ).filter(({ instance, key }) => !records.get(instance)?.doneSteps?.includes(key));
  const toStart = new Set(pending.filter(startsNode).map(({ instance }) => instance));
  const toBind = new Set(
    pending
      .filter(({ instance, activity }) => activity.kind === 'delegate' || isRelationship(records.get(instance)))
      .map(({ instance }) => instance),
  );
  const isLeftOut = (record: InstanceRecord): boolean => {
    const { spec } = record;
    if (spec.kind === 'node') return isUp(record) || (record.wasStarted === true && !toStart.has(spec.id));
    const isUnderWay = isBegun(record) && (toBind.has(spec.id) || toBind.has(spec.source));
    return isUp(records.get(spec.source)) && !isUnderWay;
  };
  return changes.flatMap(({ id, action }) => {
    const record = records.get(id);
    if (action === 'create' && !(record && isLeftOut(record))) return [];
    return isRelationship(record) ? [id, record.spec.source] : [id];
  });
}

/** The edits with what they need, as far as the whole plan covers that. */
function planEdits(
  edited: readonly string[],
  records: Records,
  topology: Topology,
  whole: Plan,
  options: PlanOptions,
): Plan {
  const wantedGraph = new WantedGraph(topology);
  return plan(records, topology, {
    ...options,
    within: reachable(edited.map(idOfKey), (id) => wantedGraph.neededBy(id).filter((other) => whole.wanted.has(other))),
  });
}

/** The nodes that are replaced, or were gone, lose their notes, so the steps on them run again. */
function builtAnew({ changes, records }: Plan): Set<string> {
  const gone = findGone(records);
  return new Set(changes.flatMap(({ id, action }) => (action === 'replace' || gone.has(id) ? [id] : [])));
}

function pendingSteps(workflow: Workflow, { workflows }: Topology, planned: Plan): PendingStep[] {
  const anew = builtAnew(planned);
  return stepsWith(
    workflow,
    workflows,
    ({ instance, key }) => anew.has(instance) || !planned.records.get(instance)?.doneSteps?.includes(key),
  );
}

/** The plan for what is left once the edits are made. It may only build, and no more than `shown` said. */
export function planAfterEdits(
  records: Records,
  topology: Topology,
  options: PlanOptions,
  shown: readonly Change[],
): Plan {
  const rest = plan(records, topology, options);
  const [surprise] = [...editedIn(rest, topology), ...surpriseFinder(shown)(rest.changes).map(({ id }) => id)];
  if (surprise === undefined) return rest;
  const message = `Stopped before the deploy workflow, because ${surprise} needs a change that the plan did not show`;
  throw refusal('beyond-plan', message, "See 'opera plan'.");
}

/** The workflow's tasks in place of the plan's own. */
export function scheduleDeployWorkflow(planned: Plan, { workflows }: Topology, workflow: Workflow): Schedule {
  const records = new Map(planned.records);
  for (const [id, activities] of groupBy(activitiesOf(workflow, workflows), ({ instance }) => instance)) {
    const record = records.get(id);
    if (!isNode(record) || !isUp(record)) continue;
    const { doneSteps = [] } = record;
    const passed = buildingActivities(activities).filter((key) => !doneSteps.includes(key));
    // A node that an ordinary plan has built must not be created a second time.
    if (passed.length > 0) records.set(id, { ...record, doneSteps: [...doneSteps, ...passed] });
  }
  return replaceWithWorkflow({ ...planned, records }, workflows, workflow, 'deploy');
}

/** The edits, and the tasks that the workflow will have after them. */
export function forecastDeployWorkflow(
  whole: Plan,
  topology: Topology,
  { workflow, edits }: DeployByWorkflow,
): Schedule {
  const records = new Map(whole.records);
  for (const id of builtAnew(whole)) {
    const record = records.get(id);
    if (record) records.set(id, { ...record, doneSteps: undefined });
  }
  const { tasks } = scheduleDeployWorkflow({ ...whole, records }, topology, workflow);
  return { records: whole.records, wanted: whole.wanted, tasks: [...(edits?.plan.tasks ?? []), ...tasks] };
}

/** The keys of the calls and states by which a workflow takes one node to started. A delegate finds its own way. */
function buildingActivities(activities: readonly PlacedActivity[]): string[] {
  const start = activities.findIndex(startsNode);
  return activities
    .slice(0, start < 0 ? undefined : start + 1)
    .filter(({ activity }) =>
      activity.kind === 'call' ? BRING_UP.node.includes(activity.operation) : activity.kind === 'set-state',
    )
    .map(({ key }) => key);
}

function startsNode({ activity }: PlacedActivity): boolean {
  if (activity.kind === 'delegate') return true;
  return activity.kind === 'call' ? activity.operation === START : activity.state === 'started';
}
