// A change that passes down a chain of reads takes a round for each link, and so does each rollout. Planning every
// instance again in each would take quadratic time. So such a round plans only a part: the nodes whose turn has come,
// and the dependents of each node that it touches. The last round is always whole.

import { reachable } from '../../graph/order.js';
import { idOfKey } from '../../model/instance-id.js';
import type { NodeSpec, Spec, Topology } from '../../model/topology.js';
import { isUp, nextEpoch, type InstanceRecord, type Records } from '../../records/record.js';
import { CurrentView } from '../../records/views.js';
import type { PlanOptions } from '../change.js';
import { planGraph, type Plan } from '../plan.js';
import type { Continuation } from '../tasks/task.js';
import { WantedGraph } from '../wanted-graph.js';
import { Backlog, MANY } from './backlog.js';
import { Boundary, type Trial } from './boundary.js';
import { Instances } from './instances.js';
import { unbindLeftOut } from './left-out.js';

/** A larger part is not worth cutting out if it is most of the whole. */
const SMALL = 100;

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
    const rollsOut = (id: string): boolean => whole.postponed.has(id) && this.specOf(id).steering.batch !== undefined;
    this.backlog = new Backlog(graph, whole.unfinished, stuck, rollsOut);
    this.boundary = new Boundary(this.instances, this.backlog, this.held);
  }

  /** For the whole round that follows. */
  get options(): PlanOptions {
    return { ...this.whole.next, within: this.within, held: this.held };
  }

  /** Unset once the next round must be whole. */
  next(): Part | undefined {
    if (this.last && !this.noteEnd(this.last)) return undefined;
    const due = this.backlog.due();
    const taken = new Set([...due, ...this.boundary.nearDependentsOf(due)]);
    // The depth doubles, so that all the trials together cost little more than the last.
    for (let depth = 1; due.length > 0; depth *= 2) {
      const decided = reachable(taken, (id) => [
        ...this.instances.inputsOf(id).filter((other) => this.backlog.has(other)),
        ...(this.backlog.has(id) ? this.instances.supersededFor(id) : []),
        ...this.instances.leavingFor(id),
        ...this.instances.siblingsOf(id),
      ]);
      if (decided.size > Math.max(SMALL, this.graph.order.length / 2)) break;
      const trial = this.planFor(decided);
      let missing = this.boundary.findMissing(trial, decided);
      if (missing.length === 0) return (this.last = this.take(trial, decided));
      for (let step = 0; step < depth; step++) {
        for (const id of missing) taken.add(id);
        missing = this.boundary.nearDependentsOf(missing).filter((id) => !taken.has(id));
      }
    }
    return undefined;
  }

  private planFor(decided: ReadonlySet<string>): Trial {
    const { graph, within } = this;
    const fromOutside = [...decided]
      .flatMap((id) => graph.incoming(id))
      .filter(({ source }) => !decided.has(source) && this.backlog.awaitsMany(source))
      .map((binding) => ({ source: this.specOf(binding.source), binding }));
    const part = this.instances.cut(
      decided,
      fromOutside.map(({ binding }) => binding),
    );
    const own = [...decided].flatMap((id) => [id, ...this.instances.recordsOf(id).map(({ spec }) => idOfKey(spec.id))]);
    const options = { ...this.options, within: within ? new Set(own.filter((id) => within.has(id))) : decided };
    const rest = { view: this.rest, epoch: this.epoch };
    return { ...planGraph(part.records, part.graph, options, rest), recordsBefore: part.records, fromOutside };
  }

  private take({ plan, planning, recordsBefore, fromOutside }: Trial, decided: ReadonlySet<string>): Part {
    const changed = new Map<string, InstanceRecord | undefined>(
      [...recordsBefore.keys()].map((key) => [key, undefined]),
    );
    for (const [key, record] of plan.records) changed.set(key, record);
    const { nodes, relationships, selected } = planning.decisions;
    const wanted = new Map<string, Spec | undefined>();
    for (const id of [...nodes.keys(), ...relationships.keys()]) wanted.set(id, plan.wanted.get(id));
    for (const id of nodes.keys()) this.held[plan.next!.held!.has(id) ? 'add' : 'delete'](id);
    for (const id of selected ?? []) this.within?.add(id);
    this.instances.note(plan.records);
    const tasks = [...unbindLeftOut(fromOutside, this.records, planning, plan.tasks), ...plan.tasks];
    return { plan, continuation: { changed, wanted, tasks }, decided };
  }

  /** False if the part brought no node further. */
  private noteEnd({ plan, continuation, decided }: Part): boolean {
    this.epoch++;
    // An operation of a relationship may have written to a source that was left out.
    for (const key of continuation.changed.keys())
      for (const id of [key, this.graph.ownerOf(key)]) this.rest.forget(id);
    const stuck = this.findStuck(decided, plan.unfinished, continuation.changed.keys());
    const ended = [...decided].filter((id) => !plan.unfinished.has(id));
    return ended.filter((id) => (stuck.has(id) ? this.backlog.markStuck(id) : this.backlog.finish(id))).length > 0;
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

  private specOf(id: string): NodeSpec {
    return this.graph.specs.get(id) as NodeSpec;
  }
}
