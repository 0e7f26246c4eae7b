import type { Call } from '../model/expression.js';
import { STAND_IN, hasStandIn } from '../values/stand-in.js';
import { isScalar, type Value } from '../values/value.js';
import { EvaluationError, type Arguments } from './arguments.js';

/**
 * A function of a stand-in gives a stand-in. It keeps what the function can make of the other arguments, so that an
 * edit to the rest of a text is still a change.
 */
export function callWithStandIns(
  name: Call['name'],
  args: Arguments,
  call: () => Value | undefined,
): Value | undefined {
  if (!args.some(hasStandIn)) return call();
  let result: Value | undefined;
  try {
    result = call();
  } catch (thrown) {
    if (!(thrown instanceof EvaluationError)) throw thrown;
  }
  // These only hand on a part of their argument, with its own marks.
  const handsOn = (name === 'pick' || name === 'sensitive') && !args.some((argument) => argument?.ephemeral);
  if (handsOn && result) return result;
  if (result?.kind === 'unknown') return result;
  return isScalar(result) ? { ...result, ephemeral: true } : STAND_IN;
}
