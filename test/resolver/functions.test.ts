import { describe, expect, it } from 'vitest';
import { errorsOf, inputsOf, nodes, output, property, specOf, topologyOf, warningsOf } from './support.js';

const TYPES = `
data_types: {Place: {properties: {city: {type: string}, racks: {type: list, entry_schema: string}}}}
policy_types: {Limit: {properties: {most: {type: integer}}}}
relationship_types: {Uses: {derived_from: ConnectsTo, properties: {weight: {type: integer, default: 3}}}}
node_types:
  Db:
    derived_from: SoftwareComponent
    properties: {place: {type: Place}}
    capabilities: {sql: {type: Endpoint, properties: {port: 5432}}}
    interfaces: {Standard: {operations: {create: run.yml}}}
  App:
    properties: {note: {type: string, required: false}}
    requirements:
      - host: {capability: tosca.capabilities.Node, relationship: HostedOn}
      - db: {capability: Endpoint, relationship: Uses}
  Runtime:
    derived_from: SoftwareComponent
    capabilities: {slot: tosca.capabilities.Compute}`;

function reading(value: string, relationship = 'Uses'): string {
  return (
    TYPES +
    nodes(
      `vm: {type: Compute, capabilities: {host: {properties: {num_cpus: 4}}}},
       runtime: {type: Runtime, requirements: [host: vm]},
       db: {type: Db, properties: {place: {city: Oslo, racks: [r1, r2]}}, requirements: [host: vm], artifacts: {seed: data/seed.sql}},
       app: {type: App, requirements: [host: runtime, db: {node: db, relationship: ${relationship}}],
             interfaces: {Standard: {operations: {create: {implementation: run.yml, inputs: {x: ${value}}}}}}}`,
      `inputs: {zones: {type: list, default: [east, west]}, first: {default: {get_input: [zones, 0]}}},
       policies: [limit: {type: Limit, properties: {most: 9}}]`,
    )
  );
}

const files = { 'data/seed.sql': 'select 1' };

