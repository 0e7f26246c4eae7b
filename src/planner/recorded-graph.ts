import { preferredOrder } from '../graph/order.js';
import type { NodeSpec } from '../model/topology.js';
import {
  isBegun,
  isNode,
  isRelationship,
  type NodeRecord,
  type Records,
  type RelationshipRecord,
} from '../records/record.js';
import { groupBy } from '../support/group-by.js';
import { goesWithTarget } from './decide/causes.js';

/** The records as a graph, which teardown follows. Nothing is computed until it is asked for. */
export class RecordedGraph {
  private bySource?: ReadonlyMap<string, readonly RelationshipRecord[]>;
  private byHost?: ReadonlyMap<string | undefined, readonly NodeRecord[]>;
  private ordered?: readonly string[];

  constructor(private readonly records: Records) {}

  get nodes(): NodeRecord[] {
    return [...this.records.values()].filter(isNode);
  }

  /** Each node after those that it depends on. Records of different revisions can contradict each other; then bindings that were never made give way. */
  get order(): readonly string[] {
    return (this.ordered ??= preferredOrder(
      this.nodes.map(({ spec }) => spec.id),
      (key) => this.requiredBy(key),
      (key) => this.allTargetsOf(key),
    ));
  }

  outgoing(key: string): readonly RelationshipRecord[] {
    this.bySource ??= groupBy([...this.records.values()].filter(isRelationship), ({ spec }) => spec.source);
    return this.bySource.get(key) ?? [];
  }

  guestsOf(key: string): string[] {
    this.byHost ??= groupBy(this.nodes, ({ spec }) => spec.host);
    return (this.byHost.get(key) ?? []).map(({ spec }) => spec.id);
  }

  /** Its host, and the targets of the bindings that were made. */
  requiredBy(key: string): string[] {
    return this.targets(key, (record) => isBegun(record) || record.epoch > 0);
  }

  /** Those of them that it must not outlive. */
  cannotOutlive(key: string): string[] {
    return this.targets(key, (record) => isBegun(record) && goesWithTarget(this.specOf(key), record.spec));
  }

  /** Pairs of a node and one that it depends on, with no cycle among them. */
  dependencies(): [dependent: string, target: string][] {
    const pairs: [string, string][] = [];
    const placed = new Set<string>();
    for (const key of this.order) {
      for (const target of new Set(this.allTargetsOf(key))) if (placed.has(target)) pairs.push([key, target]);
      placed.add(key);
    }
    return pairs;
  }

  private allTargetsOf(key: string): string[] {
    return [...this.targets(key, () => true), ...this.specOf(key).after];
  }

  private targets(key: string, counts: (record: RelationshipRecord) => boolean): string[] {
    const { host } = this.specOf(key);
    const bound = this.outgoing(key)
      .filter(counts)
      .map(({ spec }) => spec.target);
    return host === undefined ? bound : [...bound, host];
  }

  private specOf(key: string): NodeSpec {
    return this.records.get(key)!.spec as NodeSpec;
  }
}
