import type { Trigger } from '../../model/workflow.js';
import type { Name, TriggerDefinition } from '../../syntax/definitions.js';
import type { Context, NodeEntity, PolicyEntity, TopologyScope } from '../context.js';
import { bindOwned } from '../expressions/bind.js';
import { checkRequired } from '../instances/entities.js';
import { isA } from '../types/hierarchy.js';
import { conditionOf, instancesOrLinksOf, type BehaviourContext } from './activities.js';
import { activityOf, checkCalls, type Signatures } from './workflows.js';

export function triggersOf(behaviourContext: BehaviourContext, signatures: Signatures): Trigger[] {
  return [...behaviourContext.scope.policies.values()].flatMap((policy) =>
    policy.triggers.map((trigger) => triggerOf(trigger, policy, signatures, behaviourContext)),
  );
}

/** Runs after everything is bound, when it is known which policies are read. */
export function checkPoliciesAndGroups(scope: TopologyScope, context: Context): void {
  for (const owner of [...scope.groups.values(), ...scope.policies.values()]) {
    checkRequired(owner, owner.name, context, 'triggers' in owner ? 'error' : 'errorUnlessLenient');
    for (const name of owner.shape.properties.keys()) bindOwned(owner, name, { context });
  }
  for (const policy of scope.policies.values()) {
    if (policy.triggers.length > 0 || context.bindingCache.used.has(policy)) continue;
    context.report.ignored(
      policy.name,
      `The policy ${policy.label} has no effect: it has no triggers, and nothing reads it.`,
    );
  }
}

function triggerOf(
  trigger: TriggerDefinition,
  policy: PolicyEntity,
  signatures: Signatures,
  behaviourContext: BehaviourContext,
): Trigger {
  const { context, scope } = behaviourContext;
  const { name, targetFilter: filter } = trigger;
  const instancesOrLinks = instancesOrLinksOf(
    filter?.node ? narrowed(policy, filter.node, behaviourContext) : policy.targets,
    filter?.requirement,
    behaviourContext,
  );
  if (instancesOrLinks.length === 0)
    context.report.ignored(name, `The trigger '${name.text}' of ${policy.label} applies to no instance.`);
  checkCalls(trigger.activities, instancesOrLinks, behaviourContext);
  const actions = instancesOrLinks.flatMap((instanceOrLink) => {
    const site = { context, scope, self: instanceOrLink, owner: policy };
    // A workflow has targets of its own, so it runs once, however many nodes the policy has.
    const own = trigger.activities.filter(({ kind }) => kind !== 'inline' || instanceOrLink === instancesOrLinks[0]);
    const activities = own.flatMap((activity) => activityOf(activity, instanceOrLink, signatures, site) ?? []);
    if (activities.length === 0) return [];
    const condition =
      trigger.condition && conditionOf(trigger.condition, instanceOrLink, site, filter?.capability?.text);
    return { instance: instanceOrLink.id, ...(condition && { condition }), activities };
  });
  return { name: name.text, event: (trigger.event ?? name).text, policy: scope.prefix + policy.name.text, actions };
}

/** `target_filter.node` names a template or a type. */
function narrowed({ targets }: PolicyEntity, name: Name, { scope, context }: BehaviourContext): NodeEntity[] {
  const template = scope.nodes.get(name.text);
  const others = { what: 'node template or node type' as const, names: scope.nodes.keys() };
  const type = template ? undefined : context.types.hierarchy.require('node', name, others);
  return targets.filter((node) => node === template || (type && isA(node.type, type)));
}