describe('an operation input', () => {
  it.each([
    ['{get_input: [zones, 1]}', '"west"'],
    ['{get_input: [zones, INDEX]}', '"east"'],
    ['{get_input: first}', '"east"'],
    ['{get_property: [db, place, racks, 1]}', '"r2"'],
    ['{get_property: [Db, place, city]}', '"Oslo"'],
    ['{get_attribute: [db, place, city]}', '"Oslo"'],
    ['{get_property: [db, sql, port]}', '5432'],
    ['{get_property: [SELF, db, port]}', '5432'],
    ['{get_property: [SELF, db, place, city]}', '"Oslo"'],
    ['{get_property: [SELF, db, weight]}', '3'],
    ['{get_property: [HOST, host, num_cpus]}', '4'],
    ['{get_attribute: [HOST, public_address]}', '"<vm_0.public_address>"'],
    ['{get_attribute: [HOST, tosca_id]}', '"<runtime_0.tosca_id>"'],
    ['{get_property: [SELF, note]}', undefined],
    ['{get_property: [limit, most]}', '9'],
    ['{get_property: [Limit, most]}', '9'],
    ['{get_artifact: [db, seed]}', '"seed.sql"'],
    ['{get_nodes_of_type: SoftwareComponent}', '["runtime_0", "db_0"]'],
    ['{concat: [v, 1.10, "-", INDEX]}', '"v1.10-0"'],
    ['{a: [{b: {join: [{get_input: zones}, "+"]}}]}', '{"a": [{"b": "east+west"}]}'],
    ['{token: [{get_property: [db, place, city]}, s, 1]}', '"lo"'],
  ])('%s gives %s', async (call, expected) => {
    const topology = await topologyOf(reading(call), { files });
    expect(inputsOf(topology, 'app_0', 'Standard.create').x).toBe(expected);
  });

  it.each([
    ['{get_input: zone}', /Did you mean 'zones'/],
    ['{get_property: [bd, place]}', /Unknown node template 'bd'/],
    ['{get_property: [db, palce]}', /no property 'palce' in 'db'.*Did you mean 'place'/],
    ['{get_property: [db, place, town]}', /Place has no field 'town'/],
    ['{get_property: [db, place, racks, first]}', /needs an index/],
    ['{get_property: [vm, public_address]}', /use get_attribute/],
    ['{get_attribute: [HOST, nothing]}', /in 'runtime' or 'vm'/],
    ['{get_attribute: [TARGET, state]}', /outside a relationship/],
    ['{get_artifact: [db, sede]}', /Did you mean 'seed'/],
    ['{get_operation_output: [db, Standard, craete, x]}', /Did you mean 'Standard.create'/],
    ['{get_property: [db]}', /get_property takes/],
    ['{concat: [{get_property: [db, place]}]}', /concat needs text/],
    ['{token: [a.b, ".", 2]}', /past the last/],
  ])('%s is refused', async (call, message) => {
    expect(await errorsOf(reading(call), { files })).toMatch(message);
  });

  it('stays a read, with the type of what it reads', async () => {
    const topology = await topologyOf(reading('{get_property: [db, place]}'), { files });
    expect(specOf(topology, 'app_0').operations[0]!.inputs[0]).toMatchObject({
      expression: { kind: 'property', instance: 'db_0', name: 'place' },
      schema: { name: 'Place' },
    });
  });

  it("brings another node's artifact along", async () => {
    const topology = await topologyOf(reading('{get_artifact: [db, seed]}'), { files });
    expect(specOf(topology, 'app_0').operations[0]!.dependencies.map(({ name }) => name)).toEqual(['seed.sql']);
  });

  it("reads an operation's output through a hidden attribute", async () => {
    const topology = await topologyOf(reading('{get_operation_output: [db, Standard, create, url]}'), { files });
    const { attributes, operations } = specOf(topology, 'db_0');
    const name = 'Standard.create.url';
    expect(inputsOf(topology, 'app_0', 'Standard.create').x).toBe(`"<db_0.${name}>"`);
    expect(attributes.at(-1)).toMatchObject({ name, hidden: true });
    expect(operations[0]!.outputs).toEqual([
      { output: 'url', instance: 'db_0', attribute: { name }, path: [], optional: true },
    ]);
  });

  it('reads both ends of a relationship, and the capability that it ends at', async () => {
    const inputs =
      '{s: {get_attribute: [SOURCE, state]}, t: {get_property: [TARGET, port]}, own: {get_property: [SELF, weight]}}';
    const relationship = `{type: Uses, properties: {weight: 5}, interfaces: {Configure: {operations: {add_target: {implementation: run.yml, inputs: ${inputs}}}}}}`;
    const topology = await topologyOf(reading('1', relationship), { files });
    expect(inputsOf(topology, 'app_0--db_0', 'Configure.add_target')).toEqual({
      s: '"<app_0.state>"',
      t: '5432',
      own: '5',
    });
  });

  it('passes a map on although it is declared a string', async () => {
    const template =
      `node_types: {T: {properties: {env: {type: map}}, interfaces: {Standard: {operations: {create: {implementation: run.yml,
         inputs: {env: {type: string, default: {get_property: [SELF, env]}}}}}}}}}` +
      nodes('a: {type: T, properties: {env: {a: b}}}');
    expect(await warningsOf(template)).toMatch(/declared a string/);
    expect((await topologyOf(template)).nodes[0]!.operations[0]!.inputs[0]!.schema.type).toBe('map');
  });
});

describe('chains of reads', () => {
  const T = 'node_types: {T: {properties: {p: {type: list}}}}';
  const chain = (length: number, link: (next: string) => string) =>
    T +
    '\ntopology_template:\n  node_templates:\n' +
    Array.from(
      { length },
      (_, i) => `    n${i}: {type: T, properties: {p: ${i === length - 1 ? '[x]' : link(`n${i + 1}`)}}}`,
    ).join('\n');

  it('names the members of a cycle', async () => {
    const template = nodes(
      'a: {type: T, properties: {p: {get_property: [b, p]}}}, b: {type: T, properties: {p: {get_attribute: [a, p]}}}',
    );
    expect(await errorsOf(T + template)).toMatch(/cycle of functions: 'p' of 'a', 'p' of 'b'/);
    expect(await errorsOf(nodes('', 'inputs: {a: {default: {get_input: b}}, b: {default: {get_input: a}}}'))).toMatch(
      /'a', 'b'/,
    );
  });

  it('may be longer than the call stack', async () => {
    const topology = await topologyOf(chain(10_000, (next) => `{get_property: [${next}, p]}`));
    expect(property(topology, 'n9990_0', 'p')).toBe('["x"]');
  });

  it('may not double at every link', async () => {
    const doubling = chain(60, (next) => `[{get_property: [${next}, p]}, {get_property: [${next}, p]}]`);
    expect(await errorsOf(doubling)).toMatch(/expands to more than the limit/);
  });

  it('may reach a relationship template from an output', async () => {
    const topology = await topologyOf(
      nodes(
        'a: {type: Root}, b: {type: Root, requirements: [dependency: {node: a, relationship: link}]}',
        'relationship_templates: {link: {type: DependsOn}}, outputs: {id: {value: {get_attribute: [link, tosca_id]}}}',
      ),
    );
    expect(output(topology, 'id')).toBe('"<b_0--a_0.tosca_id>"');
  });
});
