import { expect, it } from 'vitest';
import { holds } from '../../src/functions/condition.js';
import { conform } from '../../src/functions/constraints.js';
import type { ConditionV1, ParameterV1, SchemaV1 } from '../../src/storage/format/v1.js';
import { conditionFromV1, schemaFromV1 } from '../../src/storage/format/v1-expressions.js';
import { integer, map, string } from '../../src/values/value.js';

it('reads a condition of format 1', () => {
  const about = {
    kind: 'assert',
    subject: { kind: 'attribute', instance: 'web_0', name: 'release' },
    schema: { type: 'version' },
  } as const;
  const stored: ConditionV1 = {
    kind: 'and',
    clauses: [
      { ...about, constraints: [] },
      { kind: 'not', clauses: [{ ...about, constraints: [{ operator: 'less_than', operand: string('1.9') }] }] },
      { kind: 'and', clauses: [] },
    ],
  };
  const condition = conditionFromV1(stored);
  const results = [string('1.10'), string('1.8'), undefined].map((value) => holds(condition, { read: () => value }));
  expect(results).toEqual([true, false, false]);
});

it('keeps the constraints, the cycle and the order of members of a recursive data type', () => {
  const fields: ParameterV1[] = [];
  const stored: SchemaV1 = { type: 'record', name: 'Chain', fields };
  const size: SchemaV1 = {
    type: 'integer',
    constraints: [{ operator: 'greater_than', operand: integer(0) }],
    immutable: true,
  };
  fields.push({ name: 'size', schema: size, required: true }, { name: 'next', schema: stored, required: false });

  const schema = schemaFromV1(stored);
  expect(conform(map([['next', map([['size', integer(0)]])]]), schema).problems).toEqual([
    { path: ['next', 'size'], message: 'must be greater than 0, but is 0' },
  ]);
  expect(schema.fields![1]!.schema).toBe(schema);
  expect(Object.keys(schema.fields![0]!.schema)).toEqual(Object.keys(size));
});
