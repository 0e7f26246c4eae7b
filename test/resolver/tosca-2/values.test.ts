import { describe, expect, test } from 'vitest';
import { errorsOf, output, property, topologyOf, warningsOf } from '../support.js';
import { BARE, SIMPLE, service } from './support.js';

const SIZE =
  'data_types: { Size: { derived_from: scalar, data_type: integer, units: { B: 1 }, prefixes: { "": 1, k: 1000, Ki: 1024 } } }\n';
const box = (definition: string, value: string, types = SIZE) =>
  `${BARE}${types}node_types: { Box: { properties: { limit: { type: integer, default: 5 }, it: { ${definition} } } } }${service(`box: { type: Box, properties: { it: ${value} } }`, 'inputs: { word: { type: string, default: hi } }')}`;
const valueOf = async (definition: string, value: string) =>
  property(await topologyOf(box(definition, value)), 'box_0', 'it');

describe('values', () => {
  test.each([
    ['string', '1.0', 'written as a float. Put it in quotes.'],
    ['integer', '"80"', 'written as text'],
    ['boolean', 'True', 'in lower case'],
    ['string', 'null', 'written as null'],
    ['timestamp', '"2001-12-14 21:59:43"', 'RFC 3339'],
    ['bytes', 'abc', 'Base64'],
    ['integer', '{ $get_input: word }', 'This gives a string, where an integer is wanted'],
    ['Size', '2 KB', 'a whole number with a unit (B, kB, KiB)'],
    ['string', '{ get_input: word }', "write '$get_input'"],
    ['string', '{ concat: [a, b] }', "write '$concat'"],
    ['string', '$HOME', "write '$$' for a plain '$'"],
    ['string', '{ $get_property: [HOST, limit] }', 'RELATIONSHIP, host, TARGET'],
    ['scalar-unit.size', '1 GB', "Import 'profile: org.oasis-open.simple:2.0'"],
    ['integer', '{ $sum: [1, a] }', '$sum needs a number or a scalar here, not a string'],
    ['boolean', '{ $equal: [1, a] }', '$equal needs an integer here, not a string'],
    ['integer', '{ $quotient: [1, 0] }', 'the divisor is zero'],
    ['integer', '$relationship_index', 'no meaning outside a relationship'],
    ['string', '$value', 'no meaning outside a validation clause'],
  ])('a %s cannot be %s', async (type, value, message) => {
    expect(await errorsOf(box(`type: ${type}`, value))).toContain(message);
  });

  test.each([
    ['float', '2', '2.0'],
    ['nil', 'null', 'null'],
    ['string', '$$HOME', '"$HOME"'],
    ['Size', '2 KiB', '"2 KiB"'],
    ['Size', '{ $sum: [2 KiB, 1 kB] }', '"3048 B"'],
    ['Size', '{ $product: [2 kB, { $get_property: [SELF, limit] }] }', '"10000 B"'],
    ['string', '{ $concat: [v, 1.10] }', '"v1.10"'],
    ['string', '{ $token: ["a::b", "::", 1] }', '""'],
    [
      'map, entry_schema: integer',
      '{ { $get_input: word }: 1, { $get_property: [SELF, limit] }: 2 }',
      '{"hi":1,"5":2}',
    ],
  ])('a %s written %s is %s', async (type, value, expected) => {
    expect((await valueOf(`type: ${type}`, value))!.replace(/(?<=[:,]) /g, '')).toBe(expected);
  });

  test('--lenient converts, with a warning', async () => {
    expect(await warningsOf(box('type: integer', '"80"'), { lenient: true })).toContain('written as text');
  });

  test('a key may not read an attribute, or its own map', async () => {
    const map = 'type: map, entry_schema: integer';
    expect(await errorsOf(box(map, '{ { $get_attribute: [SELF, limit] }: 1 }'))).toContain('but no attribute');
    expect(await errorsOf(box(map, '{ { $get_property: [SELF, it, a] }: 1 }'))).toContain('cycle');
  });

  test('a call over an attribute is kept for run time', async () => {
    const template = `${SIMPLE}${service('a: { type: Root }', 'outputs: { it: { value: { $length: [{ $get_attribute: [a, state] }] } } }')}`;
    expect(output(await topologyOf(template), 'it')).toBe(String('<a_0.state>'.length));
  });
});

