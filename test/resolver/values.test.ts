import { describe, expect, it } from 'vitest';
import { typeInput } from '../../src/resolver/supplied.js';
import { mask } from '../../src/secrets/known-secrets.js';
import { formatJson } from '../../src/values/json.js';
import { hasSensitive, map, string, valueAt } from '../../src/values/value.js';
import { errorsOf, nodes, output, property, topologyOf, valueIn, warningsOf } from './support.js';

const DATA = `
data_types:
  Disk: {properties: {size: {type: scalar-unit.size}, kind: {type: string, default: ssd}, next: {type: Disk, required: false}}}
  Port: {derived_from: integer, constraints: [in_range: [1, 65535]]}
  Ports: {derived_from: list, entry_schema: Port}`;

function withProperty(definition: string, value: string, sections = ''): string {
  return `${DATA}\nnode_types: {T: {properties: {p: ${definition}}}}${nodes(`a: {type: T, properties: {p: ${value}}}`, sections)}`;
}

describe('a property', () => {
  it.each([
    ['version', '1.10', '"1.10"'],
    ['float', '2', '2.0'],
    ['integer', '9007199254740993', '9007199254740993'],
    ['integer', '"443"', '443'],
    ['string', '1.10', '"1.10"'],
    ['boolean', 'yes', 'true'],
    ['timestamp', '2020-01-02', '"2020-01-02"'],
    ['range', '[1, UNBOUNDED]', '[1, "UNBOUNDED"]'],
    ['map', '{token: abc}', '{"token": "abc"}'],
    [
      'Disk',
      '{size: 1 GB, next: {size: 2 GB}}',
      '{"size": "1 GB", "next": {"size": "2 GB", "kind": "ssd"}, "kind": "ssd"}',
    ],
    ['Disk', 'null', 'null'],
  ])('of type %s reads %s as %s', async (type, value, expected) => {
    expect(property(await topologyOf(withProperty(`{type: ${type}}`, value)), 'a_0', 'p')).toBe(expected);
  });

  it.each([
    ['{type: integer}', 'many', /'p' of 'a' must be an integer, but is 'many'.*--lenient/],
    ['{type: range}', '[3, 1]', /must be a range/],
    ['{type: Ports}', '[80, 0]', /at \[1\], must be in the range \[1, 65535\]/],
    ['{type: Disk}', '{size: 1 GB, knid: hdd}', /field 'knid'.*Did you mean 'kind'/],
    ['{type: Disk}', '{kind: hdd}', /lacks the required field 'size'/],
    ['{type: list, constraints: [min_length: 1]}', '[]', /length of at least 1/],
    ['{type: map, key_schema: {type: string, constraints: [max_length: 1]}}', '{ab: 1}', /at ab, must have a length/],
    ['{type: scalar-unit.size, constraints: [greater_or_equal: 1 GiB]}', '1 GB', /at least '1 GiB'/],
    ['{type: string}', '{get_inptu: x}', /Did you mean 'get_input'/],
  ])('%s refuses %s, unless lenient', async (definition, value, message) => {
    expect(await errorsOf(withProperty(definition, value))).toMatch(message);
    expect(await warningsOf(withProperty(definition, value), { lenient: true })).toMatch(/--lenient/);
  });

  it('warns about a number in place of a string', async () => {
    expect(await warningsOf(withProperty('{type: string}', '12'))).toMatch(/taken as text/);
  });

  it('marks what is written and what is filled in', async () => {
    const topology = await topologyOf(withProperty('{type: Disk}', '{size: 1 GB}'));
    const field = topology.nodes[0]!.properties[0]!;
    const value = valueIn(topology, field.expression);
    expect(field.assigned).toBe(true);
    expect(valueAt(value, ['size'])).toEqual({ kind: 'string', text: '1 GB', authored: true });
    expect(valueAt(value, ['kind'])).toMatchObject({ defaulted: true });
  });

  it('is checked when it comes from another property', async () => {
    const types =
      'node_types: {T: {properties: {p: {type: integer, constraints: [less_than: 5]}}}, U: {properties: {q: {type: integer}}}}';
    const template = nodes('a: {type: T, properties: {p: {get_property: [b, q]}}}, b: {type: U, properties: {q: 7}}');
    expect(await errorsOf(types + template)).toMatch(/'p' of 'a' must be less than 5, but is 7/);
  });

  it('is reported with every other problem, each on its line', async () => {
    const errors = await errorsOf(`node_types: {T: {properties: {port: {type: integer}}}}
topology_template:
  node_templates:
    a: {type: T}
    b: {type: T, properties: {port: 1, prot: 2}}
    c: {type: T, properties: {port: x}}`);
    expect(errors.split('\n').map((line) => line.split(':')[0])).toEqual(['5', '6', '7']);
  });

  it('shares its schema and its default with other instances', async () => {
    const [a, b] = (await topologyOf(nodes('a: {type: Compute}, b: {type: Compute}'))).nodes;
    expect(a!.properties.every((field, index) => field === b!.properties[index])).toBe(true);
  });
});

