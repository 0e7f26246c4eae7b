import { cached } from '../../support/cached.js';
import { counted } from '../../support/words.js';
import type { Name, RelationshipUse, Requirement } from '../../syntax/definitions.js';
import { isOpaque } from '../context.js';
import type { Context, RequirementUse, NodeEntity, RelationshipEntity, TopologyScope } from '../context.js';
import { HOSTED_ON, isA, type Type } from '../types/hierarchy.js';
import type { RequirementShape } from '../types/shapes.js';
import { NOTHING_ASSIGNED, assign } from './entities.js';

const ONE = { min: 1, max: 1 };

/** What a node template requires: what it assigns, what the node around it hands down, and what its type demands. */
export function requirementUsesOf(node: NodeEntity, context: Context): RequirementUse[] {
  if (node.selects) return [];
  const { requirements } = node.shape;
  const handedDown = handedDownNeeds(node, context);
  const assigned = node.template.requirements.flatMap((assignment) => {
    const { name } = assignment;
    const definition = requirements.get(name.text);
    if (!definition && !isOpaque(node)) context.report.unknown(name, 'requirement', requirements.keys(), node.label);
    if (!definition || (!assignment.node && handedDown.some((use) => use.name === name.text))) return [];
    return needOf(assignment, definition, node, context);
  });
  const uses = [...assigned, ...handedDown];
  for (const [name, definition] of requirements) {
    const own = uses.filter((use) => use.name === name);
    checkOccurrences(own, node, context);
    // A named template may have several instances, so what it adds up to is checked once they are known.
    const covered = own.reduce((sum, { bounds }) => sum + (bounds?.max ?? Infinity), 0);
    if (covered >= definition.min || node.scope.role === 'inventory') continue;
    const implied = needOf({ name: { ...node.name, text: name } }, definition, node, context);
    uses.push({ ...implied, bounds: { min: definition.min - covered, max: definition.min - covered } });
  }
  // Of several requirements that host it, the one called `host` counts, or else the first.
  const host = (uses.find((use) => use.hosts && use.name === 'host') ?? uses.find((use) => use.hosts))?.name;
  return uses.map((use) => (use.hosts && use.name !== host ? { ...use, hosts: false } : use));
}

function needOf(
  assignment: Requirement,
  definition: RequirementShape,
  node: NodeEntity,
  context: Context,
): RequirementUse {
  const { scope } = node;
  const { name, occurrences } = assignment;
  const template = assignment.node && scope.nodes.get(assignment.node.text);
  const others = { what: 'node template or node type' as const, names: scope.nodes.keys() };
  const type =
    assignment.node && !template ? context.types.hierarchy.require('node', assignment.node, others) : undefined;
  const selector = template?.selects ? template : undefined;
  const named = selector ? undefined : template;
  const relationship = relationshipOf(assignment.relationship, definition, node, name, context);
  const mapped = !scope.outer && scope.mappings?.requirements.some(({ target }) => isMappedTo(target, node, name.text));
  return {
    name: name.text,
    span: assignment.node ?? name,
    definition,
    named,
    wanted: assignment.node?.text,
    types: [type, selector?.type, definition.node].filter((each) => each !== undefined),
    capability: knownCapability(assignment.capability, context) ?? definition.capability,
    filters: [definition.filter, selector?.template.nodeFilter, assignment.nodeFilter].filter(
      (each) => each !== undefined,
    ),
    bounds: occurrences ?? (named ? undefined : ONE),
    relationship,
    hosts: isHosting(relationship, name.text, context),
    open: (assignment.node && !template && !type) || (mapped && !named && context.options.purpose === 'validate'),
  };
}

/** An assignment names a capability by its type, or by the name that some node type gives it. */
function knownCapability(name: Name | undefined, { types, report, shared }: Context): Name | undefined {
  if (!name || types.hierarchy.find('capability', name)) return name;
  const names = (shared.capabilityNames ??= new Set(
    types.hierarchy.ofKind('node').flatMap(({ definition }) => definition.capabilities.map((each) => each.name.text)),
  ));
  if (names.has(name.text)) return name;
  const hint = report.suggest(name.text, [...names, ...types.hierarchy.names.spellings('capability', name)]);
  report.errorUnlessLenient(
    name,
    'unknown-capability',
    `No capability or capability type is called '${name.text}'.`,
    hint,
  );
  return undefined;
}

function isHosting({ type }: RelationshipEntity, requirement: string, { types }: Context): boolean {
  return isA(type, HOSTED_ON) || (requirement === 'host' && type === types.hierarchy.root('relationship'));
}

function isMappedTo([template, requirement]: readonly Name[], node: NodeEntity, name?: string): boolean {
  return template?.text === node.name.text && (name === undefined || requirement?.text === name);
}

