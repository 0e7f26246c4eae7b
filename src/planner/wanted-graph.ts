import { memoizeDeep } from '../graph/memo.js';
import { preferredOrder } from '../graph/order.js';
import { readKey, readsOf, type Read } from '../model/expression.js';
import type { NodeSpec, RelationshipSpec, Spec, Topology } from '../model/topology.js';
import { declarationOf, isIdentity } from '../records/fields.js';
import { allReads, comparedReads } from '../records/reads.js';
import { groupBy } from '../support/group-by.js';

/** The wanted topology as a graph: who requires whom, who reads whom, and the order in which to decide them. */
export class WantedGraph {
  readonly specs: ReadonlyMap<string, Spec>;
  /** Each node after those that it requires and, unless that would close a cycle, those that it reads. */
  readonly order: readonly NodeSpec[];
  private readonly bySource: ReadonlyMap<string, readonly RelationshipSpec[]>;
  private readonly byTarget: ReadonlyMap<string, readonly RelationshipSpec[]>;
  private readonly position: ReadonlyMap<string, number>;
  private readonly dynamic = memoizeDeep<Read, boolean>(
    readKey,
    (read) => (read.kind === 'attribute' ? [] : this.sourcesOf(read)),
    (read) => read.kind === 'attribute' || this.sourcesOf(read).some((source) => this.isDynamic(source)),
  );

  /**
   * The graph of a part takes its order from the `whole`, which also knows the instances that it lacks.
   * The nodes of its `frontier` need more than the part holds, so they wait.
   */
  constructor(
    readonly topology: Topology,
    private readonly whole?: WantedGraph,
    readonly frontier: ReadonlySet<string> = new Set(),
  ) {
    const specs = new Map<string, Spec>();
    for (const spec of [...topology.nodes, ...topology.relationships]) specs.set(spec.id, spec);
    this.specs = specs;
    this.bySource = groupBy(topology.relationships, (spec) => spec.source);
    this.byTarget = groupBy(topology.relationships, (spec) => spec.target);
    const ids = topology.nodes.map((node) => node.id);
    const order = whole
      ? ids.sort((a, b) => whole.position.get(a)! - whole.position.get(b)!)
      : preferredOrder(
          ids,
          (id) => this.requiredBy(id),
          (id) => this.producersFor(id),
        );
    this.order = order.map((id) => specs.get(id) as NodeSpec);
    this.position = whole?.position ?? new Map(order.map((id, index) => [id, index]));
  }

  outgoing(id: string): readonly RelationshipSpec[] {
    return this.bySource.get(id) ?? [];
  }

  incoming(id: string): readonly RelationshipSpec[] {
    return this.byTarget.get(id) ?? [];
  }

  requiredBy(id: string): string[] {
    const spec = this.specs.get(id);
    return spec?.kind === 'node'
      ? [...this.outgoing(id).map((relationship) => relationship.target), ...spec.after]
      : [];
  }

  /** The nodes whose run-time values a node needs, for its own bring-up or that of its relationships. */
  producersFor(id: string): string[] {
    const spec = this.specs.get(id);
    if (!spec || this.frontier.has(id)) return [];
    const shown = spec.attributes.flatMap((field) => readsOf(field.expression));
    const update =
      spec.kind === 'node' ? spec.operations.filter((operation) => operation.name === spec.steering.update) : [];
    const updating = update.flatMap((operation) => operation.inputs).flatMap((field) => readsOf(field.expression));
    return [...[spec, ...this.outgoing(id)].flatMap(comparedReads), ...shown, ...updating]
      .filter((read) => !isIdentity(read) && this.isDynamic(read))
      .map((read) => this.ownerOf(read.instance))
      .filter((owner) => owner !== id);
  }

  /** Those of them that are decided before it. */
  earlierProducersFor(id: string): string[] {
    return this.producersFor(id).filter((producer) => this.precedes(producer, id));
  }

  /** The nodes that an update must have finished before this one. */
  awaitedBy(id: string): string[] {
    return [...this.requiredBy(id), ...this.earlierProducersFor(id)];
  }

  /** Every node that a node or its relationships require or read. */
  neededBy(id: string): string[] {
    const spec = this.specs.get(id);
    const reads = spec?.kind === 'node' ? [spec, ...this.outgoing(id)].flatMap(allReads) : [];
    return [...this.requiredBy(id), ...reads.map((read) => this.ownerOf(read.instance))];
  }

  /** A relationship is decided and built with its source. */
  ownerOf(id: string): string {
    const spec = (this.whole ?? this).specs.get(id);
    return spec?.kind === 'relationship' ? spec.source : id;
  }

  /**
   * Whether `producer` is decided before `reader`. If not, it depends on the reader, and its
   * new values cannot count as changes: each would replace the reader, and so the producer again.
   */
  precedes(producer: string, reader: string): boolean {
    const [first, second] = [this.ownerOf(producer), this.ownerOf(reader)];
    if (first === second) return producer === first && reader !== second;
    return (this.position.get(first) ?? Infinity) < (this.position.get(second) ?? Infinity);
  }

  /** Whether the value can come from an operation. */
  isDynamic(read: Read): boolean {
    return read.kind === 'attribute' || (this.whole ?? this).dynamic(read) === true;
  }

  sourcesOf(read: Read): Read[] {
    const spec = this.specs.get(read.instance);
    const field = spec && declarationOf(spec, read);
    return field ? readsOf(field.expression) : [];
  }
}
