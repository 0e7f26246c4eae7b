import { error } from '../../diagnostics/diagnostic.js';
import { at, child, type TreeNode } from '../../syntax/tree.js';
import type { Name, TypeDefinition, TypeKind, UnitsDefinition } from '../../syntax/type-definitions.js';
import { parseVersion } from '../../values/version.js';
import { NONE, entriesOf, nameAt, shortOr, type Context } from '../nodes.js';
import { KINDS, optionalNames } from '../tosca-1/types.js';
import { artifactsIn, interfacesIn, readInterfaceBody } from './interfaces.js';
import { readFieldDefinitions, readSchemaOf } from './parameters.js';
import { readRequirementDefinitions } from './requirements.js';
import { namedParts } from './values.js';
import { triggersIn } from './workflows.js';

const UNIT_KEYS = ['data_type', 'units', 'prefixes', 'canonical_unit'];

export function readTypeSections(context: Context, file: TreeNode): TypeDefinition[] {
  return entriesOf(file).flatMap(({ key }) => {
    const kind = KINDS.find((known) => key.text === `${known}_types`);
    return kind ? namedParts(context, file, key.text, (name, body) => typeOf(context, kind, name, body)) : NONE;
  });
}

function typeOf(context: Context, kind: TypeKind, name: Name, body: TreeNode): TypeDefinition {
  const version = nameAt(body, 'version');
  if (version && !parseVersion(version.text)) {
    context.report(at(version, error('grammar', "'version' must be a version such as 1.10 or 2.0.1.")));
  }
  const operations = readInterfaceBody(context, kind === 'interface' ? body : undefined, 'type');
  for (const operation of [...operations.operations, ...operations.notifications]) {
    if (!operation.implementation) continue;
    const message = `'${operation.name.text}' cannot have an implementation in an interface type.`;
    context.report(at(operation.name, error('grammar', message, 'Implement it in a node or relationship type.')));
  }
  const parent = nameAt(body, 'derived_from');
  return {
    kind,
    name,
    aliases: NONE,
    derivedFrom: parent?.core === 'string' && parent.text !== '' ? parent : undefined,
    metadata: entriesOf(child(body, 'metadata')),
    ...readSchemaOf(context, body),
    type: undefined,
    ...operations,
    ...readFieldDefinitions(context, body),
    capabilities: namedParts(context, body, 'capabilities', (key, capability) => ({
      name: key,
      type: shortOr(capability, 'type'),
      ...readFieldDefinitions(context, capability),
      ...readValidEnds(capability),
    })),
    requirements: readRequirementDefinitions(context, body),
    interfaces: interfacesIn(context, body, 'type'),
    artifacts: artifactsIn(context, body),
    triggers: triggersIn(context, body),
    units: readUnits(body),
    fileExtensions: optionalNames(body, 'file_ext')?.map(({ text }) => text),
    ...readValidEnds(body),
    validTargetTypes: optionalNames(body, 'valid_capability_types'),
    validTargetNodeTypes: optionalNames(body, 'valid_target_node_types'),
    members: optionalNames(body, 'members'),
    targets: optionalNames(body, 'targets'),
  };
}

function readValidEnds(body: TreeNode): Pick<TypeDefinition, 'validSourceTypes' | 'validRelationshipTypes'> {
  return {
    validSourceTypes: optionalNames(body, 'valid_source_node_types'),
    validRelationshipTypes: optionalNames(body, 'valid_relationship_types'),
  };
}

function readUnits(body: TreeNode): UnitsDefinition | undefined {
  const span = entriesOf(body).find(({ key }) => UNIT_KEYS.includes(key.text))?.key;
  return (
    span && {
      span,
      dataType: nameAt(body, 'data_type'),
      units: entriesOf(child(body, 'units')),
      prefixes: entriesOf(child(body, 'prefixes')),
      canonicalUnit: nameAt(body, 'canonical_unit'),
    }
  );
}
