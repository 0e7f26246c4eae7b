import { describe, expect, it } from 'vitest';
import type { Topology } from '../../src/model/topology.js';
import { errorsOf, idsOf, json, nodes, output, property, topologyOf, warningsOf } from './support.js';

const TYPES = `
capability_types: {Socket: {derived_from: tosca.capabilities.Node, properties: {volts: {type: integer, default: 230}}}}
node_types:
  Plug: {properties: {grade: {type: integer, default: 1}}, capabilities: {socket: Socket}}
  SmartPlug: {derived_from: Plug}
  SinglePlug: {derived_from: Plug, capabilities: {socket: {type: Socket, occurrences: [0, 1]}}}
  Fan:
    properties: {note: {type: string, required: false}}
    requirements: [socket: {capability: Socket, relationship: DependsOn, occurrences: [1, 3]}]`;

const PLUGS = `p: {type: Plug}, s1: {type: SmartPlug, properties: {grade: 2}},
  s2: {type: SmartPlug, properties: {grade: 3}, capabilities: {socket: {properties: {volts: 110}}}}`;

const fan = (requirements: string, others = PLUGS) =>
  TYPES + nodes(`fan: {type: Fan, requirements: [${requirements}]}, ${others}`);
const targetsOf = ({ relationships }: Topology) => relationships.map(({ target }) => target);
const hostsOf = (topology: Topology) => topology.nodes.flatMap(({ id, host }) => (host ? `${id}@${host}` : []));

describe('a requirement', () => {
  it.each([
    ['socket: s2', ['s2_0']],
    ['socket: SmartPlug', ['s1_0']],
    ['', ['p_0']],
    ['socket: {capability: socket, occurrences: [1, 3]}', ['p_0', 's1_0', 's2_0']],
    ['socket: {node: SmartPlug, occurrences: [1, 3]}', ['s1_0', 's2_0']],
    ['socket: Plug, socket: p', ['s1_0', 'p_0']],
    ['socket: {node_filter: {properties: [grade: {greater_than: 2}]}}', ['s2_0']],
    ['socket: {node_filter: {capabilities: [Socket: {properties: [volts: 110]}]}}', ['s2_0']],
    ['socket: {node_filter: {properties: [grade: {get_property: [s2, grade]}]}}', ['s2_0']],
    ['socket: {node_filter: {properties: [grade: {equal: {get_property: [s1, grade]}}]}}', ['s1_0']],
  ])('[%s] binds %j', async (requirements, targets) => {
    expect(targetsOf(await topologyOf(fan(requirements)))).toEqual(targets);
  });

  it.each([
    ['socket: s3', /Unknown node template or node type 's3'/],
    ['sokcet: p', /Did you mean 'socket'/],
    ['socket: {capability: sokcet}', /Did you mean 'socket'/],
    ['socket: fan', /it has no capability Socket/],
    ['socket: {occurrences: [4, 4]}', /its definition allows 3 targets/],
    ['socket: p, socket: p, socket: p, socket: p', /4 times/],
    ['socket: {node: SmartPlug, occurrences: [3, 3]}', /needs 3 targets \(SmartPlug\), but only 2/],
    [
      'socket: {node: SmartPlug, node_filter: {properties: [grade: 9]}}',
      /'s1' fails the filter: 'grade' must be 9, but is 2; 's2'/,
    ],
    ['socket: p, dependency: fan', /cycle of requirements: 'fan'/],
  ])('[%s] is refused', async (requirements, message) => {
    expect(await errorsOf(fan(requirements))).toMatch(message);
  });

  it('may dangle only when that is allowed', async () => {
    expect(await errorsOf(fan('', ''))).toMatch(/'socket' of 'fan' needs 1 target.*--allow-dangling/);
    expect(await warningsOf(fan('', ''), { allowDangling: true })).toMatch(/'socket' of 'fan'/);
  });

  it('passes over a full capability, and a target that would close a cycle', async () => {
    const full = 'one: {type: SinglePlug}, two: {type: SinglePlug}, other: {type: Fan, requirements: [socket: one]}';
    expect(targetsOf(await topologyOf(fan('', full)))).toEqual(['two_0', 'one_0']);
    expect(await errorsOf(fan('socket: one', full))).toMatch(/takes at most 1 relationship/);
    const cyclic = 'a: {type: Plug, requirements: [dependency: fan]}, b: {type: Plug}';
    expect(targetsOf(await topologyOf(fan('', cyclic)))).toEqual(['b_0', 'fan_0']);
  });

  it('keeps its target when a new candidate comes first, also through a rename', async () => {
    const { relationships: bindings } = await topologyOf(fan('socket: SmartPlug'));
    const before = 's0: {type: SmartPlug}';
    expect(targetsOf(await topologyOf(fan('socket: SmartPlug', `${before}, ${PLUGS}`), { bindings }))).toEqual([
      's1_0',
    ]);
    const renamed = `${before}, s9: {type: SmartPlug, metadata: {opera.renamed_from: s1}}`;
    const topology = await topologyOf(fan('socket: SmartPlug', renamed), { bindings });
    expect(idsOf(topology.relationships)).toEqual(['fan_0--s9_0']);
    expect(topology.nodes.at(-1)!.steering).toEqual({ renamedFrom: 's1_0' });
  });

  it('gives a second relationship between two nodes an id of its own, which it keeps', async () => {
    const { relationships: bindings } = await topologyOf(fan('dependency: p, socket: p'));
    expect(bindings.map(({ id, name }) => [id, name])).toEqual([
      ['fan_0--p_0', 'fan-dependency-p'],
      ['fan_0--p_0--2', 'fan-socket-p'],
    ]);
    expect(idsOf((await topologyOf(fan('socket: p'), { bindings })).relationships)).toEqual(['fan_0--p_0--2']);
  });
});

