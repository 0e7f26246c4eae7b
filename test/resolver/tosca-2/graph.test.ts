import { describe, expect, test } from 'vitest';
import { holds } from '../../../src/functions/condition.js';
import { errorsOf, idsOf, output, property, specOf, topologyOf, valueIn } from '../support.js';
import { BARE, bindings, service } from './support.js';

const TYPES = `${BARE}capability_types:
  Room: { properties: { cpus: { type: integer, default: 4 } } }
  Door: { valid_relationship_types: [HostedOn] }
relationship_types:
  HostedOn: {}
  Uses: { properties: { slot: { type: integer, default: $relationship_index } } }
  Guards: { valid_target_node_types: [Compute] }
node_types:
  Rack: { properties: { zone: { type: string, default: east } }, attributes: { load: { type: integer } }, capabilities: { room: Room, door: Door } }
  Compute: { derived_from: Rack, attributes: { public_address: { type: string } } }
  Job:
    properties: { zone: { type: string, default: east } }
    attributes: { url: { type: string } }
    requirements: [room: { capability: Room, relationship: Uses }, on: { capability: Room, relationship: HostedOn }, door: Door]
`;
const files = { 'types.yaml': TYPES };
const template = (nodes: string, sections?: string) => `${BARE}imports: [types.yaml]${service(nodes, sections)}`;
const resolved = (nodes: string, sections?: string, setting = {}) =>
  topologyOf(template(nodes, sections), { files, ...setting });
const refused = (nodes: string, sections?: string) => errorsOf(template(nodes, sections), { files });
const RACKS = 'rack: { type: Rack, count: 3 }';
const job = (requirements: string, more = '') => `job: { type: Job, ${more} requirements: [${requirements}] }`;

describe('requirements', () => {
  test.each([
    ['room: rack', 'job_0--rack_0'],
    ['room: [rack, 2]', 'job_0--rack_2'],
    ['room: rack, room: rack', 'job_0--rack_0 job_0--rack_1'],
    ['room: rack, room: [rack, 0]', 'job_0--rack_1 job_0--rack_0'],
    ['room: [rack, 1], room: [rack, 1]', 'job_0--rack_1 job_0--rack_1--2'],
    ['room: { node: [rack, { $difference: [2, $relationship_index] }], count: 2 }', 'job_0--rack_2 job_0--rack_1'],
    ['room: { count: 5, optional: true }', 'job_0--rack_0 job_0--rack_1 job_0--rack_2'],
    ['room: { count: 0 }', ''],
  ])('%s binds %s', async (requirements, expected) => {
    expect(bindings(await resolved(`${RACKS}, ${job(requirements)}`))).toBe(expected);
  });

  test.each([
    ['room: [rack, 3]', 'needs 1 target'],
    ['room: { node: [Rack, 0] }', 'Only a node template has instances'],
    ['room: { count: { $get_attribute: [rack, load] } }', "may not depend on 'load'"],
    ['room: { allocation: { cpu: 1 } }', "no property 'cpu' to allocate"],
    ['room: { allocation: { cpus: 5 } }', "has too little of 'cpus' left"],
    ['room: { relationship: Guards }', 'Guards does not derive from that'],
    ['door: { relationship: Uses }', "offers 'door' only through HostedOn"],
    [
      'room: { node_filter: { $equal: [{ $get_property: [SELF, TARGET, zone] }, west] } }',
      "fails the filter at { $equal: ['east', 'west'] }",
    ],
    ['room: { node_filter: { $equal: [{ $get_property: [SELF, TARGET, zome] }, west] } }', "has no property 'zome'"],
    ['room: { directives: [external] }', 'is not external'],
  ])('%s is refused', async (requirements, message) => {
    expect(await refused(`${RACKS}, ${job(requirements)}`)).toContain(message);
  });

  test('a filter sees both ends, and what is left to allocate', async () => {
    const racks =
      'a: { type: Rack }, b: { type: Rack, properties: { zone: west } }, c: { type: Rack, properties: { zone: west } }';
    const filter = `{ $and: [{ $equal: [{ $get_property: [SELF, TARGET, zone] }, { $get_property: [SELF, SOURCE, zone] }] },
      { $greater_than: [{ $available_allocation: [SELF, CAPABILITY, cpus] }, 3] }] }`;
    const jobs = job(
      `room: { allocation: { cpus: 1 }, node_filter: ${filter} }`,
      'count: 2, properties: { zone: west },',
    );
    expect(bindings(await resolved(`${racks}, ${jobs}`))).toBe('job_0--b_0 job_1--c_0');
  });

  test('the inventory comes first if the directives say so', async () => {
    const setting = { files: { ...files, 'old.yaml': template('old: { type: Rack }') }, inventory: 'old.yaml' };
    expect(
      bindings(await resolved(`${RACKS}, ${job('room: { directives: [external, internal] }')}`, '', setting)),
    ).toBe('job_0--old_0');
  });

  test('several hosts do not multiply a node, and the first is its host', async () => {
    const topology = await resolved(`vm: { type: Compute, count: 2 }, ${job('on: { node: vm, count: 2 }')}`);
    expect(idsOf(topology.nodes)).toEqual(['vm_0', 'vm_1', 'job_0']);
    expect(specOf(topology, 'job_0')).toMatchObject({ host: 'vm_0', machine: 'vm_0' });
  });
});

