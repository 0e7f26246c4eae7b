import { describe, expect, it } from 'vitest';
import { errorsOf, inputsOf, nodes, property, specOf, topologyOf, warningsOf } from './support.js';

describe('names', () => {
  it('takes the full, short and prefixed names of a normative type', async () => {
    const topology = await topologyOf(
      nodes('a: {type: Compute}, b: {type: "tosca:Compute"}, c: {type: tosca.nodes.Compute}'),
    );
    expect(topology.nodes.map(({ type }) => type)).toEqual(Array(3).fill('tosca.nodes.Compute'));
  });

  it('keeps types of one name apart by their prefixes', async () => {
    const library = (colour: string) =>
      `node_types: {Base: {properties: {colour: {type: string, default: ${colour}}}}, Box: {derived_from: Base}}`;
    const topology = await topologyOf(
      'imports: [{file: a.yaml, namespace_prefix: a}, {file: b.yaml, namespace_prefix: b}]' +
        nodes('x: {type: "a:Box"}, y: {type: "b:Box"}'),
      { files: { 'a.yaml': library('red'), 'b.yaml': library('blue') } },
    );
    expect(topology.nodes.map(({ id, type }) => [type, property(topology, id, 'colour')])).toEqual([
      ['a:Box', '"red"'],
      ['b:Box', '"blue"'],
    ]);
  });

  it('lets a file use types that it does not import, and prefixed ones bare, as xOpera does', async () => {
    const topology = await topologyOf(
      'imports: [{file: a.yaml, namespace_prefix: a}]\nnode_types: {Base: {}}' + nodes('x: {type: Box}'),
      { files: { 'a.yaml': 'node_types: {Box: {derived_from: Base}}' } },
    );
    expect(topology.nodes[0]!.type).toBe('a:Box');
  });

  it('refuses a name that two files define', async () => {
    const files = { 'a.yaml': 'node_types: {Box: {}}' };
    expect(await errorsOf('imports: [a.yaml]\nnode_types: {Box: {}}' + nodes(''), { files })).toMatch(
      /'Box' is already defined/,
    );
  });

  it('warns about a requirement that a type defines twice', async () => {
    const twice = 'node_types: {App: {requirements: [db: Node, db: Endpoint]}}';
    expect(await warningsOf(twice + nodes(''))).toMatch(/'db' is defined again below/);
  });

  it('warns about a copy of a normative type', async () => {
    expect(await warningsOf('node_types: {tosca.nodes.Compute: {}}' + nodes(''))).toMatch(/is a normative type/);
  });
});

