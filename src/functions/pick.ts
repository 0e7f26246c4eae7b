import { UNKNOWN, hasSensitive, hasUnknown, markSensitive, valueAt, type Value } from '../values/value.js';
import { textOf, type Arguments } from './arguments.js';

/** The part of a value that keys and indexes lead to. */
export function pick([whole, ...steps]: Arguments): Value | undefined {
  if (steps.includes(undefined)) return undefined;
  const part = steps.some(hasUnknown)
    ? UNKNOWN
    : valueAt(
        whole,
        steps.map((step) => textOf(step, 'A path')),
      );
  return part && (whole?.sensitive || steps.some(hasSensitive)) ? markSensitive(part) : part;
}
