import type {
  ActivityDefinition,
  ConditionClause,
  Name,
  StepDefinition,
  TriggerDefinition,
  WorkflowDefinition,
} from '../../syntax/definitions.js';
import { child, type MapEntry, type TreeNode } from '../../syntax/tree.js';
import {
  entriesOf,
  hasAnyKey,
  itemsOf,
  keyOf,
  nameAt,
  namesOf,
  reportIgnored,
  section,
  shortOr,
  type Context,
  type Node,
} from '../nodes.js';
import { readAssignments, readFilterClauses, readRefinements } from './parameters.js';

const SAMPLING_KEYS = ['period', 'evaluations', 'method'];
const ACTIVITY_KINDS = ['call_operation', 'set_state', 'delegate', 'inline'] as const;

export function readWorkflow(context: Context, name: Name, body: TreeNode): WorkflowDefinition {
  reportIgnored(context, keyOf(body, 'implementation'), "a workflow's 'implementation'");
  reportIgnored(context, keyOf(body, 'outputs'), "a workflow's 'outputs'");
  return {
    name,
    inputs: readRefinements(body, 'inputs', 'default'),
    preconditions: itemsOf(child(body, 'preconditions')).flatMap((precondition) => {
      const target = readTarget(precondition);
      return target ? [{ ...target, condition: readCondition(child(precondition, 'condition')) }] : [];
    }),
    steps: section(body, 'steps', (stepName, step) => readStep(context, stepName, step)),
  };
}

function readTarget(body: TreeNode): Pick<StepDefinition, 'target' | 'targetRelationship'> | undefined {
  const target = nameAt(body, 'target');
  return target && { target, targetRelationship: nameAt(body, 'target_relationship') };
}

function readStep(context: Context, name: Name, body: TreeNode): StepDefinition | undefined {
  const target = readTarget(body);
  return (
    target && {
      name,
      ...target,
      operationHost: nameAt(body, 'operation_host'),
      filter: readCondition(child(body, 'filter')),
      activities: readActivities(context, body, 'activities'),
      onSuccess: namesOf(child(body, 'on_success')),
      onFailure: namesOf(child(body, 'on_failure')),
    }
  );
}

export function readTriggers(context: Context, parent: Node): readonly TriggerDefinition[] {
  return section(parent, 'triggers', (name, body) => {
    const condition = child(body, 'condition');
    const isOverTime = hasAnyKey(condition, ['constraint', ...SAMPLING_KEYS]);
    for (const key of ['schedule', ...SAMPLING_KEYS]) {
      reportIgnored(
        context,
        keyOf(body, key) ?? (isOverTime ? keyOf(condition, key) : undefined),
        `a trigger's '${key}'`,
      );
    }
    if (isOverTime) reportIgnored(context, nameAt(condition, 'constraint'), 'a condition written as text');
    const filter = child(body, 'target_filter');
    return {
      name,
      event: shortOr(child(body, 'event'), 'type'),
      targetFilter: filter && {
        node: nameAt(filter, 'node'),
        requirement: nameAt(filter, 'requirement'),
        capability: nameAt(filter, 'capability'),
      },
      condition: readCondition(isOverTime ? child(condition, 'constraint') : condition),
      activities: readActivities(context, body, 'action'),
    };
  });
}

export function readActivities(context: Context, parent: TreeNode, key: string): readonly ActivityDefinition[] {
  return section(parent, key, (verb, body) => {
    const kind = ACTIVITY_KINDS.find((known) => known === verb.text);
    // Before TOSCA 1.3, an action was a map of free-form operations.
    if (!kind) return void reportIgnored(context, verb, `the action '${verb.text}'`);
    const name = shortOr(body, kind === 'call_operation' ? 'operation' : 'workflow');
    return name && { kind, name, inputs: readAssignments(body, 'inputs') };
  });
}

function readCondition(body: Node): ConditionClause | undefined {
  const clauses = readClauses(body);
  return clauses.length > 1 ? { kind: 'and', clauses } : clauses[0];
}

/** In a list, each item is one clause, however many attributes it asserts. */
function readClauses(body: Node): ConditionClause[] {
  return body?.kind === 'list'
    ? body.items.flatMap((item) => readCondition(item) ?? [])
    : entriesOf(body).map(readClause);
}

function readClause({ key, value }: MapEntry): ConditionClause {
  const kind = key.text === 'assert' ? 'and' : key.text;
  if (kind === 'and' || kind === 'or' || kind === 'not') return { kind, clauses: readClauses(value) };
  return { kind: 'assert', attribute: key, constraints: readFilterClauses(value) };
}