describe('validation', () => {
  test('compares scalars by amount, and names the innermost false call', async () => {
    const definition =
      'type: Size, validation: { $and: [{ $greater_than: [$value, 0] }, { $less_than: [$value, 1 KiB] }] }';
    expect(await valueOf(definition, '1 kB')).toBe('"1 kB"');
    expect(await errorsOf(box(definition, '2 kB'))).toContain(
      "must pass { $less_than: [$value, '1 KiB'] }, but is '2 kB'",
    );
  });

  test('may read SELF, also in the entries of a list', async () => {
    const definition =
      'type: list, entry_schema: { type: integer, validation: { $less_than: [$value, { $get_property: [SELF, limit] }] } }';
    expect(await errorsOf(box(definition, '[4, 5]'))).toContain('at [1], must be less than 5, but is 5');
  });

  test('of an input may read another input', async () => {
    const inputs =
      'inputs: { low: { type: integer }, high: { type: integer, validation: { $greater_than: [$value, { $get_input: low }] } } }';
    expect(await errorsOf(SIMPLE + service('a: { type: Root }', inputs), { inputs: '{ low: 3, high: 2 }' })).toContain(
      'greater than 3',
    );
  });

  test('never shows a secret', async () => {
    const definition = 'type: string, metadata: { sensitive: true }, validation: { $has_prefix: [$value, sk-] }';
    expect(await errorsOf(box(definition, 'hunter2'))).not.toContain('hunter2');
  });

  test('must be a boolean expression', async () => {
    expect(await errorsOf(box('type: integer, validation: { greater_than: 1 }', '2'))).toContain(
      "write '$greater_than'",
    );
  });
});

describe('custom functions', () => {
  const declared = 'functions: { odd: { signatures: [{ arguments: [integer], result: boolean }] } }\n';

  test('are unknown to validate, and refused by a plan', async () => {
    const template = box('type: boolean', '{ $odd: [3] }', declared);
    expect(await warningsOf(template, { purpose: 'validate' })).toBe('');
    expect(await errorsOf(template)).toContain('The plan needs the result of $odd');
    expect(await errorsOf(box('type: boolean', '{ $odd: [a] }', declared))).toContain('It takes [integer]');
  });

  test('make a clause be skipped, with one warning', async () => {
    const warnings = await warningsOf(box('type: integer, validation: { $odd: [$value] }', '2', declared));
    expect(warnings.match(/is never run/g)).toHaveLength(1);
  });

  test('of the community profile are our own code', async () => {
    const profile = `${BARE}profile: community.tosca.core:0.1\nfunctions: { in_range: { signatures: [{ arguments: [integer] }] } }`;
    const template = box(
      'type: integer, validation: { $core:in_range: [$value, [1, 9]] }',
      '10',
      'imports: [{ profile: "community.tosca.core:0.1", namespace: core }]\n',
    );
    expect(await errorsOf(template, { files: { 'profiles/core.yaml': profile } })).toContain('must be in the range');
  });
});

describe('what would else pass in silence', () => {
  const nodes = (templates: string) =>
    `${BARE}node_types:
  Box:
    properties: { it: { type: integer, default: 1, validation: { $less_than: [$value, { $get_input: most }] } } }
    attributes: { told: { type: integer } }
    interfaces: { Ops: { type: Ops } }
interface_types: { Ops: { operations: { go: {} } } }${service(templates, 'inputs: { most: { type: integer, default: 9 } }')}`;
  const reading = (call: string) => nodes(`a: { type: Box, count: 2 }, b: { type: Box, properties: { it: ${call} } }`);
  const withInterface = (body: string) => nodes(`a: { type: Box, interfaces: { Ops: ${body} } }`);

  test.each([
    [reading('{ $get_attribute: [a, told] }'), 'is not held to a validation clause'],
    [reading('{ $get_property: [a, 2, it] }'), "'a' has 2 instances, so this index names none"],
    [
      withInterface('{ operations: { go: { implementation: op.yaml, inputs: { text: { concat: [a, b] } } } } }'),
      "write '$concat'",
    ],
  ])('gets a warning: %#', async (template, said) => {
    expect(await warningsOf(template, { files: { 'op.yaml': '' } })).toContain(said);
  });

  test.each([
    [reading('{ $get_attribute: [a, INDEX, told] }'), 'write $node_index'],
    [withInterface('{ go: op.sh }'), "An operation belongs under 'operations'"],
  ])('gets a hint: %#', async (template, said) => {
    expect(await errorsOf(template)).toContain(said);
  });

  test('a 1.3 call in a typed property is one error', async () => {
    expect(await errorsOf(box('type: string', '{ concat: [a, b] }'))).not.toContain('converted');
  });
});