describe('a file of types', () => {
  it.each([
    ['node_types: {A: {derived_from: B}, B: {derived_from: A}}', /cycle of derived_from: 'A', 'B'/],
    ['node_types: {A: {derived_from: tosca.nodes.Compote}}', /Did you mean 'tosca.nodes.Compute'/],
    ['node_types: {A: {properties: {p: {type: strnig}}}}', /Did you mean 'string'/],
    ['node_types: {A: {properties: {p: {required: false}}}}', /'p' has no type/],
    ['node_types: {A: {properties: {p: {type: integer, default: many}}}}', /default of 'p' must be an integer/],
    ['node_types: {A: {properties: {p: {type: integer, constraints: [pattern: x]}}}}', /cannot constrain/],
    ['node_types: {A: {properties: {p: {type: integer, constraints: [in_range: [2, 1]]}}}}', /lower bound/],
    ['node_types: {A: {properties: {p: {type: string, constraints: [pattern: "("]}}}}', /regular expression/],
    ['node_types: {A: {properties: {p: {type: string, metadata: {immutable: maybe}}}}}', /true or false/],
    ['node_types: {A: {requirements: [r: Nothing]}}', /Unknown capability type 'Nothing'/],
    ['node_types: {A: {interfaces: {Standard: {operations: {craete: run.yml}}}}}', /Did you mean 'create'/],
    ['node_types: {A: {interfaces: {Standard: {operations: {create: gone.yml}}}}}', /gone.yml/],
    ['node_types: {A: {interfaces: {Standard: {stop: run.yml, operations: {stop: run.yml}}}}}', /also defined/],
    ['node_types: {A: {metadata: {opera.updaet: x}}}', /Did you mean 'opera.update'/],
    ['relationship_types: {A: {metadata: {opera.protect: true}}}', /no meaning here/],
    ['relationship_types: {A: {valid_target_types: [Nothing]}}', /Unknown capability type/],
    ['policy_types: {A: {targets: [Nothing]}}', /Unknown node type/],
    ['data_types: {A: {derived_from: string, properties: {p: {type: string}}}}', /cannot have properties/],
    ['data_types: {A: {properties: {next: {type: A, default: {}}}}}', /never ends/],
  ])('refuses %s', async (types, message) => {
    expect(await errorsOf(types, { purpose: 'validate' })).toMatch(message);
  });

  it('validates, but cannot be deployed', async () => {
    expect((await topologyOf('node_types: {A: {}}', { purpose: 'validate' })).nodes).toEqual([]);
    expect(await errorsOf('node_types: {A: {}}')).toMatch(/nothing to deploy/);
  });

  it('reports an unknown parent once, and nothing that follows from it', async () => {
    const errors = await errorsOf(
      'node_types: {A: {derived_from: Gone}}' + nodes('a: {type: A, properties: {p: 1}, requirements: [r: a]}'),
    );
    expect(errors.split('\n')).toHaveLength(1);
  });
});

describe('refinement', () => {
  const types = `
node_types:
  Base:
    properties:
      port: {type: integer, default: 80, constraints: [greater_than: 0], metadata: {immutable: "true"}}
    interfaces:
      Standard:
        inputs: {shared: base, op: interface}
        operations:
          create: {implementation: run.yml, inputs: {op: create, old: 1}}
          start: {implementation: run.yml, inputs: {op: start}}
          delete: run.yml
  Web:
    derived_from: Base
    properties:
      port: {default: 8080, constraints: [less_than: 9000]}
    interfaces:
      tosca.interfaces.node.lifecycle.Standard:
        type: tosca.interfaces.node.lifecycle.Standard
        operations:
          create: {implementation: run.yml, inputs: {fresh: 2}}
          start: {inputs: {extra: 3}}`;

  it('keeps the type, marks and constraints of a property', async () => {
    const topology = await topologyOf(types + nodes('a: {type: Web}'));
    expect(property(topology, 'a_0', 'port')).toBe('8080');
    expect(topology.nodes[0]!.properties[0]!.schema).toMatchObject({ type: 'integer', immutable: true });
    expect(await errorsOf(types + nodes('a: {type: Web, properties: {port: 0}}'))).toMatch(/greater than 0/);
    expect(await errorsOf(types + nodes('a: {type: Web, properties: {port: 9000}}'))).toMatch(/less than 9000/);
  });

  it('inherits operations, and drops the inputs of a replaced implementation', async () => {
    const topology = await topologyOf(types + nodes('a: {type: Web}'));
    expect(inputsOf(topology, 'a_0', 'Standard.create')).toEqual({ shared: '"base"', op: '"interface"', fresh: '2' });
    expect(inputsOf(topology, 'a_0', 'Standard.start')).toEqual({ shared: '"base"', op: '"start"', extra: '3' });
    expect(specOf(topology, 'a_0').operations).toHaveLength(3);
  });

  it("ranks a template's interface inputs above the type's operation inputs", async () => {
    const interfaces = '{Standard: {inputs: {op: template}, operations: {delete: {inputs: {op: own}}}}}';
    const topology = await topologyOf(types + nodes(`a: {type: Base, interfaces: ${interfaces}}`));
    expect(inputsOf(topology, 'a_0', 'Standard.create').op).toBe('"template"');
    expect(inputsOf(topology, 'a_0', 'Standard.delete').op).toBe('"own"');
  });
});
