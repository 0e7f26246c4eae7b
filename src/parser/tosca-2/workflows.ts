import type { StepDefinition, WorkflowDefinition } from '../../syntax/template-definitions.js';
import { child, type TreeNode } from '../../syntax/tree.js';
import type { ActivityDefinition, Name, TriggerDefinition } from '../../syntax/type-definitions.js';
import { NONE, keyOf, nameAt, namesOf, reportIgnored, type Context, type Node } from '../nodes.js';
import { readActivities } from '../tosca-1/workflows.js';
import { readDefinitionsOf } from './parameters.js';
import { namedParts, predicateAt, readValue, reportKept } from './values.js';

export function workflowsIn(context: Context, service: Node): readonly WorkflowDefinition[] {
  return namedParts(context, service, 'workflows', (name, body) => {
    reportIgnored(context, keyOf(body, 'implementation'), "a workflow's 'implementation'");
    reportIgnored(context, keyOf(body, 'outputs'), "a workflow's 'outputs'");
    return {
      name,
      inputs: readDefinitionsOf(context, body, 'inputs', 'default'),
      preconditions: NONE,
      precondition: predicateAt(context, body, 'precondition', 'node'),
      steps: namedParts(context, body, 'steps', (stepName, step) => stepOf(context, stepName, step)),
    };
  });
}

function stepOf(context: Context, name: Name, body: TreeNode): StepDefinition | undefined {
  const target = nameAt(body, 'target');
  reportKept(context, body, 'operation_host');
  return (
    target && {
      name,
      target,
      targetRelationship: nameAt(body, 'target_relationship'),
      operationHost: nameAt(body, 'operation_host'),
      filter: predicateAt(context, body, 'filter', 'node'),
      activities: activitiesIn(context, body, 'activities'),
      onSuccess: namesOf(child(body, 'on_success')),
      onFailure: namesOf(child(body, 'on_failure')),
    }
  );
}

export function triggersIn(context: Context, parent: Node): readonly TriggerDefinition[] {
  return namedParts(context, parent, 'triggers', (name, body) => ({
    name,
    event: nameAt(body, 'event'),
    condition: predicateAt(context, body, 'condition', 'node'),
    activities: activitiesIn(context, body, 'action'),
  }));
}

function activitiesIn(context: Context, parent: TreeNode, key: string): readonly ActivityDefinition[] {
  return readActivities(context, parent, key).map((activity) => {
    if (activity.kind === 'delegate') reportIgnored(context, activity.inputs[0]?.key, "an input of 'delegate'");
    return {
      ...activity,
      inputs: activity.inputs.map((input) => ({ ...input, value: readValue(context, input.value) })),
    };
  });
}
