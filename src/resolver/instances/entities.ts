import type { Assignment, CapabilityAssignment, EntityTemplate, TypeKind } from '../../syntax/definitions.js';
import { child, hideInExcerpts, isTosca2, type Span, type TreeNode } from '../../syntax/tree.js';
import { holdsSecrets } from '../../values/conform.js';
import { sameValue } from '../../values/meaning.js';
import { ANY, type Schema } from '../../values/schema.js';
import type { Assigned, Context, Entity, SlotKind, TopologyScope } from '../context.js';
import { readData } from '../expressions/literals.js';
import { BUILT_IN_ATTRIBUTES, declarationsOf } from '../expressions/slots.js';
import type { Type } from '../types/hierarchy.js';
import type { Declaration, Declarations } from '../types/schemas.js';
import { withAssignments, type Shape } from '../types/shapes.js';

interface Owner {
  readonly type?: Type;
  readonly properties: Declarations;
  readonly attributes: Declarations;
}

interface Assignments {
  readonly properties: readonly Assignment[];
  readonly attributes: readonly Assignment[];
}

export const NOTHING_ASSIGNED: Assigned = { property: new Map(), attribute: new Map() };

/** Joins a template with its type, and reports the names that the type does not declare. */
export function entityOf(kind: TypeKind, template: EntityTemplate, scope: TopologyScope, context: Context): Entity {
  const { types } = context;
  const type = template.type && types.hierarchy.require(kind, template.type);
  const shape = types.shapeSeenFrom(template.name, type);
  const label = `'${template.name.text}'`;
  const owner = { type, properties: shape.properties, attributes: shape.attributes };
  return {
    label,
    name: template.name,
    scope,
    type,
    shape,
    assigned: assign(NOTHING_ASSIGNED, template, owner, label, context, kind === 'group'),
    interfaces: types.interfaces.merge(
      shape.interfaces,
      template.interfaces,
      type?.broken === false ? 'template' : 'type',
      kind,
    ),
  };
}

export function capabilitiesOf(
  assignments: readonly CapabilityAssignment[],
  { shape, label, type }: Entity,
  context: Context,
): Entity['capabilities'] {
  if (assignments.length === 0) return undefined;
  const assignOne = (assignment: CapabilityAssignment): [string, Assigned & { capacity?: number }][] => {
    const { name, occurrences } = assignment;
    const capability = shape.capabilities.get(name.text);
    if (!capability) {
      if (type?.broken === false) context.report.unknown(name, 'capability', shape.capabilities.keys(), label);
      return [];
    }
    if (occurrences && occurrences.max > capability.capacity) {
      const message = `The capability '${name.text}' takes at most ${capability.capacity} relationships by its definition.`;
      context.report.errorUnlessLenient(occurrences.span, 'occurrences', message);
    }
    const owner = `the capability '${name.text}' of ${label}`;
    const assigned = assign(NOTHING_ASSIGNED, assignment, capability, owner, context, true);
    return [[name.text, { ...assigned, capacity: occurrences?.max }]];
  };
  return new Map(assignments.flatMap(assignOne));
}

/** `base` with further assignments. `uncheckedInXopera` lets `--lenient` accept names that are not declared. */
export function assign(
  base: Assigned,
  given: Assignments,
  owner: Owner,
  label: string,
  { report }: Context,
  uncheckedInXopera = false,
): Assigned {
  if (given.properties.length + given.attributes.length === 0) return base;
  const check = (kind: SlotKind, { key, value }: Assignment): void => {
    const declarations = declarationsOf(owner, kind);
    if (kind === 'attribute' && BUILT_IN_ATTRIBUTES.includes(key.text) && !uncheckedInXopera) {
      report.ignored(key, `The attribute '${key.text}' is kept by the orchestrator, so this value is not used.`);
    }
    const declaration = declarations.get(key.text);
    if (declaration?.schema.sensitive) hideInExcerpts(value);
    if (kind === 'property' && declaration && overridesFixed(value, declaration)) {
      const message = `The property '${key.text}' of ${label} has a fixed value in its type.`;
      report.errorUnlessLenient(
        value,
        'fixed-value',
        message,
        "Remove this one, or write 'default' for 'value' in the type.",
      );
    }
    if (declaration) return;
    // A misspelt secret is still a secret.
    if (owner.type?.broken !== false || [...declarations.values()].some(({ schema }) => holdsSecrets(schema)))
      hideInExcerpts(value);
    if (owner.type?.broken !== false) return;
    const other = kind === 'property' ? 'attribute' : 'property';
    const hint = declarationsOf(owner, other).has(key.text)
      ? `Assign it under '${other === 'property' ? 'properties' : 'attributes'}'.`
      : report.suggest(key.text, declarations.keys());
    report[uncheckedInXopera ? 'errorUnlessLenient' : 'error'](
      key,
      `unknown-${kind}`,
      `${label} has no ${kind} '${key.text}'.`,
      hint,
    );
  };
  for (const assignment of given.properties) check('property', assignment);
  const attributes = given.attributes.map(({ key, value }) => ({
    key,
    value: attributeValue(value, owner.attributes.get(key.text)?.schema ?? ANY),
  }));
  for (const assignment of attributes) check('attribute', assignment);
  return {
    property: withAssignments(base.property, given.properties),
    attribute: withAssignments(base.attribute, attributes),
  };
}

/** `{description, value}` is the long notation, unless the attribute's type takes that map as it is. */
function attributeValue(written: TreeNode, schema: Schema): TreeNode {
  const value = child(written, 'value');
  if (!value || written.kind !== 'map' || isTosca2(written)) return written;
  const described = child(written, 'description') !== undefined;
  if (written.entries.length > (described ? 2 : 1)) return written;
  const isOpen = schema.type === 'any' || schema.type === 'map' || schema.fields?.length === 0;
  if (!isOpen && !schema.fields?.some(({ name }) => name === 'value')) return value;
  return described && (schema.type === 'any' || value.kind === 'map') ? value : written;
}

function overridesFixed(value: TreeNode, { fixed, schema }: Declaration): boolean {
  return fixed !== undefined && !sameValue(readData(value, schema), readData(fixed, schema), schema);
}

/** Reports the required properties that have neither a value nor a default. */
export function checkRequired(
  entity: Entity,
  span: Span,
  { report }: Context,
  severity: 'error' | 'errorUnlessLenient',
  isFed?: (name: string) => boolean,
): void {
  const lacking = ({ properties }: Pick<Shape, 'properties'>, assigned: Assigned | undefined): string[] => {
    const names: string[] = [];
    for (const [name, { required, default: fallback, schema }] of properties) {
      if (required && !fallback && !schema.computed && !assigned?.property.has(name)) names.push(name);
    }
    return names;
  };
  for (const name of lacking(entity.shape, entity.assigned)) {
    if (!isFed?.(name))
      report[severity](span, 'missing-property', `${entity.label} lacks the required property '${name}'.`);
  }
  for (const capability of entity.shape.capabilities.values()) {
    for (const name of lacking(capability, entity.capabilities?.get(capability.name))) {
      const message = `The capability '${capability.name}' of ${entity.label} lacks the required property '${name}'.`;
      report.errorUnlessLenient(span, 'missing-property', message);
    }
  }
}