describe('a supplied input', () => {
  const template = (definition: string) =>
    DATA + nodes('', `inputs: {x: ${definition}}, outputs: {x: {value: {get_input: x}}}`);

  it.each([
    ['{type: string}', 'yes', '"yes"'],
    ['{type: string}', '0755', '"0755"'],
    ['{type: integer}', '0755', '493'],
    ['{type: float}', '1e3', '1000.0'],
    ['{type: version}', '1.10', '"1.10"'],
    ['{}', 'yes', 'true'],
    ['{}', '{get_input: y}', '{"get_input": "y"}'],
    ['{type: Disk}', '{size: 1 GB}', '{"size": "1 GB", "kind": "ssd"}'],
  ])('%s reads %s as %s', async (definition, text, expected) => {
    expect(output(await topologyOf(template(definition), { inputs: `x: ${text}` }), 'x')).toBe(expected);
  });

  it('is stored without the defaults of its type', async () => {
    const { inputs } = await topologyOf(template('{type: Disk}'), { inputs: 'x: {size: 1 GB}' });
    expect(formatJson(map(inputs))).toBe('{"x": {"size": "1 GB"}}');
  });

  it('is missing only on a deploy, or when other inputs are given', async () => {
    const two = nodes('', 'inputs: {x: {type: string}, other: {type: string}}, outputs: {x: {value: {get_input: x}}}');
    expect(await warningsOf(two, { purpose: 'validate' })).toBe('');
    expect(await errorsOf(two, { purpose: 'validate', inputs: 'other: a' })).toMatch(/input 'x' has no value/);
    expect(await warningsOf(two, { inputs: 'x: a' })).toMatch(/input 'other' has no value/);
    expect(await errorsOf(two, { inputs: '{x: a, ohter: b}' })).toMatch(/Did you mean 'other'/);
  });

  it('is missed with a warning by validate --allow-dangling, but still refused by a deploy', async () => {
    const two = nodes('', 'inputs: {x: {type: string}, other: {type: string}}, outputs: {x: {value: {get_input: x}}}');
    const partial = { inputs: 'other: a', allowDangling: true };
    expect(await warningsOf(two, { ...partial, purpose: 'validate' })).toMatch(/input 'x' has no value/);
    expect(await errorsOf(two, partial)).toMatch(/input 'x' has no value/);
  });

  it('needs a choice when it holds a lookup, and is expanded only by choice', async () => {
    const inputs = `x: "{{ lookup('env', 'HOME') }}"`;
    const authored = async (inputsJinja: boolean) =>
      (await topologyOf(template('{type: string}'), { inputs, inputsJinja })).inputs[0]![1].authored;
    expect(await errorsOf(template('{type: string}'), { inputs })).toMatch(/--inputs-jinja on\|off/);
    expect([await authored(true), await authored(false)]).toEqual([true, undefined]);
    expect(await warningsOf(template('{type: string}'), { inputs: 'x: "{{ 7*7 }}"' })).toMatch(/braces/);
  });

  it('can be typed by itself', () => {
    const options = { purpose: 'deploy', lenient: false } as const;
    const typed = (text: string) =>
      typeInput({ kind: 'value', name: 'n', from: 'a test', value: string(text) }, { type: 'integer' }, options);
    expect(typed('3')).toEqual({ value: { kind: 'integer', text: '3' }, diagnostics: [] });
    expect(typed('x').diagnostics[0]!.message).toMatch(/must be an integer/);
  });
});

