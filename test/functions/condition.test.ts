import { expect, it } from 'vitest';
import { holds } from '../../src/functions/condition.js';
import { violation } from '../../src/functions/constraints.js';
import { evaluate, type Scope } from '../../src/functions/evaluate.js';
import { assertion, combined, constraint } from '../../src/model/clauses.js';
import { UNSET, literal, type Expression } from '../../src/model/expression.js';
import { NULL, UNKNOWN, boolean, string } from '../../src/values/value.js';

const NO_READS: Scope = {
  read: ({ name }) => {
    throw new Error(`${name} was read`);
  },
};
const SIZE = { type: 'scalar-unit.size' } as const;
const [YES, NO, OPEN] = [literal(boolean(true)), literal(boolean(false)), literal(UNKNOWN)];
const READ: Expression = { kind: 'attribute', instance: 'web_0', name: 'port' };
const isLarge = (subject: Expression) =>
  assertion(subject, SIZE, [{ operator: 'greater_than', operand: string('2 MB') }]);

it.each<[string, Expression, boolean]>([
  ['a size above its bound', isLarge(literal(string('1 GB'))), true],
  ['a size below its bound', isLarge(literal(string('3 kB'))), false],
  ['an unset value', assertion(UNSET, SIZE, []), false],
  ['null', assertion(literal(NULL), SIZE, []), false],
  ['the negation of a test of an unset value', combined('not', [isLarge(UNSET)]), true],
  ['an empty and', combined('and', []), true],
  ['an empty or', combined('or', []), false],
  ['not, with one of two true', combined('not', [NO, YES]), false],
  ['or, which reads no further than it must', combined('or', [YES, READ]), true],
  ['and, which reads no further than it must', combined('and', [NO, READ]), false],
])('judges %s', (_, condition, expected) => {
  expect(holds(condition, NO_READS)).toBe(expected);
});

it('is unknown only while no known part decides it', () => {
  expect(evaluate(combined('and', [OPEN, YES]), NO_READS)).toEqual(UNKNOWN);
  expect(evaluate(combined('and', [OPEN, NO]), NO_READS)).toEqual(boolean(false));
  expect(evaluate(combined('not', [isLarge(OPEN)]), NO_READS)).toEqual(UNKNOWN);
});

it('takes any boolean expression as a constraint, and compares by the type of the tested value', () => {
  const outside = combined('or', [
    constraint({ operator: 'less_than', operand: string('1 kB') }),
    constraint({ operator: 'greater_than', operand: string('2 MB') }),
  ]);
  expect(violation(string('1 GB'), SIZE, outside)).toBeUndefined();
  expect(violation(string('3 kB'), SIZE, outside)).toBe(
    "must pass { $or: [{ $less_than: [$value, '1 kB'] }, { $greater_than: [$value, '2 MB'] }] }, but is '3 kB'",
  );
});
