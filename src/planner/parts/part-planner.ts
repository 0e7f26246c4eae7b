// A change that passes down a chain of reads takes a round for each link. Planning every instance again in each would
// take quadratic time, so such a round plans only a part: the nodes whose turn has come, and their neighbours.
// Where a part might be decided otherwise than the whole, there is none, and the last round is always whole.

import { reachable } from '../graph/order.js';
import type { NodeSpec, Spec, Topology } from '../model/topology.js';
import { allReads } from '../records/reads.js';
import { isBegun, nextEpoch, type InstanceRecord, type Records } from '../records/record.js';
import { CurrentView } from '../records/views.js';
import { groupBy } from '../support/group-by.js';
import type { PlanOptions } from './change.js';
import { plan, type Plan } from './plan.js';
import { WantedGraph } from './wanted-graph.js';

/** With fewer nodes left, a whole plan is as quick. */
const FEWEST_UNFINISHED = 16;
/** How often a part takes in the dependents of the nodes at its edge, before the whole is planned instead. */
const MOST_WIDENINGS = 4;

export interface Part extends Plan {
  /** The nodes that it decides. */
  readonly decided: ReadonlySet<string>;
}

/** Plans the parts that follow one whole round. `records` must be kept up to date by the run. */
export class PartPlanner {
  private readonly unfinished: Set<string>;
  private readonly needers: ReadonlyMap<string, readonly { readonly id: string }[]>;
  private readonly positions: ReadonlyMap<string, number>;
  private readonly rest: CurrentView;
  private epoch: number;
  private last?: Part;

  /** Unset unless the run covers everything, holds nothing back, and has only plain updates and replacements left. */
  static after(whole: Plan, records: Records, topology: Topology): PartPlanner | undefined {
    const { next, unfinished } = whole;
    if (!next || unfinished.size < FEWEST_UNFINISHED) return undefined;
    if (next.within || next.resume || next.onImmutable === 'warn' || next.onImmutable === 'ignore') return undefined;
    const graph = new WantedGraph(topology);
    const isPlain = ({ spec, failed, gone }: InstanceRecord): boolean => {
      const wanted = graph.specs.get(spec.id);
      if (!wanted || failed || gone) return false;
      if (spec.kind !== 'node' || wanted.kind !== 'node' || !unfinished.has(spec.id)) return true;
      return (
        spec.host === wanted.host && [spec, wanted].every(({ steering: is }) => !is.batch && !is.createBeforeDestroy)
      );
    };
    return [...records.values()].every(isPlain) ? new PartPlanner(records, graph, next, unfinished) : undefined;
  }

  private constructor(
    private readonly records: Records,
    private readonly graph: WantedGraph,
    private readonly options: PlanOptions,
    unfinished: ReadonlySet<string>,
  ) {
    this.unfinished = new Set(unfinished);
    const needs = [...unfinished].flatMap((id) => this.unfinishedNeeds(id).map((needed) => ({ id, needed })));
    this.needers = groupBy(needs, ({ needed }) => needed);
    this.positions = new Map([...graph.specs.keys()].map((id, position) => [id, position]));
    this.rest = new CurrentView(records);
    this.epoch = nextEpoch(records);
  }

  /** Unset once the next round must be whole. */
  next(): Part | undefined {
    if (this.last && !this.noteEnd(this.last)) return undefined;
    const due = [...(this.last?.unfinished ?? this.unfinished)].filter((id) => this.unfinishedNeeds(id).length === 0);
    for (let widenings = 0; widenings <= MOST_WIDENINGS; widenings++) {
      const decided = reachable([...due, ...due.flatMap((id) => this.unfinishedNeeders(id))], (id) =>
        this.unfinishedNeeds(id),
      );
      const part = this.planFor(decided);
      if (!part?.next) return undefined;
      // A node whose dependents are left out must stay as it is.
      const atEdge = [...decided].filter(
        (id) => !part.waiting.has(id) && this.unfinishedNeeders(id).some((other) => !decided.has(other)),
      );
      if (atEdge.length === 0) return (this.last = part);
      for (const id of atEdge) due.push(id);
    }
    return undefined;
  }

  /** False if the part failed somewhere, or finished no node. */
  private noteEnd({ records, decided, unfinished }: Part): boolean {
    this.epoch++;
    for (const id of records.keys()) this.rest.forget(id);
    for (const id of decided) if (!unfinished.has(id)) this.unfinished.delete(id);
    return unfinished.size < decided.size && [...records.keys()].every((id) => !this.records.get(id)?.failed);
  }

  private planFor(decided: ReadonlySet<string>): Part | undefined {
    const { graph, positions } = this;
    const own = [...decided].flatMap((id) => [graph.specs.get(id)!, ...graph.outgoing(id)]);
    const named = own.flatMap((spec) => [
      spec.id,
      spec.kind === 'node' ? spec.id : spec.target,
      ...allReads(spec).map(({ instance }) => instance),
    ]);
    const ids = [...reachable(named, (id) => inseparableFrom(graph.specs.get(id)))];
    if (!ids.every((id) => graph.specs.has(id) && this.records.has(id))) return undefined;
    const specs = ids.sort((a, b) => positions.get(a)! - positions.get(b)!).map((id) => graph.specs.get(id)!);
    const nodes = specs.filter((spec) => spec.kind === 'node');
    const relationships = specs.filter((spec) => spec.kind === 'relationship');
    const records = new Map(ids.map((id) => [id, this.records.get(id)!]));
    // A part might break a circle of reads at another place.
    const isInOrder = ({ id }: NodeSpec): boolean => graph.producersFor(id).every((other) => graph.precedes(other, id));
    if (!nodes.every(isInOrder) || !relationships.every(({ source }) => decided.has(source))) return undefined;
    if (![...records.values()].some(isBegun)) return undefined;
    const options = { ...this.options, within: decided };
    const rest = { view: this.rest, epoch: this.epoch };
    return { ...plan(records, { ...graph.topology, nodes, relationships }, options, rest), decided };
  }

  private unfinishedNeeds(id: string): string[] {
    return this.graph.neededBy(id).filter((other) => other !== id && this.unfinished.has(other));
  }

  private unfinishedNeeders(id: string): string[] {
    return (this.needers.get(id) ?? []).map((needer) => needer.id).filter((other) => this.unfinished.has(other));
  }
}

/** What a part must hold along with an instance. Only attributes can be read from outside it. */
function inseparableFrom(spec: Spec | undefined): string[] {
  if (!spec) return [];
  const read = allReads(spec).flatMap(({ kind, instance }) => (kind === 'attribute' ? [] : [instance]));
  return spec.kind === 'node' ? [...read, ...spec.after, ...(spec.host === undefined ? [] : [spec.host])] : read;
}