describe('a secret', () => {
  const SECRET = '{type: string, metadata: {sensitive: true}, constraints: [min_length: 20]}';

  it('is marked leaf by leaf, and so is the input that fills it', async () => {
    const topology = await topologyOf(
      withProperty('{type: Credential}', '{user: me, token: {get_input: pw}}', 'inputs: {pw: {type: string}}'),
      { inputs: 'pw: hunter2' },
    );
    const value = valueIn(topology, topology.nodes[0]!.properties[0]!.expression);
    expect([hasSensitive(valueAt(value, ['user'])), hasSensitive(valueAt(value, ['token']))]).toEqual([false, true]);
    expect(topology.inputs[0]![1].sensitive).toBe(true);
  });

  it.each([
    ['{type: string}', 'pw', 'pw: hunter2'],
    ['{type: string, default: hunter2}', 'pw', undefined],
    ['{type: map}', '[pw, pin]', 'pw: {user: me, pin: hunter2}'],
  ])('makes the input %s that fills it a secret in every other read', async (definition, read, inputs) => {
    const topology = await topologyOf(
      withProperty(
        '{type: Credential}',
        `{token: {get_input: ${read}}}`,
        `inputs: {pw: ${definition}}, outputs: {x: {value: {get_input: pw}}}`,
      ),
      { inputs },
    );
    const shown = read === 'pw' ? '"(sensitive)"' : '{"user": "me", "pin": "(sensitive)"}';
    expect(formatJson(mask(valueIn(topology, topology.outputs[0]!.expression)!))).toBe(shown);
    expect(topology.inputs.map(([, value]) => formatJson(mask(value)))).toEqual(inputs ? [shown] : []);
  });

  it('marks a read of it, also of an attribute that has no value yet', async () => {
    const topology = await topologyOf(
      `node_types: {T: {attributes: {key: ${SECRET}}}}` +
        nodes('a: {type: T}', 'outputs: {x: {value: {concat: [k=, {get_attribute: [a, key]}]}}}'),
    );
    expect(valueIn(topology, topology.outputs[0]!.expression)?.sensitive).toBe(true);
  });

  it.each([
    [withProperty(SECRET, 'hunter2'), undefined],
    [withProperty(SECRET, '{get_input: pw}', 'inputs: {pw: {type: string, default: hunter2}}'), undefined],
    [withProperty(SECRET, 'long-enough-to-be-accepted, q: hunter2'), undefined],
    [withProperty('{type: Credential}', 'hunter2'), undefined],
    [withProperty(SECRET, 'long-enough-to-be-accepted, p: hunter2'), undefined],
    [withProperty('{type: Credential}', '{token: {get_input: pw}}', 'inputs: {pw: {type: integer}}'), 'pw: hunter2'],
    [withProperty('{type: Credential}', '{token: hunter2, usre: me}'), undefined],
    [withProperty('{type: Credential}', '{token: x, user: me, tokne: hunter2}'), undefined],
    [withProperty('{type: map, entry_schema: integer, metadata: {sensitive: true}}', '{a: hunter2}'), undefined],
    [withProperty('{type: integer}', '{get_input: pw}', `inputs: {pw: ${SECRET}}`), 'pw: hunter2'],
  ])('shows in no message or excerpt (%#)', async (template, inputs) => {
    expect(await errorsOf(template, { inputs })).not.toContain('hunter2');
  });
});

it.each([
  ['string', '{value: v}', '"v"'],
  ['string', '{description: d, value: v}', '"v"'],
  ['map', '{description: d, value: {k: v}}', '{"k": "v"}'],
  ['map', '{description: d, value: v}', '{"description": "d", "value": "v"}'],
  ['map', '{value: {k: v}}', '{"value": {"k": "v"}}'],
])('an attribute of type %s reads %s as %s', async (type, written, value) => {
  const topology = await topologyOf(
    `node_types: {T: {attributes: {x: {type: ${type}}}}}` +
      nodes(`a: {type: T, attributes: {x: ${written}}}`, 'outputs: {x: {value: {get_attribute: [a, x]}}}'),
  );
  expect(output(topology, 'x')).toBe(value);
});

it('warns of an entry_schema on what has no entries', async () => {
  expect(await warningsOf(withProperty('{type: string, entry_schema: integer}', 'a'))).toMatch(/Only a list or map/);
});

it('takes an empty map for inputs that were given, and a blank file for none', async () => {
  const template = withProperty('{type: string}', '{get_input: name}', 'inputs: {name: {type: string}}');
  expect(await errorsOf(template, { purpose: 'validate', inputs: '{}' })).toMatch(/'name' has no value/);
  expect(await warningsOf(template, { purpose: 'validate', inputs: '# none' })).toBe('');
});
