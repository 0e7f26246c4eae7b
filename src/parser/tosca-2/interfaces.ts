import { child, type TreeNode } from '../../syntax/tree.js';
import type {
  ArtifactDefinition,
  Implementation,
  InterfaceBody,
  InterfaceDefinition,
  Name,
  OperationDefinition,
  ParameterDefinition,
} from '../../syntax/type-definitions.js';
import { entriesOf, nameAt, nameOf, namesOf, type Context, type Node } from '../nodes.js';
import { readArtifact, readImplementation, type Owner } from '../tosca-1/interfaces.js';
import { assignedParameter } from '../tosca-1/parameters.js';
import { readDefinitionsOf } from './parameters.js';
import { assignmentsIn, namedParts, reportKept, valueUnder } from './values.js';

const INTERFACE_KEYS = [
  'type',
  'description',
  'metadata',
  'inputs',
  'operations',
  'notifications',
  'derived_from',
  'version',
];

export function interfacesIn(context: Context, parent: Node, owner: Owner): readonly InterfaceDefinition[] {
  return namedParts(context, parent, 'interfaces', (name, body) => ({
    name,
    type: nameAt(body, 'type'),
    ...readInterfaceBody(context, body, owner),
  }));
}

export function readInterfaceBody(context: Context, body: Node, owner: Owner): InterfaceBody {
  const inputsOf = (parent: Node): readonly ParameterDefinition[] =>
    owner === 'type'
      ? readDefinitionsOf(context, parent, 'inputs', 'value')
      : assignmentsIn(context, parent, 'inputs').map(({ key, value }) => assignedParameter(key, value));
  const read = (name: Name, operation: TreeNode): OperationDefinition => ({
    name,
    implementation: implementationOf(context, nameOf(operation) ?? child(operation, 'implementation')),
    inputs: inputsOf(operation),
    outputs: namedParts(context, operation, 'outputs', (output, target) => ({
      name: output,
      target: namesOf(child(target, 'mapping') ?? target),
    })),
  });
  // Applying a `copy` leaves the operations beside the interface's keynames.
  const copied = entriesOf(body).filter(({ key }) => !INTERFACE_KEYS.includes(key.text));
  return {
    inputs: inputsOf(body),
    operations: [...namedParts(context, body, 'operations', read), ...copied.map(({ key, value }) => read(key, value))],
    notifications: namedParts(context, body, 'notifications', read),
  };
}

function implementationOf(context: Context, body: Node): Implementation | undefined {
  reportKept(context, body, 'operation_host');
  return readImplementation(context, body, artifactOf);
}

export function artifactsIn(context: Context, parent: Node): readonly ArtifactDefinition[] {
  return namedParts(context, parent, 'artifacts', (name, body) => artifactOf(context, name, body));
}

function artifactOf(context: Context, name: Name, body: Node): ArtifactDefinition | undefined {
  const artifact = readArtifact(context, name, body);
  reportKept(context, body, 'deploy_path');
  return (
    artifact && {
      ...artifact,
      deployPath: valueUnder(context, body, 'deploy_path'),
      properties: assignmentsIn(context, body, 'properties'),
    }
  );
}
