import { isScalar, type Value } from '../values/value.js';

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
