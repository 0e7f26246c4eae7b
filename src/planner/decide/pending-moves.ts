// The template gives a node its new machine at once, but the node gets there only when it is replaced.

import { ON_TARGET, operationOf } from '../../model/lifecycle.js';
import type { NodeSpec, Operation, RelationshipSpec } from '../../model/topology.js';
import { isBegun, isNode, type Records } from '../../records/record.js';
import type { WantedGraph } from '../wanted-graph.js';
import type { NodeDecision } from './decision.js';

export class PendingMoves {
  /** `decided` grows as the nodes are decided, each after its host and its targets. */
  constructor(
    private readonly records: Records,
    private readonly wantedGraph: WantedGraph,
    private readonly decided: ReadonlyMap<string, NodeDecision>,
  ) {}

  /** A guest moves only when its host does. */
  awaitsHost(node: NodeSpec): boolean {
    return this.builtElsewhere(node) !== undefined && !this.adopts(node.host ?? '');
  }

  /** The relationship, with the operations that run on its target's machine kept where the target stays. */
  following(wanted: RelationshipSpec): RelationshipSpec {
    const [source, target] = [wanted.source, wanted.target].map((id) => this.wantedGraph.specs.get(id)) as [
      NodeSpec,
      NodeSpec,
    ];
    const staying = this.adopts(target.id) ? undefined : this.builtElsewhere(target);
    if (!staying) return wanted;
    const recorded = this.builtElsewhere(source) ? undefined : this.records.get(wanted.id)?.spec;
    const hostOf = ({ name, host }: Operation): string | undefined => {
      if (host !== target.machine) return host;
      if (host !== undefined && host !== source.machine) return staying.machine;
      // The host does not say which end it stands for, if the source is there too, or it is localhost.
      const before = recorded && operationOf(recorded, name);
      return before ? before.host : ON_TARGET.includes(name) ? staying.machine : host;
    };
    return { ...wanted, operations: wanted.operations.map((it) => ({ ...it, host: hostOf(it) })) };
  }

  private adopts(id: string): boolean {
    return this.decided.get(id)?.settlement.kind === 'adopt';
  }

  /** Its recorded spec, if that has another machine. */
  private builtElsewhere({ id, machine }: NodeSpec): NodeSpec | undefined {
    const record = this.records.get(id);
    return isNode(record) && isBegun(record) && record.spec.machine !== machine ? record.spec : undefined;
  }
}
