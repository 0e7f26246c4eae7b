import { mapLeaves, type Expression } from '../model/expression.js';
import type { Name, TypeKind } from '../syntax/definitions.js';
import type { TreeNode } from '../syntax/tree.js';
import type { Schema } from '../values/schema.js';
import { contains, hasUnknown } from '../values/value.js';
import type { Context, Site } from './context.js';
import { bindPredicate, bindValue, defaultLabel } from './expressions/bind.js';
import { payForParts } from './expressions/size.js';
import { fileOf } from './file-refs.js';
import { checkSteeringKeys, refuseSteering } from './metadata.js';
import { checkArtifact } from './specs/artifacts.js';
import { inherited, type Type } from './types/hierarchy.js';
import type { InterfaceShape } from './types/interfaces.js';
import { checkListNarrows } from './types/narrowing.js';
import type { Declarations } from './types/schemas.js';

const NARROWING_LISTS = [
  ['validSourceTypes', 'node'],
  ['validTargetNodeTypes', 'node'],
  ['validTargetTypes', 'capability'],
  ['validRelationshipTypes', 'relationship'],
  ['members', 'node'],
  ['targets', 'node'],
] as const;

/** Checks each type by itself, used or not, and gives the fields of data types their defaults. */
export function checkTypes(context: Context): void {
  const { schemas, hierarchy } = context.types;
  const site = { context };
  schemas.validations.bindWith((clause, schema) => bindForType(clause, schema, context));
  for (const [field, { default: node, schema }] of schemas.fields) {
    const expression = node && bindValue(node, schema, defaultLabel(field.name), site).expression;
    if (expression?.kind !== 'literal' || contains(expression.value, ({ kind }) => kind === 'unknown')) continue;
    field.default = expression.value;
  }
  const { template, substitutes } = context.definitions;
  const documents = [template, ...substitutes].flatMap((each) => each.documents);
  const owners = documents.flatMap(({ types, topology }) => [...types, ...(topology?.nodes ?? [])]);
  const artifactNames = new Set(owners.flatMap(({ artifacts }) => artifacts.map(({ name }) => name.text)));
  for (const { signatures } of documents.flatMap(({ functions }) => functions)) {
    for (const { required, optional, result } of signatures)
      for (const part of [required, optional, result ?? []].flat()) schemas.of(part);
  }
  for (const type of hierarchy.defined) {
    if (type.definition.kind === 'data') continue;
    checkNames(type, context);
    checkMembers(type, artifactNames, site);
  }
}

function bindForType(clause: TreeNode, tested: Schema, context: Context): Expression | undefined {
  const expression = bindPredicate(clause, { context, tested });
  let isComplete = true;
  mapLeaves(expression, (leaf) => ((isComplete &&= leaf.kind !== 'literal' || !hasUnknown(leaf.value)), leaf));
  return isComplete ? expression : undefined;
}

function checkNames(type: Type, { types, report }: Context): void {
  const { hierarchy } = types;
  const { definition } = type;
  const requireAll = (kind: TypeKind, names: readonly Name[] | undefined): void => {
    for (const name of names ?? []) hierarchy.require(kind, name);
  };
  (definition.kind === 'node' ? checkSteeringKeys : refuseSteering)(definition.metadata, report);
  for (const { validSourceTypes, validRelationshipTypes } of [definition, ...definition.capabilities]) {
    requireAll('node', validSourceTypes);
    requireAll('relationship', validRelationshipTypes);
  }
  requireAll('capability', definition.validTargetTypes);
  requireAll('node', definition.validTargetNodeTypes);
  for (const [key, kind] of NARROWING_LISTS) {
    const find = (name: Name): Type | undefined => hierarchy.find(kind, name) ?? hierarchy.find('group', name);
    checkListNarrows(
      definition[key],
      inherited(type.parent, (each) => each[key]),
      find,
      report,
    );
  }
  requireAll(
    'node',
    [definition.members ?? [], definition.targets ?? []].flat().filter((name) => !hierarchy.find('group', name)),
  );
  for (const { name, capability } of definition.requirements) {
    if (definition.requirements.findLast((other) => other.name.text === name.text)?.name !== name) {
      report.warn(
        name,
        'duplicate-name',
        `The requirement '${name.text}' is defined again below, which overrides this.`,
      );
    }
    const { node } = types.shapeOf(type).requirements.get(name.text)!;
    if (capability && !types.shapeOf(node).capabilities.has(capability.text))
      hierarchy.require('capability', capability);
  }
}

function checkMembers(type: Type, artifactNames: ReadonlySet<string>, site: Site): void {
  const { context } = site;
  const shape = context.types.shapeOf(type);
  const checkDefaults = (declarations: Declarations, label = defaultLabel): void => {
    payForParts(declarations.size, { label: `the type '${type.name}'`, span: type.definition.name }, context);
    for (const [name, { default: node, schema }] of declarations) if (node) bindValue(node, schema, label(name), site);
  };
  for (const { properties, attributes } of [shape, ...shape.capabilities.values()]) {
    checkDefaults(properties);
    checkDefaults(attributes);
  }
  for (const { nodeFilter } of type.definition.requirements)
    if (nodeFilter?.kind === 'predicate') bindPredicate(nodeFilter.span, site);
  for (const artifact of type.definition.artifacts) checkArtifact(artifact, site);
  const interfaces: InterfaceShape[] = [...shape.interfaces.values()];
  if (type.definition.kind === 'interface') interfaces.push(context.types.interfaces.ofType(type));
  for (const { implementation } of interfaces.flatMap(({ operations }) => [...operations.values()])) {
    for (const { file, inline } of [implementation?.primary ?? [], implementation?.dependencies ?? []].flat()) {
      // The name of an artifact may be one that only a derived type or a template defines.
      if (inline) checkArtifact(inline, site);
      else if (!artifactNames.has(file.name.text)) fileOf(file, false, context);
    }
  }
}
