import type {
  EntityTemplate,
  Mapping,
  Name,
  NodeTemplate,
  SubstitutionMappings,
  TopologyTemplate,
} from '../../syntax/definitions.js';
import { child, type TreeNode } from '../../syntax/tree.js';
import { readCopyable } from '../copies.js';
import { readArtifacts, readInterfaces } from './interfaces.js';
import {
  NONE,
  entriesOf,
  keyOf,
  nameAt,
  nameOf,
  namesOf,
  readOccurrences,
  section,
  type Context,
  type Node,
} from '../nodes.js';
import { readAssignments, readParameters } from './parameters.js';
import { readNodeFilter, readRequirements } from './requirements.js';
import { readTriggers, readWorkflow } from './workflows.js';

const OLDER_DIRECTIVES = new Map([
  ['selectable', 'select'],
  ['substitutable', 'substitute'],
]);

export function readTopology(context: Context, file: TreeNode): TopologyTemplate | undefined {
  const [span, body] = [keyOf(file, 'topology_template'), child(file, 'topology_template')];
  if (!span) return undefined;
  return {
    span,
    inputs: readParameters(body, 'inputs', 'default'),
    nodes: readCopyable(context, body, 'node_templates', readNode),
    relationships: readCopyable(context, body, 'relationship_templates', readEntity),
    groups: section(body, 'groups', (name, group) => ({
      ...readEntity(context, name, group),
      members: namesOf(child(group, 'members')),
    })),
    policies: section(body, 'policies', (name, policy) => ({
      ...readEntity(context, name, policy),
      targets: namesOf(child(policy, 'targets')),
      triggers: readTriggers(context, policy),
    })),
    outputs: readParameters(body, 'outputs', 'value'),
    workflows: section(body, 'workflows', (name, workflow) => readWorkflow(context, name, workflow)),
    substitution: readSubstitution(body),
  };
}

function readEntity(context: Context, name: Name, body: TreeNode): EntityTemplate {
  return {
    name,
    type: nameAt(body, 'type'),
    metadata: readAssignments(body, 'metadata'),
    properties: readAssignments(body, 'properties'),
    attributes: readAssignments(body, 'attributes'),
    interfaces: readInterfaces(context, body, 'template'),
  };
}

function readNode(context: Context, name: Name, body: TreeNode): NodeTemplate {
  return Object.assign(readEntity(context, name, body), {
    directives: namesOf(child(body, 'directives')).map((directive) => ({
      ...directive,
      text: OLDER_DIRECTIVES.get(directive.text) ?? directive.text,
    })),
    capabilities: section(body, 'capabilities', (capability, assigned) => ({
      name: capability,
      properties: readAssignments(assigned, 'properties'),
      attributes: readAssignments(assigned, 'attributes'),
      occurrences: readOccurrences(context, assigned),
    })),
    requirements: readRequirements(context, body, 'template'),
    artifacts: readArtifacts(context, body),
    nodeFilter: readNodeFilter(child(body, 'node_filter')),
    occurrences: readOccurrences(context, body),
    instanceCount: child(body, 'instance_count'),
  });
}

function readSubstitution(topology: Node): SubstitutionMappings | undefined {
  const body = child(topology, 'substitution_mappings');
  const nodeType = nameAt(body, 'node_type');
  if (!nodeType) return undefined;
  // A lone word is a fixed value, as ETSI NFV writes it, unless an input has that name.
  const readProperty = (name: Name, mapping: TreeNode): Mapping => {
    const path = child(mapping, 'mapping') ?? mapping;
    const isPath = path.kind === 'list' || (path.kind === 'scalar' && child(child(topology, 'inputs'), path.text));
    if (isPath) return readMapping(name, mapping);
    return { name, target: NONE, value: child(mapping, 'value') ?? mapping, properties: NONE, attributes: NONE };
  };
  return {
    nodeType,
    filter: readNodeFilter(child(body, 'substitution_filter')),
    properties: section(body, 'properties', readProperty),
    attributes: section(body, 'attributes', readMapping),
    capabilities: section(body, 'capabilities', readMapping),
    requirements: section(body, 'requirements', readMapping),
    interfaces: section(body, 'interfaces', (name, operations) => ({
      name,
      operations: entriesOf(operations).flatMap(({ key, value }) => {
        const workflow = nameOf(value);
        return workflow ? [{ name: key, workflow }] : [];
      }),
    })),
  };
}

function readMapping(name: Name, body: TreeNode): Mapping {
  return {
    name,
    target: namesOf(child(body, 'mapping') ?? body),
    properties: readAssignments(body, 'properties'),
    attributes: readAssignments(body, 'attributes'),
  };
}
