import { reachable } from '../graph/order.js';
import { readsOf } from '../model/expression.js';
import type { Behaviour, NodeSpec, RelationshipSpec, Spec, Topology } from '../model/topology.js';
import { checkNodeIds, checkRelationshipIds } from './check-ids.js';
import { checkValues } from './check-values.js';
import {
  newBindingCache,
  type Context,
  type Instance,
  type InstanceOrLink,
  type Link,
  type TopologyScope,
} from './context.js';
import { bindSlot } from './expressions/bind.js';
import { payForParts } from './expressions/size.js';
import { allInstances, followed, linksOf } from './instances/links.js';
import { checkMappings } from './instances/mappings.js';
import { distinct } from './instances/topology-scopes.js';
import type { BehaviourContext } from './specs/activities.js';
import { Machines } from './specs/machines.js';
import { bindOutput } from './specs/outputs.js';
import { checkPoliciesAndGroups, triggersOf } from './specs/policies.js';
import { withProjects } from './specs/projects.js';
import { readingThrough } from './specs/read-through.js';
import { nodeSpecOf, relationshipSpecOf, withOperationOutputs } from './specs/specs.js';
import { signaturesOf, workflowsOf } from './specs/workflows.js';
import { checkInputs, ephemeralNames, suppliedValues } from './supplied.js';

/** Binds everything that the instances of these scopes hold. The main scope comes first. */
export function assemble(scopes: readonly TopologyScope[], context: Context): Topology {
  const main = scopes[0]!;
  const instances = allInstances(main);
  const existing = context.inventory ? allInstances(context.inventory) : [];
  const links = new Map(instances.map((instance) => [instance, linksOf(instance, context)]));
  checkRequirementCycles(links, context);

  const machines = new Machines(context);
  const specs = new Map<InstanceOrLink, Spec>();
  const add = (member: InstanceOrLink, spec: Spec): void => {
    const { label, name: span } = member.entity;
    context.budget.earnForInstance();
    payForParts(partsOf(spec), { label, span }, context);
    specs.set(member, withProjects(spec, member, context));
  };
  for (const instance of existing) add(instance, nodeSpecOf(instance, [], machines, context));
  for (const [instance, own] of links) {
    add(instance, nodeSpecOf(instance, own, machines, context));
    for (const link of own) add(link, relationshipSpecOf(link, machines, context));
  }
  const behaviours = scopes.map((scope) => behaviourOf({ context, scope, machines, links }));
  for (const scope of [...scopes, ...(context.inventory ? [context.inventory] : [])]) {
    checkUnused(scope, machines, context);
    checkMappings(scope, context);
    checkPoliciesAndGroups(scope, context);
    checkInputs(scope, context);
  }
  checkSubstitutesUsed(scopes, context);
  warnOfNodesNeverRun(instances, specs, behaviours, context);
  const kept = [...usedInventory(existing, instances, specs, context), ...instances];
  const relationships = [...links.values()].flat();
  checkNodeIds([...existing, ...instances], context);
  checkRelationshipIds(relationships, kept, context);
  checkValues(specs, context);

  const readThrough = readingThrough([...specs.values()], ephemeralNames(main) !== undefined);
  const finish = (instanceOrLink: InstanceOrLink): Spec =>
    withOperationOutputs(readThrough(specs.get(instanceOrLink)!), instanceOrLink, context);
  return {
    nodes: kept.map(finish) as NodeSpec[],
    relationships: relationships.map(finish) as RelationshipSpec[],
    inputs: suppliedValues(main),
    ephemeral: ephemeralNames(main),
    operationOwners: machines.owners,
    ...behaviours[0]!,
    triggers: behaviours.flatMap(({ triggers }) => triggers),
  };
}

function partsOf(spec: Spec): number {
  const own = spec.properties.length + spec.attributes.length + (spec.kind === 'node' ? spec.artifacts.length : 0);
  return spec.operations.reduce((sum, { inputs }) => sum + 1 + inputs.length, own);
}

