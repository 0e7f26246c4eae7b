// The template gives a node its new machine at once, but the node gets there only when it is replaced.
// While that is put off, its guests and the bindings on its side must stay on the old machine too.

import { defaultOwnerOf, operationKey } from '../../model/lifecycle.js';
import type { NodeSpec, Operation, RelationshipSpec, Spec } from '../../model/topology.js';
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

  /** The node, on the machine where this plan leaves its host. */
  placeNode(node: NodeSpec): NodeSpec {
    if (node.host === undefined || node.host === node.machine) return node;
    const machine = this.machineOf(node.host);
    return machine === node.machine ? node : { ...this.withHosts(node, () => machine), machine };
  }

  /** The relationship, with its operations on the machines where this plan leaves its ends. */
  placeRelationship(wanted: RelationshipSpec): RelationshipSpec {
    const isInPlace = (id: string): boolean => this.machineOf(id) === this.wantedMachineOf(id);
    return [wanted.source, wanted.target].every(isInPlace)
      ? wanted
      : this.withHosts(wanted, (id) => this.machineOf(id));
  }

  private withHosts<Of extends Spec>(spec: Of, machineOf: (owner: string) => string | undefined): Of {
    const { operationOwners } = this.wantedGraph.topology;
    const place = (operation: Operation): Operation => {
      const key = operationKey(spec.id, operation.name);
      const owner = operationOwners?.has(key) ? operationOwners.get(key) : defaultOwnerOf(spec, operation.name);
      const follows = owner !== undefined && operation.host === this.wantedMachineOf(owner);
      return follows ? { ...operation, host: machineOf(owner) } : operation;
    };
    return { ...spec, operations: spec.operations.map(place) };
  }

  private machineOf(id: string): string | undefined {
    const record = this.records.get(id);
    const spec = this.decided.get(id)?.spec ?? (isNode(record) && isBegun(record) ? record.spec : undefined);
    return spec ? spec.machine : this.wantedMachineOf(id);
  }

  private wantedMachineOf(id: string): string | undefined {
    return (this.wantedGraph.specs.get(id) as NodeSpec | undefined)?.machine;
  }
}
