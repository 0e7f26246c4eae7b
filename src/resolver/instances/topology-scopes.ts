import { reachable } from '../../graph/order.js';
import { innerPrefix, instanceId } from '../../model/instance-id.js';
import type {
  Document,
  GroupDefinition,
  Name,
  NodeTemplate,
  PolicyDefinition,
  TopologyTemplate,
} from '../../syntax/definitions.js';
import type { Context, Entity, GroupEntity, Instance, NodeEntity, PolicyEntity, TopologyScope } from '../context.js';
import { checkSteeringKeys, inputMarksOf, refuseSteering } from '../metadata.js';
import { inherited, isA, type Type } from '../types/hierarchy.js';
import { overlay } from '../types/shapes.js';
import { capabilitiesOf, entityOf } from './entities.js';

const DIRECTIVES = ['select', 'substitute'];

/** A file's topology, with those of its imports that substitute nothing merged into it. TOSCA 2.0 imports only types. */
export function openScope(
  document: Document,
  role: TopologyScope['role'],
  context: Context,
  outer?: Instance,
): TopologyScope {
  const entry = context.definitions.template.entry;
  const merged = reachable([document], ({ imports }) =>
    imports
      .map((each) => each.document)
      .filter(
        (each) =>
          !each.topology?.substitution && each !== entry && each.dialect !== '2.0' && document.dialect !== '2.0',
      ),
  );
  const scope: TopologyScope = {
    role,
    document,
    parts: [...merged].flatMap(({ topology }) => topology ?? []),
    outer,
    prefix: outer ? innerPrefix(outer.id) : '',
    mappings: document.topology?.substitution,
    inputs: new Map(),
    nodes: new Map(),
    relationships: new Map(),
    plainRelationships: new Map(),
    groups: new Map(),
    policies: new Map(),
  };
  for (const input of distinct(scope, 'input', (part) => part.inputs, context)) {
    const { ephemeral, metadata } = inputMarksOf(input.metadata, context.report);
    scope.inputs.set(input.name.text, {
      declaration: context.types.schemas.declare({ ...input, metadata }),
      ephemeral,
    });
  }
  for (const template of distinct(scope, 'node template', (part) => part.nodes, context)) {
    scope.nodes.set(template.name.text, nodeOf(template, scope, context));
  }
  for (const template of distinct(scope, 'relationship template', (part) => part.relationships, context)) {
    refuseSteering(template.metadata, context.report);
    scope.relationships.set(template.name.text, { ...entityOf('relationship', template, scope, context), links: [] });
  }
  for (const group of distinct(scope, 'group', (part) => part.groups, context)) {
    scope.groups.set(group.name.text, groupOf(group, scope, context));
  }
  for (const policy of distinct(scope, 'policy', (part) => part.policies, context)) {
    scope.policies.set(policy.name.text, policyOf(policy, scope, context));
  }
  return scope;
}

/** One section of all the merged files. A name that two of them define is reported. */
export function distinct<Item extends { readonly name: Name }>(
  scope: TopologyScope,
  what: string,
  section: (part: TopologyTemplate) => readonly Item[],
  { types }: Context,
): Item[] {
  const items = new Map<string, Item>();
  for (const item of scope.parts.flatMap(section)) {
    const first = items.get(item.name.text);
    if (first) types.hierarchy.names.reportDuplicate(what, item.name, first.name);
    else items.set(item.name.text, item);
  }
  return [...items.values()];
}

export function hasDirective({ directives }: NodeTemplate, directive: string): boolean {
  return directives.some(({ text }) => text === directive);
}

export function newInstance(entity: NodeEntity, index: number): Instance {
  return { kind: 'node', id: instanceId(entity.scope.prefix + entity.name.text, index), index, entity, choices: [] };
}

/** A node template, or the members of a group. */
export function nodesNamed(name: Name, scope: TopologyScope, { report }: Context): readonly NodeEntity[] {
  const node = scope.nodes.get(name.text);
  const nodes = node ? [node] : scope.groups.get(name.text)?.members;
  if (!nodes) report.unknown(name, 'node template or group', [...scope.nodes.keys(), ...scope.groups.keys()]);
  return nodes ?? [];
}

