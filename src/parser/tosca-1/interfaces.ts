import { error } from '../../diagnostics/diagnostic.js';
import type {
  ArtifactDefinition,
  Implementation,
  ImplementationFile,
  InterfaceBody,
  InterfaceDefinition,
  Name,
  OperationDefinition,
  ParameterDefinition,
} from '../../syntax/definitions.js';
import { at, child, type TreeNode } from '../../syntax/tree.js';
import {
  NONE,
  countOf,
  entriesOf,
  itemsOf,
  nameAt,
  nameOf,
  namesOf,
  section,
  shortOr,
  type Context,
  type Node,
} from '../nodes.js';
import { assignedParameter, readAssignments, readRefinements } from './parameters.js';

/** A type declares its operations' inputs; a template only gives them values. */
export type Owner = 'type' | 'template';

const INTERFACE_KEYS = ['type', 'description', 'metadata', 'inputs', 'operations', 'notifications'];
const INTERFACE_TYPE_KEYS = [...INTERFACE_KEYS, 'derived_from', 'version'];

export function readInterfaces(context: Context, parent: Node, owner: Owner): readonly InterfaceDefinition[] {
  return section(parent, 'interfaces', (name, body) => ({
    name,
    type: nameAt(body, 'type'),
    ...readBody(context, body, owner, INTERFACE_KEYS),
  }));
}

export function readInterfaceType(context: Context, body: Node): InterfaceBody {
  return readBody(context, body, 'type', INTERFACE_TYPE_KEYS);
}

function readBody(context: Context, body: Node, owner: Owner, keys: readonly string[]): InterfaceBody {
  const read = (name: Name, operation: TreeNode): OperationDefinition => readOperation(context, name, operation, owner);
  const beside = entriesOf(body).filter(({ key }) => !keys.includes(key.text));
  for (const { key } of beside.filter((entry) => child(child(body, 'operations'), entry.key.text))) {
    const message = `The operation '${key.text}' is also defined under 'operations'.`;
    context.report(at(key, error('duplicate-key', message, 'Remove one of them.')));
  }
  return {
    inputs: readInputs(body, owner),
    operations: section(body, 'operations', read).concat(beside.map(({ key, value }) => read(key, value))),
    notifications: section(body, 'notifications', read),
  };
}

function readInputs(parent: Node, owner: Owner): readonly ParameterDefinition[] {
  return owner === 'type' ? readRefinements(parent, 'inputs', 'value') : section(parent, 'inputs', assignedParameter);
}

function readOperation(context: Context, name: Name, body: TreeNode, owner: Owner): OperationDefinition {
  return {
    name,
    implementation: readImplementation(context, nameOf(body) ?? child(body, 'implementation')),
    inputs: readInputs(body, owner),
    outputs: section(body, 'outputs', (output, target) => ({
      name: output,
      target: namesOf(child(target, 'mapping') ?? child(target, 'value') ?? target),
    })),
  };
}

export function readImplementation(context: Context, body: Node, readOne = readArtifact): Implementation | undefined {
  if (!nameOf(body)?.text && body?.kind !== 'map') return undefined;
  const readFile = (node: Node): ImplementationFile | undefined => {
    const name = shortOr(node, 'file');
    const artifact = name && readOne(context, name, node);
    return artifact && { file: artifact.file, inline: node?.kind === 'map' ? artifact : undefined };
  };
  return {
    primary: readFile(nameOf(body) ?? child(body, 'primary')),
    dependencies: itemsOf(child(body, 'dependencies')).flatMap((item) => readFile(item) ?? NONE),
    timeoutSeconds: countOf(child(body, 'timeout')) || undefined,
    operationHost: nameAt(body, 'operation_host'),
  };
}

export function readArtifacts(context: Context, parent: Node): readonly ArtifactDefinition[] {
  return section(parent, 'artifacts', (name, body) => readArtifact(context, name, body));
}

export function readArtifact(context: Context, name: Name, body: Node): ArtifactDefinition | undefined {
  const file = shortOr(body, 'file');
  if (!file) return undefined;
  const [repository, checksum] = [nameAt(body, 'repository'), nameAt(body, 'checksum')];
  return {
    name,
    type: nameAt(body, 'type'),
    file: context.reference(file, { repository, checksummed: checksum !== undefined }),
    repository,
    deployPath: child(body, 'deploy_path'),
    checksum,
    checksumAlgorithm: nameAt(body, 'checksum_algorithm'),
    properties: readAssignments(body, 'properties'),
  };
}
