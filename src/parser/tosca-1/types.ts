import { error } from '../../diagnostics/diagnostic.js';
import type { CapabilityDefinition, Name, TypeDefinition, TypeKind } from '../../syntax/definitions.js';
import { at, child, type TreeNode } from '../../syntax/tree.js';
import {
  NONE,
  entriesOf,
  nameAt,
  namesOf,
  readOccurrences,
  section,
  shortOr,
  type Context,
  type Node,
} from '../nodes.js';
import { readArtifacts, readInterfaceType, readInterfaces } from './interfaces.js';
import { readAssignments, readParameters, readRefinements, readShape } from './parameters.js';
import { readRequirements } from './requirements.js';
import { readTriggers } from './workflows.js';

export const KINDS: readonly TypeKind[] = [
  'artifact',
  'data',
  'capability',
  'interface',
  'relationship',
  'node',
  'group',
  'policy',
];

export function readTypes(context: Context, file: TreeNode): TypeDefinition[] {
  return entriesOf(file).flatMap(({ key }) => {
    const kind = KINDS.find((known) => key.text === `${known}_types`);
    return kind ? section(file, key.text, (name, body) => readType(context, kind, name, body)) : NONE;
  });
}

export function readType(context: Context, kind: TypeKind, name: Name, body: TreeNode): TypeDefinition {
  const parent = nameAt(body, 'derived_from');
  // Any other key of an interface type is an operation, whatever its name.
  const [operations, rest] = kind === 'interface' ? [body, undefined] : [undefined, body];
  const type: TypeDefinition = {
    kind,
    name,
    aliases: NONE,
    derivedFrom: parent?.text === 'tosca.entity.Root' ? undefined : parent,
    metadata: readAssignments(body, 'metadata'),
    ...readShape(rest),
    ...readInterfaceType(context, operations),
    properties: readParameters(rest, 'properties', 'default'),
    attributes: readParameters(rest, 'attributes', 'default'),
    capabilities: section(rest, 'capabilities', (key, capability) => readCapability(context, key, capability)),
    requirements: readRequirements(context, rest, 'type'),
    interfaces: readInterfaces(context, rest, 'type'),
    artifacts: readArtifacts(context, rest),
    triggers: readTriggers(context, rest),
    fileExtensions: optionalNames(rest, 'file_ext')?.map((extension) => extension.text),
    validSourceTypes: optionalNames(rest, 'valid_source_types'),
    validTargetTypes: optionalNames(rest, 'valid_target_types'),
    members: optionalNames(rest, 'members'),
    targets: optionalNames(rest, 'targets'),
  };
  // No version of TOSCA allows this, but xOpera does, in the versions that it reads.
  if (context.dialect !== '1.3' && context.dialect !== '2.0-draft') {
    for (const operation of type.operations.filter(({ implementation }) => implementation)) {
      const message = `The operation '${operation.name.text}' of an interface type cannot have an implementation.`;
      context.report(at(operation.name, error('grammar', message, 'Implement it in a node or relationship type.')));
    }
  }
  return type;
}

function readCapability(context: Context, name: Name, body: TreeNode): CapabilityDefinition {
  return {
    name,
    type: shortOr(body, 'type'),
    properties: readRefinements(body, 'properties', 'default'),
    attributes: readRefinements(body, 'attributes', 'default'),
    validSourceTypes: optionalNames(body, 'valid_source_types'),
    occurrences: readOccurrences(context, body),
  };
}

/** An empty list restricts nothing: exporters write one where there is no restriction. */
export function optionalNames(parent: Node, key: string): readonly Name[] | undefined {
  const names = namesOf(child(parent, key));
  return names.length > 0 ? names : undefined;
}
