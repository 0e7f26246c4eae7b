import { UNKNOWN, boolean, markSensitive, type Value } from '../values/value.js';
import type { Arguments } from './arguments.js';

/** Each is evaluated only when it is reached. One that is unset counts as false. */
export type Conditions = Iterable<Value | undefined>;

export const and = (conditions: Conditions): Value => decide(conditions, false, false);
export const or = (conditions: Conditions): Value => decide(conditions, true, true);
export const none = (conditions: Conditions): Value => decide(conditions, true, false);

export const xor = ([a, b]: Arguments): Value => boolean(isTrue(a) !== isTrue(b));

export function hasValue([value]: Arguments): Value {
  return value?.kind === 'unknown' ? UNKNOWN : boolean(value !== undefined && value.kind !== 'null');
}

export function isTrue(value: Value | undefined): boolean {
  return value?.kind === 'boolean' && value.text === 'true';
}

/** Gives `result` at the first condition that is `decisive`. If there is none, an unknown one may still be it. */
function decide(conditions: Conditions, decisive: boolean, result: boolean): Value {
  let isOpen = false;
  let isSecret = false;
  const marked = (value: Value): Value => (isSecret ? markSensitive(value) : value);
  for (const condition of conditions) {
    isSecret ||= condition?.sensitive === true;
    if (condition?.kind === 'unknown') isOpen = true;
    else if (isTrue(condition) === decisive) return marked(boolean(result));
  }
  return marked(isOpen ? UNKNOWN : boolean(!result));
}
