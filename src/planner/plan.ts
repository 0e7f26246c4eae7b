import { OperaError, hasErrors, type Diagnostic } from '../diagnostics/diagnostic.js';
import type { Topology } from '../model/topology.js';
import { servingRecords } from '../records/generations.js';
import { refreshReads } from '../records/reads.js';
import { isBegun, nextEpoch, type Records } from '../records/record.js';
import type { Change, PlanOptions } from './change.js';
import type { NodeDecision } from './decide/decision.js';
import { refusals } from './decide/refusals.js';
import { checkRetained, lateMarkWarnings } from './decide/retention.js';
import { passedOverWarnings, sparedWarnings, staleWarnings, unrunEditWarnings } from './decide/warnings.js';
import { noteFormerAddresses } from './former-addresses.js';
import { listChanges } from './list-changes.js';
import { applyRenames, namedAfterItself } from './renames.js';
import type { LastDecisions, Rest } from './rest.js';
import { decideWithGenerations } from './rollout/choose-generations.js';
import type { Marks } from './rollout/marks.js';
import { arrange, withoutRollout } from './rollout/rollout.js';
import { addBringUp } from './tasks/bring-up.js';
import { RULES } from './tasks/edges.js';
import { addFollowers } from './tasks/follow.js';
import { TaskGraph, type PlannedTask } from './tasks/graph.js';
import { Planning } from './tasks/planning.js';
import { prepareRecords, withoutDeployNotes } from './tasks/prepare-records.js';
import type { Schedule } from './tasks/task.js';
import { addTeardown } from './tasks/teardown.js';
import { WantedGraph } from './wanted-graph.js';

export interface Plan extends Schedule {
  readonly tasks: readonly PlannedTask[];
  readonly changes: readonly Change[];
  readonly warnings: readonly Diagnostic[];
  /** The nodes whose bring-up, or one of whose relationships, is left to a later round. */
  readonly unfinished: ReadonlySet<string>;
  /** Those of them that stay as they are until a rollout has had its turn. */
  readonly postponed: ReadonlySet<string>;
  /** For those of them that the round neither tears down nor builds. */
  readonly waiting: LastDecisions;
  readonly marked: Marks;
  /** Set if some changes wait for values that the tasks produce: plan again with these options once they have run. */
  readonly next?: PlanOptions;
}

export const NOTHING: Topology = { nodes: [], relationships: [], inputs: [], outputs: [], workflows: [], triggers: [] };

/**
 * The least work that takes the records to the topology. Throws an `OperaError` if that work is forbidden.
 * `compare/` finds what differs, `decide/` what becomes of each instance, `rollout/` when each gets its turn,
 * and `tasks/` the steps and their order.
 */
export function plan(recorded: Records, topology: Topology, options: PlanOptions = {}): Plan {
  return planGraph(recorded, new WantedGraph(options.destroy ? NOTHING : topology), options).plan;
}

/** A plan, with what it was made from. */
export interface Planned {
  readonly plan: Plan;
  readonly planning: Planning;
}

/** With `rest`, the records and the graph are those of a part. */
export function planGraph(recorded: Records, wantedGraph: WantedGraph, options: PlanOptions, rest?: Rest): Planned {
  const destroy = options.destroy === true;
  // A part leaves a waiting successor in place unless it decides that node, as the keys of all its bindings would change.
  const isDecided = (id: string): boolean => !rest || (options.within!.has(id) && !rest.decisions.has(id));
  const renamed = applyRenames(servingRecords(recorded, isDecided), wantedGraph.topology);
  const { records: serving, formerIds } = renamed;
  for (const record of refreshReads(serving, rest?.view, wantedGraph.frontier)) serving.set(record.spec.id, record);
  if (!destroy && !rest && ![...serving.values()].some(isBegun)) {
    for (const record of serving.values())
      serving.set(record.spec.id, { ...record, epoch: 0, unfinishedUpdate: undefined });
  }

  const deciding = { ...decideWithGenerations(serving, wantedGraph, options, rest), wantedGraph };
  const { records, decisions } = deciding;
  const epoch = rest?.epoch ?? nextEpoch(records);
  const arranged = destroy
    ? withoutRollout(deciding)
    : arrange(deciding, epoch, options.rolled ?? [], rest?.marked ?? new Map());
  const planning = new Planning(arranged, epoch, destroy, rest !== undefined);
  const graph = new TaskGraph();
  for (const add of [addTeardown, addBringUp, addFollowers]) add(graph, planning);
  for (const rule of RULES) rule(graph, planning);

  const changes = listChanges(graph.tasks, deciding, arranged, formerIds, destroy);
  const diagnostics = [
    ...refusals(changes, records, decisions.nodes, options.onImmutable ?? 'replace'),
    ...checkRetained(records, decisions),
    ...arranged.outline.diagnostics,
  ];
  if (hasErrors(diagnostics) && !options.preview) throw new OperaError(diagnostics);

  const { onImmutable, resume } = options;
  const held = new Set(
    [...decisions.nodes].flatMap(([id, { settlement }]) => (settlement.kind === 'hold' ? [id] : [])),
  );
  const { template } = arranged.rollout;
  const rolled = [
    ...(options.rolled ?? []).filter((name) => name !== template),
    ...(template === undefined ? [] : [template]),
  ];
  const later = { onImmutable, resume, within: decisions.selected, held, rolled };
  const { wanted } = planning;
  const prepared = noteFormerAddresses(
    destroy ? withoutDeployNotes(records) : prepareRecords(planning),
    wanted,
    changes,
    rest?.view,
  );
  const { postponed } = arranged.rollout;
  const lastDecisionOn = (id: string): NodeDecision | undefined =>
    (postponed.has(id) ? decisions : arranged.decisions).nodes.get(id);
  const made: Plan = {
    records: prepared.records,
    tasks: graph.tasks,
    wanted,
    changes,
    warnings: [
      ...diagnostics,
      ...staleWarnings(decisions, wantedGraph),
      ...sparedWarnings(records, decisions),
      ...unrunEditWarnings(decisions),
      ...lateMarkWarnings(records, decisions),
      // A part holds only some instances of a template, and some guests of a host that has moved.
      ...(rest ? [] : passedOverWarnings(records, decisions, wantedGraph)),
      ...namedAfterItself(renamed),
      ...(rest ? [] : prepared.warnings),
    ],
    unfinished: planning.unfinished,
    postponed,
    waiting: new Map([...planning.deferred].flatMap((id) => (planning.goes(id) ? [] : [[id, lastDecisionOn(id)]]))),
    marked: arranged.rollout.marked,
    next: planning.needsAnotherRound ? later : undefined,
  };
  return { plan: made, planning };
}
