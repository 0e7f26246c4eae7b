import type { Expression } from '../model/expression.js';
import { EvaluationError } from './arguments.js';
import { evaluate, type Scope } from './evaluate.js';
import { isTrue } from './logic.js';

/** Whether a boolean expression is true, or may turn out so because it is unknown. */
export function holds(condition: Expression, scope: Scope): boolean {
  const value = evaluate(condition, scope);
  return value?.kind === 'unknown' || isTrue(value);
}

/** A condition that cannot be evaluated is not met, and `fault` says why. */
export function testCondition(condition: Expression, scope: Scope): { isMet: boolean; fault: string | undefined } {
  try {
    return { isMet: holds(condition, scope), fault: undefined };
  } catch (thrown) {
    if (thrown instanceof EvaluationError) return { isMet: false, fault: thrown.message };
    throw thrown;
  }
}