describe('the number of instances', () => {
  it.each([
    ['instance_count: 2', 2],
    ['instance_count: 0', 0],
    ['occurrences: [3, 5]', 3],
    ['capabilities: {scalable: {properties: {default_instances: 3}}}', 3],
    ['instance_count: {get_property: [SELF, host, num_cpus]}, capabilities: {host: {properties: {num_cpus: 4}}}', 4],
  ])('with %s is %d', async (keys, count) => {
    const topology = await topologyOf(nodes(`a: {type: Compute, ${keys}}`));
    expect(idsOf(topology.nodes)).toEqual(Array.from({ length: count }, (_, index) => `a_${index}`));
  });

  it.each([
    ['occurrences: [1, 2], instance_count: 3', /outside its occurrences \[1, 2\]/],
    ['instance_count: -1', /whole number/],
    ['instance_count: 1000000000', /limit of 100000 instances/],
    ['capabilities: {scalable: {properties: {default_instances: 3, max_instances: 2}}}', /max_instances is 2/],
    ['instance_count: 0, attributes: {public_address: {get_input: gone}}', /Unknown input/],
  ])('with %s is refused', async (keys, message) => {
    expect(await errorsOf(nodes(`a: {type: Compute, ${keys}}`))).toMatch(message);
  });

  it('makes a read give the bound instance, or else a list', async () => {
    const reader = (socket: string) =>
      `{type: Fan, properties: {note: {concat: [{get_property: [p, grade]}]}}, requirements: [socket: ${socket}]}`;
    const topology = await topologyOf(
      TYPES +
        nodes(
          `p: {type: Plug, instance_count: 3, properties: {grade: {get_input: [grades, INDEX]}}},
           fan: ${reader('{node: p, node_filter: {properties: [grade: 20]}}')}`,
          'inputs: {grades: {type: list, default: [10, 20, 30]}}, outputs: {all: {value: {get_property: [p, grade]}}}',
        ),
    );
    expect([property(topology, 'fan_0', 'note'), output(topology, 'all')]).toEqual(['"20"', '[10, 20, 30]']);
  });

  it('is not held against a requirement while its input is still to come', async () => {
    const template =
      TYPES +
      nodes(
        'p: {type: Plug, instance_count: {get_input: n}}, fan: {type: Fan, requirements: [socket: {node: p, occurrences: [2, 2]}]}',
        'inputs: {n: {type: integer}}',
      );
    expect(await warningsOf(template, { purpose: 'validate' })).toMatch(/needs 2 targets/);
    expect(await errorsOf(template, { inputs: 'n: 1' })).toMatch(/needs 2 targets/);
  });
});

