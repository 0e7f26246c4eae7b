import type { ExpressionOf } from './expression.js';
import type { Entries, Value } from './value.js';

export type SchemaType =
  | 'any'
  | 'null'
  | 'string'
  | 'integer'
  | 'float'
  | 'boolean'
  | 'bytes'
  | 'timestamp'
  | 'version'
  | 'range'
  | 'scalar'
  | 'scalar-unit.size'
  | 'scalar-unit.time'
  | 'scalar-unit.frequency'
  | 'scalar-unit.bitrate'
  | 'list'
  | 'map'
  | 'record';

/**
 * What a value means, with inheritance flattened. A recursive data type makes a cycle of these objects.
 * They are stored, once per object, so they hold no source locations and are shared wherever they can be.
 */
export interface Schema {
  readonly type: SchemaType;
  /** The data type's full name, unless it is a primitive. */
  readonly name?: string;
  /** Boolean expressions over the `tested` value, which must all hold. */
  readonly constraints?: readonly ExpressionOf<Schema>[];
  readonly entry?: Schema;
  readonly key?: Schema;
  /** Of a `scalar`. */
  readonly units?: Units;
  readonly fields?: readonly RecordField[];
  readonly immutable?: true;
  readonly computed?: true;
  readonly unordered?: true;
  readonly sensitive?: true;
}

/** The units that an author has given a scalar type. */
export interface Units {
  /** Each unit with each prefix, and how many canonical units it is. */
  readonly factors: Entries<string>;
  readonly canonical: string;
  /** The type of the number before the unit. */
  readonly schema: Schema;
}

export interface RecordField {
  readonly name: string;
  readonly schema: Schema;
  readonly required: boolean;
  readonly default?: Value;
}

export const ANY: Schema = { type: 'any' };

/** The schema of one entry or field. */
export function childSchema(schema: Schema, step: string | number): Schema {
  return schema.fields?.find((field) => field.name === step)?.schema ?? schema.entry ?? ANY;
}

/** Whether a map has keys, and none is a field of its data type. What `--lenient` lets through like that gets no defaults. */
export function isOfAnotherType(keys: readonly string[], { fields = [] }: Schema): boolean {
  return keys.length > 0 && fields.length > 0 && !fields.some(({ name }) => keys.includes(name));
}
