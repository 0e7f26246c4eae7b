import { FUNCTIONS, isTosca1Function } from '../../functions/table.js';
import {
  callOf,
  coreValue,
  isTosca2,
  valueOf,
  yaml11Value,
  type MapNode,
  type ScalarNode,
  type TreeNode,
} from '../../syntax/tree.js';
import { childSchema, type Schema } from '../../values/schema.js';
import { list, map, string, type Value } from '../../values/value.js';
import { isTextual } from '../types/primitives.js';

/** Whether a node is a function call. `{ token: abc }` is data wherever a map could stand. */
export function isCall(node: TreeNode, schema: Schema): boolean {
  return isTosca2(node) ? callOf(node) !== undefined : readsAsTosca1Call(node, schema);
}

/** A map in a TOSCA 2.0 file that was surely meant as a call. `{ concat: … }` is data wherever a map could stand. */
export function isTosca1Habit(node: MapNode, schema: Schema): boolean {
  const mayBeData = ['any', 'map', 'record'].includes(schema.type) && !node.entries[0]?.key.text.startsWith('get_');
  return !mayBeData && readsAsTosca1Call(node, schema);
}

export function readsAsTosca1Call(node: TreeNode, schema: Schema): boolean {
  if (node.kind !== 'map' || node.entries.length !== 1) return false;
  const { key, value } = node.entries[0]!;
  if (!isTosca1Function(key.text)) return false;
  if (FUNCTIONS[key.text].kind === 'lookup') return true;
  if (schema.fields?.some((field) => field.name === key.text)) return false;
  return value.kind === 'list' || !['any', 'map', 'record'].includes(schema.type);
}

/** A scalar as its declared type reads it. An inputs file follows YAML 1.1 where the type does not decide. */
export function readScalar(node: ScalarNode, schema: Schema, fromInputsFile = false): Value {
  if (node.core !== 'null' && isTextual(schema)) return string(node.text);
  const readers = fromInputsFile || schema.type === 'boolean' ? [yaml11Value, coreValue] : [coreValue];
  const readings = readers.map((read) => read(node));
  const exact = readings.find(({ kind }) => kind === schema.type);
  const whole = schema.type === 'float' ? readings.find(({ kind }) => kind === 'integer') : undefined;
  return exact ?? (whole?.kind === 'integer' ? { kind: 'float', text: `${whole.text}.0` } : readings[0]!);
}

/** A tree as plain data of a type: no function is called and nothing is checked. */
export function readData(node: TreeNode, schema: Schema): Value {
  if (schema.type === 'any') return valueOf(node);
  if (node.kind === 'scalar') return readScalar(node, schema);
  if (node.kind === 'list') return list(node.items.map((item, index) => readData(item, childSchema(schema, index))));
  return map(node.entries.map(({ key, value }) => [key.text, readData(value, childSchema(schema, key.text))]));
}
