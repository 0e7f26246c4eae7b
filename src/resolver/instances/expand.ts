import { LIMITS } from '../../diagnostics/limits.js';
import { innerPrefix, instanceId } from '../../model/instance-id.js';
import type { Context, Instance, TopologyScope } from '../context.js';
import { renamesOf } from '../specs/steering.js';
import { bindRequirements } from './bind-requirements.js';
import { DeclaredValues } from './declared.js';
import { DeployedOrder } from './deployed-order.js';
import { Matcher } from './matcher.js';
import { placeInstances } from './placement.js';
import { requirementUsesOf } from './requirement-uses.js';
import { select, settleDirectives } from './selection.js';
import { substitute } from './substitution.js';

/** Creates and binds the instances of a scope and of every topology inside it. Returns all those scopes. */
export function expand(root: TopologyScope, context: Context): TopologyScope[] {
  const scopes = [root];
  const budget = { choices: LIMITS.relationships as number };
  const order = new DeployedOrder(context.options.deployedNodes ?? []);
  for (const scope of scopes) {
    const renames = renamesOf(scope, context);
    order.restore(scope, renames);
    const nodes = [...scope.nodes.values()];
    context.deployed.rename(scope.prefix, renames);
    settleDirectives(scope, context);
    for (const node of nodes) node.uses = requirementUsesOf(node, context);

    const matcher = new Matcher(scope, context);
    placeInstances(scope, matcher, context);
    // Reads through hosts have answers now.
    matcher.forgetValues();
    for (const node of nodes) if (node.selects) select(node, matcher, context);
    const instances = ownInstances(scope);
    noteRenames(scope, renames, instances);
    bindRequirements(instances, matcher, budget, context);

    const values = new DeclaredValues(context);
    for (const instance of scope.role === 'inventory' ? [] : instances) {
      instance.inner = substitute(instance, values, context);
      if (instance.inner) scopes.push(instance.inner);
    }
  }
  return scopes;
}

export function ownInstances(scope: TopologyScope): Instance[] {
  return [...scope.nodes.values()].flatMap((node) => (node.selects ? [] : node.instances));
}

function noteRenames(scope: TopologyScope, renames: ReadonlyMap<string, string>, instances: readonly Instance[]): void {
  const formerNames = new Map([...renames].map(([former, name]) => [name, former]));
  const formerOuter = scope.outer?.renamedFrom;
  for (const instance of instances) {
    const name = instance.entity.name.text;
    if (formerOuter === undefined && !formerNames.has(name)) continue;
    const prefix = formerOuter === undefined ? scope.prefix : innerPrefix(formerOuter);
    instance.renamedFrom = instanceId(prefix + (formerNames.get(name) ?? name), instance.index);
  }
}
