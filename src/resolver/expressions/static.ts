import { evaluate } from '../../functions/evaluate.js';
import { EvaluationError } from '../../functions/table.js';
import { memoizeDeep } from '../../graph/memo.js';
import { readKey, readsOf, type Expression, type Read } from '../../model/expression.js';
import { UNKNOWN, type Value } from '../../values/value.js';
import { isWalkable } from './size.js';

/** Throws an `EvaluationError` only for a fault of the expression itself, not of what it reads. */
export type StaticEvaluator = (expression: Expression) => Value | undefined;

/** Evaluates expressions before anything runs. A read for which `expressionOf` has no answer is unknown. */
export function staticEvaluator(expressionOf: (read: Read) => Expression | undefined): StaticEvaluator {
  const expressions = new Map<Read, Expression | undefined>();
  const needs = (read: Read): Read[] => {
    const expression = expressionOf(read);
    expressions.set(read, expression);
    return expression ? readsOf(expression) : [];
  };
  const compute = (read: Read): Value | undefined => {
    const expression = expressions.get(read);
    expressions.delete(read);
    const value = expression ? orUnknown(run, expression) : UNKNOWN;
    return value && !isWalkable(value) ? UNKNOWN : value;
  };
  const scope = { read: memoizeDeep(readKey, needs, compute), parameter: () => UNKNOWN, ephemeral: () => UNKNOWN };
  const run: StaticEvaluator = (expression) => evaluate(expression, scope);
  return run;
}

/** For where a fault is reported elsewhere. */
export function orUnknown(evaluator: StaticEvaluator, expression: Expression): Value | undefined {
  try {
    return evaluator(expression);
  } catch (thrown) {
    if (thrown instanceof EvaluationError) return UNKNOWN;
    throw thrown;
  }
}
