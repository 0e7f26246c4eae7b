import type { EntityTemplate, NodeTemplate, TopologyTemplate } from '../../syntax/template-definitions.js';
import { child, type TreeNode } from '../../syntax/tree.js';
import type { Name } from '../../syntax/type-definitions.js';
import { readCopyable } from '../copies.js';
import { entriesOf, keyOf, nameAt, namesOf, reportIgnored, type Context } from '../nodes.js';
import { artifactsIn, interfacesIn } from './interfaces.js';
import { readMappings } from './mappings.js';
import { readDefinitionsOf, readFieldValues } from './parameters.js';
import { readRequirementAssignments } from './requirements.js';
import { isSoundName, namedParts, predicateAt, valueUnder } from './values.js';
import { triggersIn, workflowsIn } from './workflows.js';

export function readService(context: Context, file: TreeNode): TopologyTemplate | undefined {
  const [span, body] = [keyOf(file, 'service_template'), child(file, 'service_template')];
  if (!span) return undefined;
  const templates = <Item extends EntityTemplate>(
    key: string,
    read: (context: Context, name: Name, body: TreeNode) => Item,
  ): Item[] => readCopyable(context, body, key, read).filter(({ name }) => isSoundName(context, name, key));
  return {
    span,
    inputs: readDefinitionsOf(context, body, 'inputs', 'default'),
    nodes: templates('node_templates', nodeOf),
    relationships: templates('relationship_templates', entityOf),
    groups: namedParts(context, body, 'groups', (name, group) => ({
      ...entityOf(context, name, group),
      members: namesOf(child(group, 'members')),
    })),
    policies: namedParts(context, body, 'policies', (name, policy) => ({
      ...entityOf(context, name, policy),
      targets: namesOf(child(policy, 'targets')),
      triggers: triggersIn(context, policy),
    })),
    outputs: readDefinitionsOf(context, body, 'outputs', 'value'),
    workflows: workflowsIn(context, body),
    substitution: readMappings(context, child(body, 'substitution_mappings')),
  };
}

function entityOf(context: Context, name: Name, body: TreeNode): EntityTemplate {
  return {
    name,
    type: nameAt(body, 'type'),
    metadata: entriesOf(child(body, 'metadata')),
    ...readFieldValues(context, body),
    interfaces: interfacesIn(context, body, 'template'),
  };
}

function nodeOf(context: Context, name: Name, body: TreeNode): NodeTemplate {
  return {
    ...entityOf(context, name, body),
    directives: namesOf(child(body, 'directives')),
    capabilities: namedParts(context, body, 'capabilities', (capability, assigned) => {
      reportIgnored(context, keyOf(assigned, 'directives'), "a capability's 'directives'");
      return { name: capability, ...readFieldValues(context, assigned) };
    }),
    requirements: readRequirementAssignments(context, body),
    artifacts: artifactsIn(context, body),
    nodeFilter: predicateAt(context, body, 'node_filter', 'node'),
    instanceCount: valueUnder(context, body, 'count'),
  };
}
