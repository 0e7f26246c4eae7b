import type { Ephemeral, Expression, Read } from '../model/expression.js';
import type { Schema } from '../values/schema.js';
import { STAND_IN } from '../values/stand-in.js';
import { NULL, list, type Value } from '../values/value.js';
import type { Conditions } from './logic.js';
import { FUNCTIONS, callFunction } from './table.js';

/** Where an expression's reads are answered. `undefined` means unset. */
export interface Scope {
  read(read: Read): Value | undefined;
  parameter?(name: string): Value | undefined;
  /** Without it, an ephemeral input is a stand-in. */
  ephemeral?(input: Ephemeral): Value | undefined;
  /** What a constraint or a filter's clause is applied to. */
  readonly tested?: { readonly value: Value; readonly schema: Schema };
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
      return {
        ...expression,
        entries: expression.entries.flatMap(([key, child]) => {
          const value = evaluate(child, scope);
          return value ? [[key, value] as const] : [];
        }),
      };
    case 'parameter':
      return scope.parameter?.(expression.name);
    case 'ephemeral':
      return scope.ephemeral ? scope.ephemeral(expression) : STAND_IN;
    case 'property':
    case 'attribute':
      return scope.read(expression);
    case 'tested':
      return scope.tested?.value;
    case 'call': {
      const { name, args, schema = scope.tested?.schema } = expression;
      const definition = FUNCTIONS[name];
      if (definition.kind === 'connective') return definition.evaluate(oneByOne(args, scope));
      return callFunction(
        name,
        args.map((argument) => evaluate(argument, scope)),
        schema,
      );
    }
  }
}

function* oneByOne(conditions: readonly Expression[], scope: Scope): Conditions {
  for (const condition of conditions) yield evaluate(condition, scope);
}
