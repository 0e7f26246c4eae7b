import { compareValues } from './meaning.js';
import { hasUnits, parseAmount, splitAmount, unitsOf } from './scalar-unit.js';
import type { Schema } from './schema.js';
import { parseTimestamp } from './timestamp.js';
import { isScalar, type Value } from './value.js';
import { parseVersion } from './version.js';

export const isUnbounded = (value: Value | undefined): boolean => isScalar(value) && value.text === 'UNBOUNDED';

/** Whether a value has its type's form as it stands. Entries, fields and constraints are not looked at. */
export function hasForm(value: Value, schema: Schema): boolean {
  const { type } = schema;
  if (hasUnits(schema)) {
    if (value.kind !== 'string' || !parseAmount(value.text, schema)) return false;
    return schema.units?.schema.type !== 'integer' || splitAmount(value.text)?.number.kind === 'integer';
  }
  switch (type) {
    case 'any':
      return true;
    case 'bytes':
      return value.kind === 'string' && isBase64(value.text.replace(/\s/g, ''));
    case 'version':
      return value.kind === 'string' && parseVersion(value.text) !== undefined;
    case 'timestamp':
      return value.kind === 'string' && parseTimestamp(value.text) !== undefined;
    case 'range': {
      const [lower, upper] = value.kind === 'list' && value.items.length === 2 ? value.items : [];
      if (lower?.kind !== 'integer') return false;
      return isUnbounded(upper) || (upper?.kind === 'integer' && compareValues(lower, upper, schema) <= 0);
    }
    case 'record':
      return value.kind === 'map';
    default:
      return value.kind === type;
  }
}

const isBase64 = (text: string): boolean => text.length % 4 === 0 && /^[A-Za-z\d+/]*={0,2}$/.test(text);

/** A type as a message names it, after "must be". */
export function describeType(schema: Schema): string {
  const { type, name, units } = schema;
  if (hasUnits(schema))
    return `a ${units?.schema.type === 'integer' ? 'whole ' : ''}number with a unit (${unitsOf(schema).join(', ')})`;
  switch (type) {
    case 'integer':
      return 'an integer';
    case 'bytes':
      return 'text in Base64';
    case 'version':
      return 'a version such as 1.10 or 2.0.1';
    case 'timestamp':
      return 'a timestamp such as 2024-05-01T12:00:00Z';
    case 'range':
      return 'a range such as [1, 4] or [1, UNBOUNDED]';
    case 'record':
      return `a map with the fields of ${name ?? 'its data type'}`;
    case 'null':
      return 'null';
    default:
      return `a ${type}`;
  }
}
