// The tests of TOSCA 1.x as boolean expressions. `{ greater_than: 3 }` is `greater_than(tested, 3)`.
// As an assertion about `port` it is `and(has_value(port), greater_than(port, 3))`.
import type { ComparisonName } from '../values/expression.js';
import type { Schema } from '../values/schema.js';
import type { Value } from '../values/value.js';
import { literal, type Call, type Expression } from './expression.js';

/** A comparison with a constant. */
export interface Clause {
  readonly operator: ComparisonName;
  readonly operand: Value;
}

const TESTED: Expression = { kind: 'tested' };

export function constraint({ operator, operand }: Clause): Expression {
  return { kind: 'call', name: operator, args: [TESTED, literal(operand)] };
}

/** An assertion about an unset or null value does not hold. */
export function assertion(subject: Expression, schema: Schema, clauses: readonly Clause[]): Expression {
  const test = (name: Call['name'], ...operands: Expression[]): Expression => ({
    kind: 'call',
    name,
    args: [subject, ...operands],
    schema,
  });
  return combined('and', [
    test('has_value'),
    ...clauses.map(({ operator, operand }) => test(operator, literal(operand))),
  ]);
}

/** `not` holds when none of its conditions does. */
export function combined(name: 'and' | 'or' | 'not', conditions: readonly Expression[]): Expression {
  return { kind: 'call', name, args: conditions };
}
