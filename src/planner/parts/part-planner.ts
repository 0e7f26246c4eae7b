// A change that passes down a chain of reads takes a round for each link, and so does each rollout. Planning every
// instance again in each would take quadratic time. So such a round plans only a part: the nodes whose turn has come,
// and the dependents of each node that it touches. The last round is always whole.

import { reachable } from '../../graph/order.js';
import { idOfKey } from '../../model/instance-id.js';
import type { Spec, Topology } from '../../model/topology.js';
import { isUp, nextEpoch, type InstanceRecord, type Records } from '../../records/record.js';
import { CurrentView } from '../../records/views.js';
import type { PlanOptions } from '../change.js';
import { planGraph, type Plan } from '../plan.js';
import type { Continuation } from '../tasks/task.js';
import { WantedGraph } from '../wanted-graph.js';
import { Backlog, MANY } from './backlog.js';
import { Boundary, type Trial } from './boundary.js';
import { Frontier, type Extent } from './frontier.js';
import { Instances } from './instances.js';

/** A larger part is not worth cutting out if it is most of the whole. */
const SMALL = 100;
/** A part that is still too small at this depth no longer ends at the nodes that it waits for. */
const SHALLOW = 4;

export interface Part {
  readonly plan: Plan;
  readonly continuation: Continuation;
  /** The nodes that it decides. */
  readonly decided: ReadonlySet<string>;
}

/** Plans the parts that follow one whole round. `records` must be kept up to date by the run. */
export class PartPlanner {
  private readonly instances: Instances;
  private readonly backlog: Backlog;
  private readonly frontier: Frontier;
  private readonly boundary: Boundary;
  private readonly rest: CurrentView;
  private readonly within: Set<string> | undefined;
  private readonly held: Set<string>;
  private epoch: number;
  private last?: Part;

  static after(whole: Plan, records: Records, topology: Topology): PartPlanner | undefined {
    return whole.unfinished.size < MANY ? undefined : new PartPlanner(whole, records, new WantedGraph(topology));
  }

  private constructor(
    private readonly whole: Plan,
    private readonly records: Records,
    private readonly graph: WantedGraph,
  ) {
    const { within, held } = whole.next!;
    [this.within, this.held] = [within && new Set(within), new Set(held)];
    this.instances = new Instances(records, graph);
    this.rest = new CurrentView(records);
    this.epoch = nextEpoch(records);
    const ids = graph.order.map(({ id }) => id);
    const stuck = this.findStuck(ids, whole.unfinished, records.keys());
    const rollsOut = (id: string): boolean =>
      whole.postponed.has(id) && this.instances.specOf(id).steering.batch !== undefined;
    this.backlog = new Backlog(graph, whole.unfinished, stuck, rollsOut);
    this.frontier = new Frontier(this.instances, this.backlog, whole);
    this.boundary = new Boundary(this.instances, this.backlog, this.frontier);
  }

  /** For the whole round that follows. */
  get options(): PlanOptions {
    return { ...this.whole.next, within: this.within, held: this.held };
  }

  /** Unset once the next round must be whole. */
  next(): Part | undefined {
    const ended = this.last
      ? this.noteEnd(this.last)
      : this.whole.changes.map(({ id }) => id).filter((id) => !this.backlog.has(id));
    if (this.last && ended.length === 0) return undefined;
    const due = this.backlog.due();
    const taken = new Set([...due, ...this.boundary.nearDependentsOf(due), ...this.boundary.takeAnswered(ended)]);
    // The depth doubles, so that all the trials together cost little more than the last.
    for (let depth = 1; due.length > 0; depth *= 2) {
      const extent = this.frontier.extentOf(taken, depth <= SHALLOW);
      if (extent.decided.size > Math.max(SMALL, this.graph.order.length / 2)) break;
      const trial = this.planFor(extent);
      let missing = this.boundary.findMissing(trial);
      if (missing.length === 0) return (this.last = this.take(trial));
      for (let step = 0; step < depth; step++) {
        for (const id of missing) taken.add(id);
        missing = this.boundary.nearDependentsOf(missing).filter((id) => !taken.has(id));
      }
    }
    return undefined;
  }

  private planFor({ decided, frontier }: Extent): Trial {
    const { instances, within } = this;
    const part = instances.cut(decided, new Set(frontier.keys()));
    const isInPart = (id: string): boolean => decided.has(id) || frontier.has(id);
    const own = [...part.records.values()]
      .filter(({ spec }) => spec.kind === 'relationship' && isInPart(idOfKey(spec.source)))
      .map(({ spec }) => idOfKey(spec.id));
    const scope = [...decided, ...frontier.keys(), ...own].filter((id) => within?.has(id) ?? isInPart(id));
    const rest = { view: this.rest, epoch: this.epoch, decisions: frontier, marked: this.frontier.marked };
    const planned = planGraph(part.records, part.graph, { ...this.options, within: new Set(scope) }, rest);
    return { ...planned, decided, frontier, recordsBefore: part.records };
  }

  private take({ plan, planning, recordsBefore, decided, frontier }: Trial): Part {
    const changed = new Map<string, InstanceRecord | undefined>();
    // The nodes of the frontier stay as they are, and their records may be large.
    for (const key of [...recordsBefore.keys(), ...plan.records.keys()])
      if (!frontier.has(idOfKey(key))) changed.set(key, plan.records.get(key));
    const { nodes, relationships, selected } = planning.decisions;
    const wanted = new Map<string, Spec | undefined>();
    for (const id of [...nodes.keys(), ...relationships.keys()]) wanted.set(id, plan.wanted.get(id));
    for (const id of nodes.keys()) this.held[plan.next!.held!.has(id) ? 'add' : 'delete'](id);
    for (const id of selected ?? []) this.within?.add(id);
    this.instances.note(plan.records);
    this.frontier.note(decided, plan);
    return { plan, continuation: { changed, wanted, tasks: plan.tasks }, decided };
  }

  /** The nodes that the part finished, or left stuck. */
  private noteEnd({ plan, continuation, decided }: Part): string[] {
    this.epoch++;
    const keys = [...continuation.changed.keys(), ...plan.records.keys()];
    for (const key of keys) this.rest.forget(key);
    const stuck = this.findStuck(decided, plan.unfinished, keys);
    const ended = [...decided].filter((id) => !plan.unfinished.has(id));
    return ended.filter((id) => (stuck.has(id) ? this.backlog.markStuck(id) : this.backlog.finish(id)));
  }

  /** Those of `ids` that a round meant to finish and did not, as one of its `keys` failed. */
  private findStuck(ids: Iterable<string>, unfinished: ReadonlySet<string>, keys: Iterable<string>): Set<string> {
    if (![...keys].some((key) => this.records.get(key)?.failed)) return new Set();
    const isOpen = (record: InstanceRecord): boolean =>
      record.failed ||
      (this.graph.specs.has(record.spec.id) && (!isUp(record) || !!record.planned || !!record.unfinishedUpdate));
    const ended = new Set([...ids].filter((id) => !unfinished.has(id)));
    const meant = [...ended].filter((id) => this.within?.has(id) !== false && !this.held.has(id));
    const open = meant.filter((id) => this.instances.recordsOf(id).some(isOpen));
    // A node with nothing to do passes a failure on to those that need it.
    return reachable(open, (id) => this.instances.dependentsOf(id).filter((other) => ended.has(other)));
  }
}
