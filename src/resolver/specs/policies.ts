import type { Trigger } from '../../model/workflow.js';
import type { Name, TriggerDefinition } from '../../syntax/definitions.js';
import type { Context, NodeEntity, PolicyEntity, TopologyScope } from '../context.js';
import { bindOwned } from '../expressions/bind.js';
import { checkRequired } from '../instances/entities.js';
import { isA } from '../types/hierarchy.js';
import { conditionOf, holdersOf, type BehaviourContext } from './activities.js';
import { activityOf, checkCalls, type Signatures } from './workflows.js';

export function triggersOf(stage: BehaviourContext, signatures: Signatures): Trigger[] {
  return [...stage.scope.policies.values()].flatMap((policy) =>
    policy.triggers.map((trigger) => triggerOf(trigger, policy, signatures, stage)),
  );
}

/** Runs after everything is bound, when it is known which policies are read. */
export function checkPoliciesAndGroups(scope: TopologyScope, context: Context): void {
  for (const owner of [...scope.groups.values(), ...scope.policies.values()]) {
    checkRequired(owner, owner.name, context, 'triggers' in owner ? 'error' : 'errorUnlessLenient');
    for (const name of owner.shape.properties.keys()) bindOwned(owner, name, { context });
  }
  for (const policy of scope.policies.values()) {
    if (policy.triggers.length > 0 || context.pass.used.has(policy)) continue;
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
  stage: BehaviourContext,
): Trigger {
  const { context, scope } = stage;
  const { name, targetFilter: filter } = trigger;
  const holders = holdersOf(
    filter?.node ? narrowed(policy, filter.node, stage) : policy.targets,
    filter?.requirement,
    stage,
  );
  if (holders.length === 0)
    context.report.ignored(name, `The trigger '${name.text}' of ${policy.label} applies to no instance.`);
  checkCalls(trigger.activities, holders, stage);
  const actions = holders.flatMap((holder) => {
    const site = { context, scope, self: holder, owner: policy };
    // A workflow has targets of its own, so it runs once, however many nodes the policy has.
    const own = trigger.activities.filter(({ kind }) => kind !== 'inline' || holder === holders[0]);
    const activities = own.flatMap((activity) => activityOf(activity, holder, signatures, site) ?? []);
    if (activities.length === 0) return [];
    const condition = trigger.condition && conditionOf(trigger.condition, holder, site, filter?.capability?.text);
    return { instance: holder.id, ...(condition && { condition }), activities };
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
