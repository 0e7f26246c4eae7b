/** Converts the parts of a topology. Members keep their order, as documents are compared by their text. */
import type { Behaviour, Spec } from '../../model/topology.js';
import type { Action } from '../../model/workflow.js';
import type { Schema } from '../../values/schema.js';
import { string } from '../../values/value.js';
import { conditionFromV1, schemaFromV1 } from './v1-expressions.js';
import type { ActionV1, RevisionV1, SchemaV1, SpecV1 } from './v1.js';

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
  // Format 1 could ignore only properties, and named them without their section.
  const ignoreChanges = stored.steering.ignoreChanges?.map((path) => ['properties', ...path]);
  const steering = ignoreChanges ? { ...stored.steering, ignoreChanges } : stored.steering;
  return { ...stored, ...converted, artifacts, steering };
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

function typedFromV1<Item extends { schema: SchemaV1 }>(item: Item): Omit<Item, 'schema'> & { schema: Schema } {
  return { ...item, schema: schemaFromV1(item.schema) };
}

function actionFromV1(stored: ActionV1): Action {
  return { ...stored, condition: stored.condition && conditionFromV1(stored.condition) };
}
