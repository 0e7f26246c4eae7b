/** Converts the parts of a topology. Members keep their order, as documents are compared by their text. */
import { literal } from '../../model/expression.js';
import type { Behaviour, Field, Spec } from '../../model/topology.js';
import type { Action } from '../../model/workflow.js';
import { childSchema, isOfAnotherType, type Schema } from '../../values/schema.js';
import { mapChildren, string, type Value } from '../../values/value.js';
import { conditionFromV1, schemaFromV1 } from './v1-expressions.js';
import type { ActionV1, RevisionV1, SchemaV1, SpecV1 } from './v1.js';

type BehaviourV1 = Pick<RevisionV1, keyof Behaviour>;

export function specFromV1(stored: SpecV1): Spec {
  const converted = {
    properties: stored.properties.map(fieldFromV1),
    attributes: stored.attributes.map(typedFromV1),
    operations: stored.operations.map((operation) => ({ ...operation, inputs: operation.inputs.map(fieldFromV1) })),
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

/** Format 1 filled a data type's defaults into a value that was plainly of another type. Their going must be no change. */
function fieldFromV1(stored: SpecV1['properties'][number]): Field {
  const field = typedFromV1(stored);
  const { expression, schema } = field;
  const mended = (value: Value, part: Schema): Value => {
    const own = value.kind === 'map' ? value.entries.filter(([, child]) => !child.defaulted) : [];
    if (
      value.kind === 'map' &&
      isOfAnotherType(
        own.map(([key]) => key),
        part,
      )
    )
      return { ...value, entries: own };
    return mapChildren(value, (child, step) => mended(child, childSchema(part, step)));
  };
  return expression.kind === 'literal' ? { ...field, expression: literal(mended(expression.value, schema)) } : field;
}

function typedFromV1<Item extends { schema: SchemaV1 }>(item: Item): Omit<Item, 'schema'> & { schema: Schema } {
  return { ...item, schema: schemaFromV1(item.schema) };
}

function actionFromV1(stored: ActionV1): Action {
  return { ...stored, condition: stored.condition && conditionFromV1(stored.condition) };
}
