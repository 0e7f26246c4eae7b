/** Converts the parts of a topology. Members keep their order, as documents are compared by their text. */
import type { Behaviour, Field, Spec } from '../../model/topology.js';
import type { Action, Activity } from '../../model/workflow.js';
import type { Schema } from '../../values/schema.js';
import { string } from '../../values/value.js';
import type { ActionV1, ActivityV1, FieldV1, RevisionV1, SchemaV1, SpecV1 } from './v1.js';
import { conditionFromV1, conditionToV1, expressionToV1, schemaFromV1, schemaToV1 } from './v1-expressions.js';

type BehaviourV1 = Pick<RevisionV1, keyof Behaviour>;

export function specFromV1(stored: SpecV1): Spec {
  const converted = {
    properties: stored.properties.map(typedFromV1),
    attributes: stored.attributes.map(typedFromV1),
    operations: stored.operations.map((operation) => ({ ...operation, inputs: operation.inputs.map(typedFromV1) })),
  };
  if (stored.kind !== 'node') return { ...stored, ...converted };
  const artifacts = stored.artifacts.map(({ deployPath, ...artifact }) =>
    deployPath === undefined ? artifact : { ...artifact, deployPath: string(deployPath) },
  );
  return { ...stored, ...converted, artifacts };
}

export function specToV1(spec: Spec): SpecV1 {
  const converted = {
    properties: spec.properties.map(fieldToV1),
    attributes: spec.attributes.map(fieldToV1),
    operations: spec.operations.map((operation) => ({ ...operation, inputs: operation.inputs.map(fieldToV1) })),
  };
  if (spec.kind !== 'node') return { ...spec, ...converted };
  const artifacts = spec.artifacts.map((artifact) => ({ ...artifact, deployPath: artifact.deployPath?.text }));
  return { ...spec, ...converted, artifacts };
}

export function behaviourFromV1({ outputs, workflows, triggers }: BehaviourV1): Behaviour {
  return {
    outputs: outputs.map(typedFromV1),
    workflows: workflows.map((workflow) => ({
      ...workflow,
      inputs: workflow.inputs.map(typedFromV1),
      preconditions: workflow.preconditions.map((each) => ({ ...each, condition: conditionFromV1(each.condition) })),
      steps: workflow.steps.map((step) => ({ ...step, actions: step.actions.map(actionFromV1) })),
    })),
    triggers: triggers.map((trigger) => ({ ...trigger, actions: trigger.actions.map(actionFromV1) })),
  };
}

export function behaviourToV1({ outputs, workflows, triggers }: Behaviour): BehaviourV1 {
  return {
    outputs: outputs.map((output) => ({ ...output, ...fieldToV1(output) })),
    workflows: workflows.map((workflow) => ({
      ...workflow,
      inputs: workflow.inputs.map((input) => ({ ...input, schema: schemaToV1(input.schema) })),
      preconditions: workflow.preconditions.map((each) => ({ ...each, condition: conditionToV1(each.condition) })),
      steps: workflow.steps.map((step) => ({ ...step, actions: step.actions.map(actionToV1) })),
    })),
    triggers: triggers.map((trigger) => ({ ...trigger, actions: trigger.actions.map(actionToV1) })),
  };
}

function typedFromV1<Item extends { schema: SchemaV1 }>(item: Item): Omit<Item, 'schema'> & { schema: Schema } {
  return { ...item, schema: schemaFromV1(item.schema) };
}

function fieldToV1(field: Field): FieldV1 {
  return { ...field, expression: expressionToV1(field.expression), schema: schemaToV1(field.schema) };
}

function actionFromV1(stored: ActionV1): Action {
  return { ...stored, condition: stored.condition && conditionFromV1(stored.condition) };
}

function actionToV1(action: Action): ActionV1 {
  const { condition, activities } = action;
  return { ...action, condition: condition && conditionToV1(condition), activities: activities.map(activityToV1) };
}

function activityToV1(activity: Activity): ActivityV1 {
  if (activity.kind !== 'call' && activity.kind !== 'inline') return activity;
  const inputs = activity.inputs.map((input) => ({ ...input, expression: expressionToV1(input.expression) }));
  return { ...activity, inputs };
}
