import { contains, isScalar, type Scalar, type Value } from './value.js';

const TEXT = '(ephemeral)';

/** What an ephemeral input is in states and plans. Only an operation gets the real value. */
export const STAND_IN: Scalar = { kind: 'string', text: TEXT, ephemeral: true };

export const hasStandIn = (value: Value | undefined): boolean => contains(value, (part) => part.ephemeral === true);

/** Whether `value` is what `pattern` would be, for some real values in the place of its stand-ins. */
export function fillsStandIns(value: Value | undefined, pattern: Value | undefined): boolean {
  if (!isScalar(pattern) || !pattern.ephemeral || value?.ephemeral) return false;
  if (pattern.text === TEXT) return true;
  if (!isScalar(value)) return false;
  const [first = '', ...others] = pattern.text.split(TEXT);
  const last = others.pop();
  if (last === undefined || !value.text.startsWith(first)) return value.text === pattern.text;
  let rest = value.text.slice(first.length);
  for (const part of others) {
    if (!rest.includes(part)) return false;
    rest = rest.slice(rest.indexOf(part) + part.length);
  }
  return rest.endsWith(last);
}
