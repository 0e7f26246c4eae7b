import type { Expression } from '../model/expression.js';
import { evaluate, type Scope } from './evaluate.js';
import { isTrue } from './logic.js';

/** Whether a boolean expression is true, or may turn out so because it is unknown. */
export function holds(condition: Expression, scope: Scope): boolean {
  const value = evaluate(condition, scope);
  return value?.kind === 'unknown' || isTrue(value);
}
