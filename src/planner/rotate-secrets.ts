import type { Expression } from '../model/expression.js';
import type { Field, Spec } from '../model/topology.js';
import { isBegun, type InstanceRecord } from '../records/record.js';
import { PART_LENGTH } from '../secrets/spellings.js';
import { entry, mapChildren, valueAt, type Entries, type Value } from '../values/value.js';
import type { Acceptance } from './accept.js';

/** One text of a sensitive input, as it was and as it is. */
interface Rotation {
  readonly input: string;
  readonly before: string;
  readonly after: string;
}

/** The texts of `earlier` inputs that have given way to secrets. One that some input still holds cannot be told apart. */
export function findRotations(earlier: readonly Entries[], inputs: Entries): Rotation[] {
  const present = inputs.flatMap(([input, value]) => textsIn(value, []).map((text) => ({ input, ...text })));
  return present.flatMap(({ input, path, text: after, isSecret }) =>
    earlier.flatMap((old) => {
      const value = valueAt(entry(old, input), path);
      const isRotated = isSecret && value?.kind === 'string' && !present.some(({ text }) => text === value.text);
      return isRotated ? { input, before: value.text, after } : [];
    }),
  );
}

function textsIn(
  value: Value,
  path: readonly (string | number)[],
): { path: typeof path; text: string; isSecret: boolean }[] {
  if (value.kind === 'string') return [{ path, text: value.text, isSecret: value.sensitive === true }];
  const steps =
    value.kind === 'map' ? value.entries.map(([key]) => key) : value.kind === 'list' ? [...value.items.keys()] : [];
  return steps.flatMap((step) => textsIn(valueAt(value, [step])!, [...path, step]));
}

/** Gives a record the new secrets and nothing else. It needs no template, so it serves a record that none declares. */
export function rotateSecrets(record: InstanceRecord, rotations: readonly Rotation[]): Acceptance[] {
  const accepted = new Set<string>();
  const rotate = (value: Value, isSecret = false): Value => {
    const secret = isSecret || value.sensitive === true;
    if (value.kind !== 'string') return mapChildren(value, (child) => rotate(child, secret));
    const found = rotations.find(({ before }) =>
      before.length < PART_LENGTH ? value.text === before : value.text.includes(before),
    );
    if (!secret || !found || value.text.includes(found.after)) return value;
    accepted.add(`the new ${found.input}`);
    return { ...value, text: value.text.split(found.before).join(found.after) };
  };
  const inExpression = (expression: Expression): Expression => {
    if (expression.kind === 'literal') return { ...expression, value: rotate(expression.value) };
    if (expression.kind === 'list') return { ...expression, items: expression.items.map(inExpression) };
    if (expression.kind === 'call') return { ...expression, args: expression.args.map(inExpression) };
    if (expression.kind !== 'map') return expression;
    return { ...expression, entries: expression.entries.map(([key, child]) => [key, inExpression(child)]) };
  };
  const inField = (field: Field): Field => ({ ...field, expression: inExpression(field.expression) });
  const { properties, attributes, operations } = record.spec;
  const spec: Spec = {
    ...record.spec,
    properties: properties.map(inField),
    attributes: attributes.map(inField),
    operations: operations.map((operation) => ({ ...operation, inputs: operation.inputs.map(inField) })),
  };
  const reads = record.reads.map((taken) => ({
    ...taken,
    value: taken.value && rotate(taken.value),
    applied: taken.applied && rotate(taken.applied),
  }));
  return isBegun(record) && accepted.size > 0 ? [{ record: { ...record, spec, reads }, accepted: [...accepted] }] : [];
}
