// Amounts are exact, so that 0.1 and 0.2 make 0.3 and large integers keep every digit. `schema` is the type of the
// first argument. If that has units, so has the result: the canonical one.

import { add, modulo, multiply, negate, parseDecimal, toNumber, truncate, type Decimal } from '../values/decimal.js';
import { describeType } from '../values/form.js';
import { amountOf } from '../values/meaning.js';
import { canonicalUnitOf, hasUnits } from '../values/scalar-unit.js';
import { ANY, type Schema } from '../values/schema.js';
import { float, integer, isScalar, string, type Value } from '../values/value.js';
import { EvaluationError } from './arguments.js';

/** A few products of products would otherwise fill the memory. */
const MOST_DIGITS = 1_000;

type Arithmetic = (values: readonly Value[], schema: Schema) => Value;

export const sum: Arithmetic = (values, schema) =>
  resultOf(values.map((value) => operand(value, schema)).reduce(add), values, schema);

export const difference: Arithmetic = (values, schema) =>
  resultOf(add(operand(values[0], schema), negate(operand(values[1], schema))), values, schema);

export const product: Arithmetic = (values, schema) => {
  const factors = values.map((value, index) => operand(value, index === 0 ? schema : ANY));
  return resultOf(
    factors.reduce((a, b) => bounded(multiply(a, b))),
    values,
    schema,
  );
};

export const remainder: Arithmetic = (values, schema) =>
  resultOf(modulo(operand(values[0], schema), divisor(values[1])), values, schema);

export const quotient: Arithmetic = (values, schema) => {
  const result = finite(toNumber(operand(values[0], schema)) / toNumber(divisor(values[1])));
  return hasUnits(schema) ? resultOf(parseDecimal(String(result))!, values, schema) : float(result);
};

export const floor: Arithmetic = ([value]) => integer(floorOf(operand(value, ANY)));

export const ceil: Arithmetic = ([value]) => integer(-floorOf(negate(operand(value, ANY))));

/** A tie goes down. */
export const round: Arithmetic = ([value]) =>
  integer(-floorOf(add(negate(operand(value, ANY)), { digits: 5n, exponent: -1 })));

function floorOf(amount: Decimal): bigint {
  return truncate(amount) - (amount.digits < 0n && amount.exponent < 0 ? 1n : 0n);
}

function operand(value: Value | undefined, schema: Schema): Decimal {
  const amount = isScalar(value) ? amountOf(value, hasUnits(schema) ? schema : ANY) : undefined;
  if (amount) return bounded(amount);
  throw new EvaluationError(`arithmetic needs ${hasUnits(schema) ? describeType(schema) : 'a finite number'}`);
}

function divisor(value: Value | undefined): Decimal {
  const amount = operand(value, ANY);
  if (amount.digits === 0n) throw new EvaluationError('the divisor is zero');
  return amount;
}

function bounded(amount: Decimal): Decimal {
  if (String(amount.digits).length + Math.abs(amount.exponent) <= MOST_DIGITS) return amount;
  throw new EvaluationError(`a number is longer than the limit of ${MOST_DIGITS} digits`);
}

function finite(number: number): number {
  if (Number.isFinite(number)) return number;
  throw new EvaluationError('the result is too large for a float');
}

function resultOf(amount: Decimal, values: readonly Value[], schema: Schema): Value {
  if (!hasUnits(schema)) {
    return values.every(({ kind }) => kind === 'integer') ? integer(truncate(amount)) : float(finite(toNumber(amount)));
  }
  const isWhole = amount.exponent >= 0 || schema.units?.schema.type === 'integer';
  return string(`${isWhole ? truncate(amount) : toNumber(amount)} ${canonicalUnitOf(schema)}`);
}
