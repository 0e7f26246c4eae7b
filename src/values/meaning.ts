import { compareDecimals, parseDecimal, type Decimal } from './decimal.js';
import { hasUnits, parseAmount } from './scalar-unit.js';
import { childSchema, type Schema } from './schema.js';
import { fillsStandIns } from './stand-in.js';
import { parseTimestamp } from './timestamp.js';
import { hasUnknown, isScalar, type Scalar, type Value } from './value.js';
import { compareVersions, parseVersion } from './version.js';

const NOTHING = '';

/**
 * Equality by meaning: spelling, key order, marks and the order of an `unordered` list do not count, and
 * absent, null and an empty list or map are alike. An unknown value equals nothing, and a stand-in all that it could be.
 */
export function sameValue(a: Value | undefined, b: Value | undefined, schema: Schema): boolean {
  if (hasUnknown(a) || hasUnknown(b)) return false;
  return a === b || meaningOf(a, schema) === meaningOf(b, schema) || fillsStandIns(a, b) || fillsStandIns(b, a);
}

/** A text that two known values share exactly when they mean the same. */
export function meaningOf(value: Value | undefined, schema: Schema): string {
  if (isScalar(value)) return scalarMeaning(value, schema);
  if (value?.kind === 'list' && value.items.length > 0) {
    const items = value.items.map((item, index) => `${meaningOf(item, childSchema(schema, index))};`);
    return `[${(schema.unordered ? [...new Set(items)].sort() : items).join('')}]`;
  }
  if (value?.kind !== 'map') return NOTHING;
  const entries = value.entries.flatMap(([key, child]) => {
    const meaning = meaningOf(child, childSchema(schema, key));
    return meaning === NOTHING ? [] : [`${JSON.stringify(key)}:${meaning}`];
  });
  return entries.length === 0 ? NOTHING : `{${entries.sort().join(',')}}`;
}

/** Negative, zero or positive as `a` is less than, equal to or greater than `b`. `NaN` if they have no order. */
export function compareValues(a: Value, b: Value, schema: Schema): number {
  if (!isScalar(a) || !isScalar(b)) return NaN;
  if (schema.type === 'version') {
    const [left, right] = [parseVersion(a.text), parseVersion(b.text)];
    return left && right ? compareVersions(left, right) : NaN;
  }
  const [left, right] = [amountOf(a, schema), amountOf(b, schema)];
  if (left && right) return compareDecimals(left, right);
  if (a.text === b.text) return 0;
  if (isNumber(a) && isNumber(b)) return Math.sign(Number(a.text) - Number(b.text));
  const textual = schema.type === 'string' || schema.type === 'any';
  if (!textual || a.kind !== 'string' || b.kind !== 'string') return NaN;
  return a.text < b.text ? -1 : 1;
}

function scalarMeaning(value: Scalar, schema: Schema): string {
  const version = schema.type === 'version' && parseVersion(value.text);
  if (version) return `v${version.numbers.join('.')}.${version.qualifier}-${version.build}`;
  if (schema.type === 'string') return `string${JSON.stringify(value.text)}`;
  const amount = amountOf(value, schema);
  if (!amount) return value.kind + JSON.stringify(value.text);
  // With no declared type, a playbook can tell 1 from 1.0.
  return `${schema.type === 'any' ? value.kind : ''}${amount.digits}e${amount.exponent}`;
}

/** Beside a scalar, a bare number counts in the canonical unit. */
export function amountOf(value: Scalar, schema: Schema): Decimal | undefined {
  if (hasUnits(schema) && !isNumber(value)) return parseAmount(value.text, schema);
  if (schema.type === 'timestamp') return parseTimestamp(value.text);
  return isNumber(value) ? parseDecimal(value.text) : undefined;
}

function isNumber(value: Scalar): boolean {
  return value.kind === 'integer' || value.kind === 'float';
}
