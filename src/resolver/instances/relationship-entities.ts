import { cached } from '../../support/cached.js';
import type { Name, RelationshipUse } from '../../syntax/definitions.js';
import { isOpaque, type Context, type NodeEntity, type RelationshipEntity, type TopologyScope } from '../context.js';
import { isA, type Type } from '../types/hierarchy.js';
import { checkNarrows } from '../types/narrowing.js';
import type { RequirementShape } from '../types/shapes.js';
import { NOTHING_ASSIGNED, assign } from './entities.js';

/** The relationship of one requirement: a template, or a type with what the definition and the assignment add. */
export function relationshipOf(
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
  if (relationshipUse?.type)
    checkNarrows(
      relationshipUse.type,
      type,
      definition.relationship,
      `the relationship of '${name.text}'`,
      context.report,
    );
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
  const { schemas } = context.types;
  const { properties = [], attributes = [] } = relationshipUse.refines ?? {};
  const shape = relationshipUse.refines
    ? {
        ...base.shape,
        properties: schemas.declareAll(properties, base.shape.properties, 'property'),
        attributes: schemas.declareAll(attributes, base.shape.attributes, 'attribute'),
      }
    : base.shape;
  const owner = { type: base.type, properties: shape.properties, attributes: shape.attributes };
  return {
    ...base,
    shape,
    assigned: assign(base.assigned, relationshipUse, owner, base.label, context),
    interfaces: context.types.interfaces.merge(
      base.interfaces,
      relationshipUse.interfaces,
      isOpaque(base) ? 'type' : level,
      'relationship',
    ),
  };
}
