import { describe, expect, it } from 'vitest';
import { errorsOf, inputsOf, json, nodes, property, specOf, topologyOf } from './support.js';

describe('a capability that is given another type', () => {
  const portOf = async (type: string) => {
    const topology = await topologyOf(
      `capability_types: {Other: {properties: {port: {type: integer, default: 1}}}}
node_types:
  Parent: {capabilities: {web: {type: Endpoint, properties: {port: 80}}}}
  Child: {derived_from: Parent, capabilities: {web: ${type}}}` + nodes('a: {type: Child}'),
    );
    return json(topology, { kind: 'property', instance: 'a_0', capability: 'web', name: 'port' });
  };

  it("keeps the parent's refinements if that type is derived", async () => {
    expect(await portOf('tosca.capabilities.Endpoint.Public')).toBe('80');
  });

  it('starts afresh otherwise', async () => {
    expect(await portOf('Other')).toBe('1');
  });
});

describe('a fixed value', () => {
  const assigning = (value: string) =>
    `node_types:
  Parent: {properties: {size: {type: scalar-unit.size}}}
  Child: {derived_from: Parent, properties: {size: {value: 1 GB}}}
  Grandchild: {derived_from: Child, properties: {size: {description: Still fixed.}}}` +
    nodes(`a: {type: Grandchild, properties: {size: ${value}}}`);

  it('may be restated', async () => {
    expect(property(await topologyOf(assigning('1000 MB')), 'a_0', 'size')).toBe('"1000 MB"');
  });

  it('may not be changed', async () => {
    expect(await errorsOf(assigning('2 GB'))).toMatch(/'size' of 'a' has a fixed value/);
  });
});

it('a copy keeps what it leaves out of a capability, an interface or an operation', async () => {
  const topology = await topologyOf(
    nodes(`
      a: {type: Compute, capabilities: {host: {properties: {num_cpus: 1, mem_size: 1 GB}}},
          interfaces: {Standard: {create: {implementation: run.yml, inputs: {x: 1, y: {k: 1}}}, stop: run.yml}}},
      b: {copy: a, capabilities: {host: {properties: {num_cpus: 2}}},
          interfaces: {Standard: {operations: {create: {inputs: {y: {l: 2}}}}}}}`),
  );
  const host = (name: string) => json(topology, { kind: 'property', instance: 'b_0', capability: 'host', name });
  expect([host('num_cpus'), host('mem_size')]).toEqual(['2', '"1 GB"']);
  expect(specOf(topology, 'b_0').operations.map(({ name }) => name)).toEqual(['Standard.create', 'Standard.stop']);
  expect(inputsOf(topology, 'b_0', 'Standard.create')).toEqual({ x: '1', y: '{"l": 2}' });
});

it('a list input cannot fill a number, even before it has a value', async () => {
  const template =
    'node_types: {T: {properties: {p: {type: integer}}}}' +
    nodes('a: {type: T, properties: {p: {get_input: all}}}', 'inputs: {all: {type: list}}');
  expect(await errorsOf(template, { purpose: 'validate' })).toMatch(/gives a list, where an integer is wanted/);
});