describe('a path', () => {
  const reading = async (path: string) => {
    const nodes = `rack: { type: Rack, count: 2, properties: { zone: { $concat: [z, $node_index] } } }, ${job('room: { node: rack, count: 2 }', 'count: 2,')}`;
    return output(await resolved(nodes, `outputs: { it: { value: { $get_property: [${path}] } } }`), 'it')?.replaceAll(
      ' ',
      '',
    );
  };

  test.each([
    ['rack, zone', '"z0"'],
    ['job, 1, RELATIONSHIP, room, 1, slot', '1'],
    ['job, ALL, RELATIONSHIP, room, ALL, TARGET, zone', '["z0","z1","z0","z1"]'],
    ['rack, 1, CAPABILITY, room, RELATIONSHIP, ALL, slot', '[1,1]'],
    ['job, RELATIONSHIP, room, CAPABILITY, RELATIONSHIP, 1, SOURCE, zone', '"east"'],
    ['job, RELATIONSHIP, on, TARGET, zone', undefined],
    ['job, RELATIONSHIP, on, ALL, TARGET, zone', '[]'],
  ])('[%s] gives %s', async (path, expected) => expect(await reading(path)).toBe(expected));

  test.each([
    ['rack, room, cpus', 'write CAPABILITY, room'],
    ['rack, TARGET, zone', 'TARGET cannot follow a node'],
    ['rack, load', 'use $get_attribute'],
    ['rack, -1, zone', 'An index must be'],
  ])('[%s] is refused', async (path, message) => {
    expect(await refused(RACKS, `outputs: { it: { value: { $get_property: [${path}] } } }`)).toContain(message);
  });
});

describe('substitution', () => {
  const substituting = (mappings: string, inner: string, directives = 'substitute', sections = '') =>
    resolved(
      `${RACKS}, ${job('room: { node: rack, count: 3 }', `directives: [${directives}], properties: { zone: west },`)}`,
      '',
      {
        files: {
          ...files,
          'inner.yaml': template(inner, `substitution_mappings: { node_type: Job, ${mappings} }${sections}`),
        },
        substitutes: ['inner.yaml'],
      },
    );
  const TWO = 'a: { type: Job }, b: { type: Job }';

  test.each([
    ['[{ [room, 2]: [a, room] }, room: [b, room]]', 'job_0/a_0--rack_0 job_0/a_0--rack_1 job_0/b_0--rack_2'],
    ['[{ [room, 1]: [[a, room], [b, room]] }]', 'job_0/a_0--rack_0 job_0/b_0--rack_0 job_0--rack_1 job_0--rack_2'],
  ])('%s hands targets down in turn', async (requirements, expected) => {
    expect(bindings(await substituting(`requirements: ${requirements}`, TWO))).toBe(expected);
  });

  test('a select node stands for the targets that are mapped to it', async () => {
    const inner = 'place: { type: Rack, directives: [select] }, a: { type: Job, requirements: [on: [place, 2]] }';
    expect(specOf(await substituting('requirements: [room: place]', inner), 'job_0/a_0')).toMatchObject({
      host: 'rack_2',
    });
  });

  test('only mapped values pass', async () => {
    const inner = 'a: { type: Job, properties: { zone: { $get_input: zone } } }';
    const zoneWith = async (mappings: string) =>
      property(
        await substituting(mappings, inner, undefined, ', inputs: { zone: { type: string, default: own } }'),
        'job_0/a_0',
        'zone',
      );
    expect([await zoneWith(''), await zoneWith('properties: { zone: zone }')]).toEqual(['"own"', '"west"']);
  });

  test('comes second to a selection that finds nothing', async () => {
    expect(idsOf((await substituting('', 'a: { type: Job }', 'select, substitute')).nodes)).toContain('job_0/a_0');
  });
});

test('preconditions and filters are boolean expressions, in which SELF is the target', async () => {
  const isIn = (start: string) => `{ $equal: [{ $get_property: [${start}, zone] }, z1] }`;
  const workflow = `workflows: { it: { precondition: ${isIn('rack, 1')}, steps: { one: { target: rack, filter: ${isIn('SELF')}, activities: [set_state: started] } } } }`;
  const topology = await resolved(
    'rack: { type: Rack, count: 2, properties: { zone: { $concat: [z, $node_index] } } }',
    workflow,
  );
  const { preconditions, steps } = topology.workflows[0]!;
  const conditions = [...preconditions, ...steps[0]!.actions].map(({ condition }) => condition!);
  expect(conditions.map((each) => holds(each, { read: (read) => valueIn(topology, read) }))).toEqual([
    true,
    false,
    true,
  ]);
});
