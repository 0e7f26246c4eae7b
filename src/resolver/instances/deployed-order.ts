import { innerPrefix, parseInstanceId } from '../../model/instance-id.js';
import type { DeployedNode } from '../../model/topology.js';
import type { TopologyScope } from '../context.js';

/** The order in which the deployed templates were declared. Lists of nodes keep it, so moving a template changes no value. */
export class DeployedOrder {
  /** By the start of their instances' ids. */
  private readonly positions = new Map<string | undefined, number>();

  constructor(nodes: readonly DeployedNode[]) {
    for (const [position, { id }] of nodes.entries()) this.positions.set(parseInstanceId(id)?.base, position);
  }

  /** Reorders a scope's deployed templates, and leaves the others where they are. `renames` maps old names to new. */
  restore(scope: TopologyScope, renames: ReadonlyMap<string, string>): void {
    const formerNames = new Map([...renames].map(([former, name]) => [name, former]));
    const formerOuter = scope.outer?.renamedFrom;
    const formerPrefix = formerOuter === undefined ? scope.prefix : innerPrefix(formerOuter);
    const declared = [...scope.nodes].map(([name, node]) => {
      const former = formerPrefix + (formerNames.get(name) ?? name);
      return { name, node, position: this.positions.get(scope.prefix + name) ?? this.positions.get(former) };
    });
    const deployed = declared
      .filter(({ position }) => position !== undefined)
      .sort((a, b) => b.position! - a.position!);
    scope.nodes.clear();
    for (const each of declared) {
      const { name, node } = each.position === undefined ? each : deployed.pop()!;
      scope.nodes.set(name, node);
    }
  }
}
