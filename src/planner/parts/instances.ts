import { reachable } from '../../graph/order.js';
import { idOfKey, isSetAside } from '../../model/instance-id.js';
import type { NodeSpec, Spec } from '../../model/topology.js';
import { isUnproven } from '../../records/generations.js';
import { findGone } from '../../records/gone.js';
import { allReads } from '../../records/reads.js';
import type { InstanceRecord, NodeRecord, Records, RelationshipRecord } from '../../records/record.js';
import { cached } from '../../support/cached.js';
import { groupBy } from '../../support/group-by.js';
import { findSuperseded } from '../decide/causes.js';
import { wasUndone } from '../tasks/follow.js';
import { WantedGraph } from '../wanted-graph.js';

/** Keys of records, by the id of a node. A key may have lost its record since. */
type KeyIndex = Map<string, Set<string>>;

/** The wanted and recorded nodes, indexed so that a part can be cut out in time that follows its own size. */
export class Instances {
  private readonly generations: KeyIndex = new Map();
  private readonly bySource: KeyIndex = new Map();
  private readonly byTarget: KeyIndex = new Map();
  /** The keys of `bySource`, less those that were seen to be bound and have been in no part since. */
  private readonly maybeUnbound: KeyIndex = new Map();
  private readonly readOwners = new Map<string, ReadonlySet<string>>();
  private readonly dependents: ReadonlyMap<string, readonly { readonly id: string }[]>;
  private readonly batched: ReadonlyMap<string, readonly Spec[]>;
  /** The instances of which a generation was gone when the parts began. */
  private readonly gone: ReadonlySet<string>;
  private readonly declared: ReadonlyMap<string, number>;

  /** `records` must be kept up to date by the run. */
  constructor(
    readonly records: Records,
    readonly graph: WantedGraph,
  ) {
    const { nodes } = graph.topology;
    this.note(records);
    const ids = new Set([...nodes.map(({ id }) => id), ...this.generations.keys()]);
    const links = [...ids].flatMap((id) =>
      [...new Set([...graph.neededBy(id), ...this.builtOn(id)])].map((needed) => ({ id, needed })),
    );
    this.dependents = groupBy(links, ({ needed }) => needed);
    this.batched = groupBy(
      nodes.filter(({ steering }) => steering.batch),
      ({ name }) => name,
    );
    this.gone = new Set([...findGone(records)].map(idOfKey));
    this.declared = new Map([...graph.specs.keys()].map((id, position) => [id, position]));
  }

  /** Takes in the keys that a round gives to generations. */
  note(records: Records): void {
    for (const [key, { spec }] of records) {
      const add = (index: KeyIndex, node: string): unknown => cached(index, idOfKey(node), () => new Set()).add(key);
      if (spec.kind === 'node') {
        add(this.generations, key);
      } else {
        add(this.bySource, spec.source);
        add(this.maybeUnbound, spec.source);
        add(this.byTarget, spec.target);
      }
    }
  }

  /** A node's generations, and their relationships. */
  recordsOf(id: string): InstanceRecord[] {
    return [...this.generationsOf(id), ...this.lookUp(this.bySource, id)];
  }

  /** The nodes that require or read this one, in the template or in the records. */
  dependentsOf(id: string): string[] {
    return (this.dependents.get(id) ?? []).map((dependent) => dependent.id);
  }

  /** The relationships to it, in the template or in the records. */
  bindingsTo(id: string): RelationshipRecord['spec'][] {
    return [...this.graph.incoming(id), ...this.lookUp<RelationshipRecord>(this.byTarget, id).map(({ spec }) => spec)];
  }

  /** The nodes that a node cannot be decided without, unless they are finished. */
  inputsOf(id: string): string[] {
    const { graph } = this;
    const properties = this.wantedOf(id)
      .flatMap(allReads)
      .filter(({ kind }) => kind !== 'attribute');
    return [...graph.awaitedBy(id), ...this.builtOn(id), ...properties.map(({ instance }) => graph.ownerOf(instance))];
  }

  /** Whether a node, or one of its relationships, reads a value of the other. */
  reads(id: string, other: string): boolean {
    const owners = (): string[] =>
      this.wantedOf(id)
        .flatMap(allReads)
        .map(({ instance }) => this.graph.ownerOf(instance));
    return cached(this.readOwners, id, () => new Set(owners())).has(other);
  }

  /** The nodes through which it reads a value that is not their own: one of a relationship, or one that they read in turn. */
  readThroughBy(id: string): string[] {
    const { graph } = this;
    return this.wantedOf(id)
      .flatMap(allReads)
      .filter((read) => graph.ownerOf(read.instance) !== read.instance || graph.sourcesOf(read).length > 0)
      .map(({ instance }) => graph.ownerOf(instance));
  }