function handedDownNeeds(node: NodeEntity, context: Context): RequirementUse[] {
  const { outer, mappings } = node.scope;
  return (outer ? mappings!.requirements : []).flatMap(({ name, target }) => {
    const definition = isMappedTo(target, node) ? node.shape.requirements.get(target[1]?.text ?? '') : undefined;
    if (!definition) return [];
    const assignment = node.template.requirements.find((each) => each.name.text === definition.name.text && !each.node);
    const own = needOf(assignment ?? { name: target[1]! }, definition, node, context);
    const outerNeeds = outer!.entity.uses.filter((use) => use.name === name.text);
    return outerNeeds.map((use): RequirementUse => {
      // The outer template's relationship wins if it says more than the inner one does.
      const saysMore =
        use.relationship.name !== use.definition.name || !isA(own.relationship.type, use.relationship.type ?? '');
      const relationship = saysMore ? use.relationship : own.relationship;
      const choices = outer!.choices.filter((choice) => choice.use === use);
      return {
        ...own,
        handedDown: { from: outer!, choices },
        bounds: undefined,
        relationship,
        hosts: own.hosts || isHosting(relationship, own.name, context),
        open: choices.length === 0,
      };
    });
  });
}

function checkOccurrences(uses: readonly RequirementUse[], node: NodeEntity, { report }: Context): void {
  const last = uses.at(-1);
  if (!last) return;
  const { max } = last.definition;
  const limit = `its definition allows ${counted(max, 'target')}`;
  if (uses.length > max) {
    const message = `${node.label} assigns the requirement '${last.name}' ${uses.length} times, but ${limit}.`;
    report.error(last.span, 'occurrences', message, "Raise the definition's occurrences.");
  }
  // Each host gets an instance of its own, so hosts do not count against the definition.
  for (const { bounds, span } of uses.filter(({ hosts }) => !hosts)) {
    if (!bounds || bounds.max <= max || uses.length > max) continue;
    const most = bounds.max === Infinity ? 'any number of targets' : `up to ${counted(bounds.max, 'target')}`;
    const message = `The requirement '${last.name}' of ${node.label} asks for ${most}, but ${limit}.`;
    report.errorUnlessLenient(span, 'occurrences', message, "Raise the definition's occurrences.");
  }
}

function relationshipOf(
  relationshipUse: RelationshipUse | undefined,
  definition: RequirementShape,
  node: NodeEntity,
  name: Name,
  context: Context,
): RelationshipEntity {
  const { scope } = node;
  const { hierarchy } = context.types;
  const template = relationshipUse?.type && scope.relationships.get(relationshipUse.type.text);
  const others = { what: 'relationship template or relationship type' as const, names: scope.relationships.keys() };
  const fallback = definition.relationship ?? hierarchy.root('relationship');
  const type = template
    ? template.type
    : relationshipUse?.type
      ? hierarchy.require('relationship', relationshipUse.type, others)
      : fallback;
  const ofDefinition = cached(scope.plainRelationships, definition, () => new Map());
  const base = template ?? cached(ofDefinition, type, () => plainRelationship(type, definition, scope, context));
  if (
    !relationshipUse ||
    relationshipUse.properties.length + relationshipUse.attributes.length + relationshipUse.interfaces.length === 0
  )
    return base;
  const label = template?.label ?? `the relationship '${name.text}' of ${node.label}`;
  return refined({ ...base, label, name: template?.name ?? name }, relationshipUse, 'template', context);
}

function plainRelationship(
  type: Type | undefined,
  definition: RequirementShape,
  scope: TopologyScope,
  context: Context,
): RelationshipEntity {
  const shape = context.types.shapeOf(type);
  const label = `the relationship '${definition.name.text}'`;
  const plain = {
    label,
    name: definition.name,
    scope,
    type,
    shape,
    assigned: NOTHING_ASSIGNED,
    interfaces: shape.interfaces,
  };
  const refinements = !definition.relationship || isA(type, definition.relationship) ? definition.refinements : [];
  return refinements.reduce(
    (entity, relationshipUse) => refined(entity, relationshipUse, 'type', context),
    plain as RelationshipEntity,
  );
}

function refined(
  base: RelationshipEntity,
  relationshipUse: RelationshipUse,
  level: 'type' | 'template',
  context: Context,
): RelationshipEntity {
  const owner = { type: base.type, properties: base.shape.properties, attributes: base.shape.attributes };
  return {
    ...base,
    assigned: assign(base.assigned, relationshipUse, owner, base.label, context),
    interfaces: context.types.interfaces.merge(
      base.interfaces,
      relationshipUse.interfaces,
      isOpaque(base) ? 'type' : level,
    ),
  };
}
