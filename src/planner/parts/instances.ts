import { reachable } from '../../graph/order.js';
import { idOfKey, isSetAside } from '../../model/instance-id.js';
import type { Spec } from '../../model/topology.js';
import { allReads } from '../../records/reads.js';
import { isNode, type InstanceRecord, type Records } from '../../records/record.js';
import { cached } from '../../support/cached.js';
import { groupBy } from '../../support/group-by.js';
import { WantedGraph } from '../wanted-graph.js';

/** The wanted and recorded nodes, indexed so that a part can be cut out in time that follows its own size. */
export class Instances {
  private readonly keys = new Map<string, Set<string>>();
  private readonly dependents: ReadonlyMap<string, readonly { readonly id: string }[]>;
  private readonly batched: ReadonlyMap<string, readonly Spec[]>;
  private readonly declared: ReadonlyMap<string, number>;

  /** `records` must be kept up to date by the run. */
  constructor(
    readonly records: Records,
    readonly graph: WantedGraph,
  ) {
    const { nodes } = graph.topology;
    this.note(records);
    const ids = new Set([...nodes.map(({ id }) => id), ...this.keys.keys()]);
    const links = [...ids].flatMap((id) =>
      [...new Set([...graph.neededBy(id), ...this.builtOn(id)])].map((needed) => ({ id, needed })),
    );
    this.dependents = groupBy(links, ({ needed }) => needed);
    this.batched = groupBy(
      nodes.filter(({ steering }) => steering.batch),
      ({ name }) => name,
    );
    this.declared = new Map([...graph.specs.keys()].map((id, position) => [id, position]));
  }

  /** Takes in the keys that a round gives to generations. */
  note(records: Records): void {
    for (const [key, { spec }] of records)
      cached(this.keys, idOfKey(spec.kind === 'node' ? key : spec.source), () => new Set()).add(key);
  }

  /** A node's generations, and their relationships. */
  recordsOf(id: string): InstanceRecord[] {
    return [...(this.keys.get(id) ?? [])].flatMap((key) => this.records.get(key) ?? []);
  }

  /** The nodes that require or read this one, in the template or in the records. */
  dependentsOf(id: string): string[] {
    return (this.dependents.get(id) ?? []).map((dependent) => dependent.id);
  }

  /** The nodes that a node cannot be decided without, unless they are finished. */
  inputsOf(id: string): string[] {
    const { graph } = this;
    const properties = this.wantedOf(id)
      .flatMap(allReads)
      .filter(({ kind }) => kind !== 'attribute');
    return [...graph.awaitedBy(id), ...this.builtOn(id), ...properties.map(({ instance }) => graph.ownerOf(instance))];
  }

  /** The nodes whose old generations it is still on, or bound to. */
  supersededFor(id: string): string[] {
    return this.keysBuiltOn(id).filter(isSetAside).map(idOfKey);
  }

  /** The nodes that it is still on, or bound to, and that have left the template. They may have to go last. */
  leavingFor(id: string): string[] {
    return this.builtOn(id).filter((other) => !this.graph.specs.has(other));
  }

  /** Leads to all instances of a batched template. It goes by way of the first, which keeps a search linear. */
  siblingsOf(id: string): string[] {
    const spec = this.graph.specs.get(id);
    const siblings = (spec?.kind === 'node' && spec.steering.batch && this.batched.get(spec.name)) || [];
    return (siblings[0]?.id === id ? siblings : siblings.slice(0, 1)).map((sibling) => sibling.id);
  }

  /** These nodes with their relationships, the instances that they name, and `more` relationships. */
  cut(ids: Iterable<string>, more: readonly Spec[]): { records: Records; graph: WantedGraph } {
    const own = [...ids].flatMap((id) => [...this.wantedOf(id), ...this.recordsOf(id).map(({ spec }) => spec)]);
    const named = own.flatMap((spec) => [
      spec.kind === 'node' ? spec.id : spec.target,
      ...spec.operations.flatMap(({ host }) => host ?? []),
      ...allReads(spec).map(({ instance }) => instance),
    ]);
    const around = [...reachable(named.map(idOfKey), (id) => this.inseparableFrom(id))];
    const keys = [
      ...new Set([
        ...[...own, ...more].map(({ id }) => id),
        ...around.flatMap((id) => [id, ...this.generationsOf(id).map(({ spec }) => spec.id)]),
      ]),
    ];
    const position = (key: string): number => this.declared.get(key) ?? this.declared.size;
    keys.sort((a, b) => position(a) - position(b));
    const specs = keys.flatMap((key) => this.graph.specs.get(key) ?? []);
    const nodes = specs.filter((spec) => spec.kind === 'node');
    const relationships = specs.filter((spec) => spec.kind === 'relationship');
    return {
      records: new Map(keys.filter((key) => this.records.has(key)).map((key) => [key, this.records.get(key)!])),
      graph: new WantedGraph({ ...this.graph.topology, nodes, relationships }, this.graph),
    };
  }

  private wantedOf(id: string): Spec[] {
    const spec = this.graph.specs.get(id);
    return spec ? [spec, ...this.graph.outgoing(id)] : [];
  }

  private generationsOf(id: string): InstanceRecord[] {
    return this.recordsOf(id).filter(isNode);
  }

  private builtOn(id: string): string[] {
    return this.keysBuiltOn(id).map(idOfKey);
  }

  private keysBuiltOn(id: string): string[] {
    return this.recordsOf(id).flatMap(({ spec }) => (spec.kind === 'node' ? spec.host : spec.target) ?? []);
  }

  /** Only run-time values can be read from outside a part, and whether a node is gone hangs on its host. */
  private inseparableFrom(id: string): string[] {
    const spec = this.graph.specs.get(id);
    const constants = spec ? allReads(spec).filter((read) => !this.graph.isDynamic(read)) : [];
    const hosts = this.generationsOf(id).flatMap(({ spec }) => (spec.kind === 'node' && spec.host) || []);
    return [...constants.map(({ instance }) => instance), ...hosts.map(idOfKey)];
  }
}