function behaviourOf(behaviourContext: BehaviourContext): Behaviour {
  const { scope, context } = behaviourContext;
  const outputs = distinct(scope, 'output', (part) => part.outputs, context).map((each) =>
    bindOutput(each, scope, context),
  );
  for (const { name } of scope.outer ? scope.parts.flatMap((part) => part.workflows) : []) {
    context.report.ignored(name, `The workflow '${name.text}' is not offered, as its topology substitutes a node.`);
  }
  const signatures = scope.outer ? new Map() : signaturesOf(behaviourContext);
  return {
    outputs,
    workflows: scope.outer ? [] : workflowsOf(behaviourContext, signatures),
    triggers: triggersOf(behaviourContext, signatures),
  };
}

function checkRequirementCycles(links: ReadonlyMap<Instance, readonly Link[]>, { report }: Context): void {
  const edges = (instance: Instance): Instance[] => {
    const own = links.get(instance)!;
    return [...own.map(({ target }) => target), ...followed(instance, own)];
  };
  report.cycles('requirements', links.keys(), edges, ({ entity }) => ({ label: entity.label, span: entity.name }));
}

/** Templates with no instance are checked all the same, as an input may give them some. */
function checkUnused(scope: TopologyScope, machines: Machines, real: Context): void {
  const context = { ...real, bindingCache: { ...newBindingCache(), checks: real.bindingCache.checks } };
  for (const { first, instances, selects } of scope.nodes.values()) {
    if (instances.length === 0 && !selects) nodeSpecOf(first, [], machines, context);
  }
  for (const entity of scope.relationships.values()) {
    for (const kind of entity.links?.length === 0 ? (['property', 'attribute'] as const) : []) {
      for (const name of entity.assigned[kind].keys())
        bindSlot(entity, kind, { name }, { context, scope, self: 'any' });
    }
  }
}

/** TOSCA 2.0 implies no interface, so an author can easily implement one that nothing calls. */
function warnOfNodesNeverRun(
  instances: readonly Instance[],
  specs: ReadonlyMap<InstanceOrLink, Spec>,
  behaviours: readonly Behaviour[],
  { report }: Context,
): void {
  const idle = instances.filter(
    (each) => !each.entity.interfaces.has('Standard') && specs.get(each)!.operations.length > 0,
  );
  if (idle.length === 0) return;
  const parts = behaviours.flatMap(({ workflows, triggers }) => [
    ...workflows.flatMap(({ steps }) => steps),
    ...triggers,
  ]);
  const called = new Set(parts.flatMap(({ actions }) => actions.map(({ instance }) => instance)));
  for (const { entity } of idle.filter(({ id }) => !called.has(id))) {
    const message = `${entity.label} has no lifecycle and is in no workflow or trigger, so a deploy runs none of its operations.`;
    report.ignored(entity.name, message, "Give it an interface whose type is named 'Standard'.");
  }
}

function checkSubstitutesUsed(scopes: readonly TopologyScope[], { definitions, report }: Context): void {
  const used = new Set(scopes.map(({ document }) => document.file));
  for (const { entry, documents } of definitions.substitutes) {
    if (documents.some(({ topology }) => topology?.substitution)) {
      if (!documents.some(({ file }) => used.has(file)))
        report.ignored(entry.version, `${entry.file} substitutes no node.`);
    } else report.error(entry.version, 'no-substitute', `${entry.file} has no substitution_mappings.`);
  }
}

/**
 * The inventory's nodes that are bound or read, with those that they are hosted on or read in turn. One that has just
 * moved there from the template counts too, or it would be deleted.
 */
function usedInventory(
  existing: readonly Instance[],
  instances: readonly Instance[],
  specs: ReadonlyMap<InstanceOrLink, Spec>,
  { bindingCache, options }: Context,
): Instance[] {
  if (existing.length === 0) return [];
  const managed = new Set(options.deployedNodes?.flatMap(({ id, role }) => (role === 'external' ? [] : [id])));
  const byId = new Map(existing.map((instance) => [instance.id, instance]));
  const targets = new Set(instances.flatMap(({ choices }) => choices.map(({ target }) => target)));
  const used = reachable(
    existing.filter((instance) => targets.has(instance) || bindingCache.used.has(instance) || managed.has(instance.id)),
    (instance) => {
      const { properties, attributes } = specs.get(instance)!;
      const reads = [...properties, ...attributes].flatMap(({ expression }) => readsOf(expression));
      return [instance.host?.target.id, ...reads.map((read) => read.instance)].flatMap(
        (id) => byId.get(id ?? '') ?? [],
      );
    },
  );
  return existing.filter((instance) => used.has(instance));
}
