import type { Schema } from '../values/schema.js';
import { UNKNOWN, hasSensitive, hasUnknown, isScalar, markSensitive, type Value } from '../values/value.js';

/** A function cannot use its arguments. The message never quotes them, as they may be secrets. */
export class EvaluationError extends Error {
  override readonly name = 'EvaluationError';
}

/** `undefined` is an unset argument. */
export type Arguments = readonly (Value | undefined)[];

export function textOf(value: Value | undefined, user: string): string {
  if (!isScalar(value))
    throw new EvaluationError(`${user} needs text or a number, not a ${value?.kind ?? 'missing value'}`);
  return value.text;
}

/** Adds what computations share: a secret makes the result one, and an unknown or unset argument makes it so too. */
export function overValues(
  compute: (values: readonly Value[], schema: Schema) => Value,
): (args: Arguments, schema: Schema) => Value | undefined {
  return (args, schema) => {
    const marked = (result: Value): Value => (args.some(hasSensitive) ? markSensitive(result) : result);
    if (args.some(hasUnknown)) return marked(UNKNOWN);
    const values = args.filter((argument): argument is Value => argument !== undefined && argument.kind !== 'null');
    return values.length < args.length ? undefined : marked(compute(values, schema));
  };
}