function nodeOf(template: NodeTemplate, scope: TopologyScope, context: Context): NodeEntity {
  const { report } = context;
  const entity = entityOf('node', template, scope, context);
  const selects = hasDirective(template, 'select');
  checkSteeringKeys(template.metadata, report);
  for (const directive of template.directives.filter(({ text }) => !DIRECTIVES.includes(text))) {
    report.ignored(
      directive,
      `The directive '${directive.text}' has no effect.`,
      report.suggest(directive.text, DIRECTIVES),
    );
  }
  if (template.nodeFilter && !selects) {
    report.ignored(template.nodeFilter.span, 'This node_filter has no effect.', "Add 'directives: [select]'.");
  }
  const { properties, attributes, requirements, interfaces, capabilities, instanceCount } = template;
  if (
    selects &&
    !hasDirective(template, 'substitute') &&
    (instanceCount || [properties, attributes, requirements, interfaces, capabilities].flat().length > 0)
  ) {
    report.ignored(template.name, `${entity.label} selects existing nodes, so only its type and node_filter are used.`);
  }
  const node: Omit<NodeEntity, 'first' | 'instances'> = Object.assign(entity, {
    template,
    capabilities: capabilitiesOf(capabilities, entity, context),
    artifacts: overlay(entity.shape.artifacts, template.artifacts, (artifact) => artifact),
    selects,
    placed: false,
    uses: [],
  });
  // The template and its first instance refer to each other.
  const first = newInstance(node as NodeEntity, 0);
  if (!selects) context.instances.set(first.id, first);
  return Object.assign(node, { first, instances: selects ? [] : [first] });
}

function groupOf(definition: GroupDefinition, scope: TopologyScope, context: Context): GroupEntity {
  const entity = entityOf('group', definition, scope, context);
  const allowed = typesNamed(
    inherited(entity.type, (type) => type.members),
    context,
  );
  refuseSteering(definition.metadata, context.report);
  for (const [name, { operations }] of entity.interfaces) {
    if (![...operations.values()].some(({ implementation }) => implementation)) continue;
    context.report.ignored(definition.name, `The interface '${name}' of the group ${entity.label} is never run.`);
  }
  const members = definition.members.flatMap((name) => {
    const node = scope.nodes.get(name.text);
    if (node) checkAllowed(name, [node], allowed, `a member of ${entity.label}`, context);
    else context.report.unknown(name, 'node template', scope.nodes.keys());
    return node ?? [];
  });
  return { ...entity, members };
}

/** A policy applies to its targets, else to the nodes of its type's targets, else to every node. */
function policyOf(definition: PolicyDefinition, scope: TopologyScope, context: Context): PolicyEntity {
  const entity = entityOf('policy', definition, scope, context);
  const allowed = typesNamed(
    inherited(entity.type, (type) => type.targets),
    context,
  );
  const isAllowed = ({ type }: Entity): boolean => allowed.some((each) => isA(type, each));
  refuseSteering(definition.metadata, context.report);
  const named = definition.targets.flatMap((name) => {
    const group = scope.nodes.has(name.text) ? undefined : scope.groups.get(name.text);
    const nodes = nodesNamed(name, scope, context);
    if (!group || !isAllowed(group)) checkAllowed(name, nodes, allowed, `a target of ${entity.label}`, context);
    return nodes;
  });
  const implied = (): NodeEntity[] => [
    ...[...scope.nodes.values()].filter((node) => !node.selects && (allowed.length === 0 || isAllowed(node))),
    ...[...scope.groups.values()].filter(isAllowed).flatMap(({ members }) => members),
  ];
  const triggers = overlay(entity.shape.triggers, definition.triggers, (trigger) => trigger);
  const targets = [...new Set(definition.targets.length > 0 ? named : implied())];
  return { ...entity, targets, triggers: [...triggers.values()] };
}

function typesNamed(names: readonly Name[] | undefined, { types: { hierarchy } }: Context): Type[] {
  return (names ?? []).flatMap((name) => hierarchy.find('node', name) ?? hierarchy.find('group', name) ?? []);
}

function checkAllowed(name: Name, nodes: readonly Entity[], allowed: Type[], role: string, context: Context): void {
  for (const { type, label } of allowed.length > 0 ? nodes : []) {
    if (type?.broken !== false || allowed.some((each) => isA(type, each))) continue;
    const names = allowed.map((each) => each.name).join(' or ');
    context.report.errorUnlessLenient(name, 'wrong-type', `${label} cannot be ${role}, which takes only ${names}.`);
  }
}