describe('several hosts', () => {
  const on = (hosts: string[], keys = '') =>
    nodes(
      `app: {type: SoftwareComponent, ${keys} requirements: [host: {node: Compute, occurrences: [1, UNBOUNDED]}]},
       ${hosts.map((name) => `${name}: {type: Compute}`).join(', ')}`,
    );

  it('get one instance each, which never moves', async () => {
    const first = await topologyOf(on(['a', 'b', 'c']));
    expect(hostsOf(first)).toEqual(['app_0@a_0', 'app_1@b_0', 'app_2@c_0']);
    const second = await topologyOf(on(['c']), { bindings: first.relationships });
    expect(hostsOf(second)).toEqual(['app_2@c_0']);
    expect(hostsOf(await topologyOf(on(['d', 'c']), { bindings: second.relationships }))).toEqual([
      'app_0@d_0',
      'app_2@c_0',
    ]);
  });

  it('share a count evenly', async () => {
    expect(hostsOf(await topologyOf(on(['a', 'b'], 'instance_count: 3,')))).toEqual([
      'app_0@a_0',
      'app_1@b_0',
      'app_2@a_0',
    ]);
    expect(hostsOf(await topologyOf(on(['a', 'b'], 'instance_count: 1,')))).toEqual(['app_0@a_0']);
  });

  it('multiply along a chain, and name the machine at its end', async () => {
    const topology = await topologyOf(
      nodes(`db: {type: Database, properties: {name: x}, requirements: [host: dbms]},
             dbms: {type: DBMS, requirements: [host: vm]}, vm: {type: Compute, instance_count: 2}`),
    );
    expect(topology.nodes.slice(0, 2)).toMatchObject([
      { id: 'db_0', host: 'dbms_0', machine: 'vm_0' },
      { id: 'db_1', host: 'dbms_1', machine: 'vm_1' },
    ]);
  });
});

describe('a select node', () => {
  const machine = (zone: string) => `{type: Compute, attributes: {private_address: ${zone}}}`;
  const files = { 'lab.yaml': nodes(`one: ${machine('lab')}, two: ${machine('office')}, three: ${machine('lab')}`) };
  const selecting = (host: string) =>
    nodes(`any: {type: Compute, directives: [select], node_filter: {attributes: [private_address: lab]}},
           app: {type: SoftwareComponent, requirements: [host: ${host}]}`);

  it('picks one match by default, and brings in only the nodes that are used', async () => {
    const topology = await topologyOf(selecting('any'), { files, inventory: 'lab.yaml' });
    expect(topology.nodes.map(({ id, role }) => [id, role])).toEqual([
      ['one_0', 'external'],
      ['app_0', 'managed'],
    ]);
  });

  it('picks as many as the requirement asks for', async () => {
    const topology = await topologyOf(selecting('{node: any, occurrences: [2, 2]}'), { files, inventory: 'lab.yaml' });
    expect(hostsOf(topology)).toEqual(['app_0@one_0', 'app_1@three_0']);
  });

  it('is read as the node that was picked, although the reader matches too', async () => {
    const topology = await topologyOf(
      nodes(
        `any: {type: Compute, directives: [select]}, other: ${machine('theirs')},
         app: {type: Compute, requirements: [dependency: any],
               attributes: {private_address: mine, public_address: {get_attribute: [any, private_address]}}}`,
      ),
    );
    expect(json(topology, { kind: 'attribute', instance: 'app_0', name: 'public_address' })).toBe('"theirs"');
  });

  it('is refused with nothing to pick from', async () => {
    expect(await errorsOf(selecting('any'))).toMatch(/'host' of 'app' needs 1 target \(any\).*--inventory/);
  });
});

it('warns when a node without a count stays below its min_instances', async () => {
  const template = nodes('vm: {type: Compute, capabilities: {scalable: {properties: {min_instances: 2}}}}');
  expect(await warningsOf(template)).toMatch(/would have 1 instance, but its min_instances is 2/);
});

describe('an id that two instances would share', () => {
  const requiring = (target: string) => `{type: Compute, requirements: [dependency: ${target}]}`;

  it('is refused for a node and a relationship', async () => {
    const template = nodes(`a: ${requiring('b')}, b: {type: Compute}, a_0--b: {type: Compute}`);
    expect(await errorsOf(template)).toContain(
      "The node 'a_0--b' and the relationship from 'a' to 'b' would both have the id 'a_0--b_0'.",
    );
  });

  it('is refused for two relationships', async () => {
    const template = nodes(
      `a: ${requiring('b_0--c')}, b_0--c: {type: Compute}, a_0--b: ${requiring('c')}, c: {type: Compute}`,
    );
    expect(await errorsOf(template)).toContain("would both have the id 'a_0--b_0--c_0'.");
  });
});
