import { hasUnits } from '../../values/scalar-unit.js';
import type { Schema, SchemaType } from '../../values/schema.js';

const TYPES: readonly SchemaType[] = [
  'string',
  'integer',
  'float',
  'boolean',
  'null',
  'timestamp',
  'version',
  'range',
  'list',
  'map',
  'scalar-unit.size',
  'scalar-unit.time',
  'scalar-unit.frequency',
  'scalar-unit.bitrate',
];

export const PRIMITIVES: ReadonlyMap<string, Schema> = new Map(TYPES.map((type) => [type, { type }]));

/** What TOSCA 2.0 has without a profile. `scalar` is only a parent. */
export const TOSCA_2_PRIMITIVES: ReadonlyMap<string, Schema> = new Map([
  ...[...PRIMITIVES].filter(([name]) => !/^(?:null$|range$|scalar-unit)/.test(name)),
  ['nil', PRIMITIVES.get('null')!],
  ['bytes', { type: 'bytes' }],
  ['scalar', { type: 'scalar' }],
]);

export const BOOLEAN = PRIMITIVES.get('boolean')!;
export const FLOAT = PRIMITIVES.get('float')!;
export const STRING = PRIMITIVES.get('string')!;
export const INTEGER = PRIMITIVES.get('integer')!;

/** Whether values of this type are strings, however they look. */
export function isTextual(schema: Schema): boolean {
  return ['string', 'version', 'timestamp', 'bytes'].includes(schema.type) || hasUnits(schema);
}

export function isCollection({ type }: Schema): boolean {
  return type === 'list' || type === 'map' || type === 'record' || type === 'range';
}
