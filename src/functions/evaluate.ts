import type { Expression, Read } from '../model/expression.js';
import { NULL, list, map, type Value } from '../values/value.js';
import { callFunction } from './table.js';

/** Where an expression's reads are answered. `undefined` means unset. */
export interface Scope {
  read(read: Read): Value | undefined;
  parameter?(name: string): Value | undefined;
}

/**
 * An unset value is left out of a map, is null in a list, and makes a function's result unset.
 * Throws an `EvaluationError` when a function cannot use its arguments.
 */
export function evaluate(expression: Expression, scope: Scope): Value | undefined {
  switch (expression.kind) {
    case 'unset':
      return undefined;
    case 'literal':
      return expression.value;
    case 'list':
      return list(expression.items.map((item) => evaluate(item, scope) ?? NULL));
    case 'map':
      return map(
        expression.entries.flatMap(([key, child]) => {
          const value = evaluate(child, scope);
          return value ? [[key, value] as const] : [];
        }),
      );
    case 'parameter':
      return scope.parameter?.(expression.name);
    case 'property':
    case 'attribute':
      return scope.read(expression);
    case 'call':
      return callFunction(
        expression.name,
        expression.args.map((argument) => evaluate(argument, scope)),
      );
  }
}