  /** The nodes whose old generations it is still on, or bound to, although their successors have passed. */
  supersededFor(id: string): string[] {
    return this.keysBuiltOn(id)
      .filter(isSetAside)
      .map(idOfKey)
      .filter((other) => !isUnproven(this.records.get(other)));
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

  /** One of the targets that `count`, from which a node was unbound and to which it is not yet bound again. */
  findLostTarget(id: string, counts: (target: string) => boolean): string | undefined {
    const keys = this.maybeUnbound.get(id) ?? new Set();
    for (const key of keys) {
      const spec = this.graph.specs.get(key);
      if (spec?.kind !== 'relationship' || !wasUndone(this.records.get(key)) || this.isSuperseded(key, spec.target))
        keys.delete(key);
      else if (counts(spec.target)) return spec.target;
    }
    return undefined;
  }

  /** The `decided` nodes with their relationships and the instances that they name, and the `frontier` with its relationships to them. */
  cut(decided: ReadonlySet<string>, frontier: ReadonlySet<string>): { records: Records; graph: WantedGraph } {
    const own = [...decided].flatMap((id) => [
      ...this.wantedOf(id),
      ...this.recordsOf(id).map(({ spec }) => spec),
      ...this.bindingsTo(id).filter(({ source }) => frontier.has(idOfKey(source))),
    ]);
    const read = own.flatMap(allReads).map(({ instance }) => idOfKey(instance));
    const named = own.flatMap((spec) => [
      spec.kind === 'node' ? spec.id : spec.target,
      ...spec.operations.flatMap(({ host }) => host ?? []),
    ]);
    // Only run-time values can be read from outside a part, and whether a node is gone hangs on its host.
    const hosts = [...decided, ...frontier].flatMap((id) => this.hostsOf(id));
    const goneHostsOf = (id: string): string[] => this.hostsOf(id).filter((host) => this.gone.has(host));
    const valued = [...read, ...[...named.map(idOfKey), ...hosts].filter((id) => !frontier.has(id))];
    const withValues = reachable(valued, (id) => this.constantsReadBy(id));
    const around = [...reachable([...withValues, ...hosts, ...frontier], goneHostsOf)];
    const keys = [
      ...new Set([
        ...own.map(({ id }) => id),
        ...around.flatMap((id) => [id, ...this.generationsOf(id).map(({ spec }) => spec.id)]),
      ]),
    ];
    const position = (key: string): number => this.declared.get(key) ?? this.declared.size;
    keys.sort((a, b) => position(a) - position(b));
    const specs = keys.flatMap((key) => this.graph.specs.get(key) ?? []);
    const nodes = specs.filter((spec) => spec.kind === 'node');
    const relationships = specs.filter((spec) => spec.kind === 'relationship');
    return {
      records: this.recordsAt(keys),
      graph: new WantedGraph({ ...this.graph.topology, nodes, relationships }, this.graph, frontier),
    };
  }

  specOf(id: string): NodeSpec {
    return this.graph.specs.get(id) as NodeSpec;
  }

  private lookUp<Of extends InstanceRecord>(index: KeyIndex, id: string): Of[] {
    return [...this.recordsAt(index.get(id) ?? []).values()] as Of[];
  }

  private recordsAt(keys: Iterable<string>): Records {
    return new Map([...keys].filter((key) => this.records.has(key)).map((key) => [key, this.records.get(key)!]));
  }

  private isSuperseded(key: string, target: string): boolean {
    const keys = [this.generations, this.byTarget].flatMap((index) => [...(index.get(target) ?? [])]);
    return findSuperseded(this.recordsAt(keys)).has(key);
  }

  private wantedOf(id: string): Spec[] {
    const spec = this.graph.specs.get(id);
    return spec ? [spec, ...this.graph.outgoing(id)] : [];
  }

  private generationsOf(id: string): NodeRecord[] {
    return this.lookUp(this.generations, id);
  }

  private builtOn(id: string): string[] {
    return this.keysBuiltOn(id).map(idOfKey);
  }

  private keysBuiltOn(id: string): string[] {
    return this.recordsOf(id).flatMap(({ spec }) => (spec.kind === 'node' ? spec.host : spec.target) ?? []);
  }

  private constantsReadBy(id: string): string[] {
    const spec = this.graph.specs.get(id);
    return (spec ? allReads(spec) : []).filter((read) => !this.graph.isDynamic(read)).map(({ instance }) => instance);
  }

  private hostsOf(id: string): string[] {
    return this.generationsOf(id).flatMap(({ spec }) => (spec.host === undefined ? [] : idOfKey(spec.host)));
  }
}
