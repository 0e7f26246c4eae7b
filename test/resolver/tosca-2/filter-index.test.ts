// The index cannot see through a double negation, so that gives the targets of a search through all candidates.
import { expect, test } from 'vitest';
import { errorsOf, topologyOf } from '../support.js';

const HOSTS = [
  '{ type: Host, properties: { zone: west, rank: 3 }, capabilities: { slot: { properties: { cpus: 2 } } } }',
  '{ type: Host, properties: { zone: east, rank: 1 } }',
  '{ type: Host, count: 3, properties: { zone: east, rank: $node_index }, capabilities: { slot: { properties: { cpus: 4 } } } }',
  '{ type: Host, properties: { rank: 7 } }',
  '{ type: Base }',
  '{ type: Wide, properties: { zone: north, rank: 2 }, capabilities: { spare: { properties: { cpus: 4 } } } }',
];

const template = (user: string) => `tosca_definitions_version: tosca_2_0
capability_types:
  Slot: { properties: { cpus: { type: integer, required: false } } }
relationship_types:
  Uses: { properties: { zone: { type: string, default: west } } }
node_types:
  Base: { capabilities: { slot: Slot } }
  Host:
    derived_from: Base
    properties: { zone: { type: string, required: false }, rank: { type: integer } }
  Wide: { derived_from: Host, capabilities: { spare: Slot } }
  User:
    properties: { zone: { type: string, default: east } }
    requirements: [uses: { capability: Slot, relationship: Uses }]
service_template:
  node_templates:
${HOSTS.map((host, at) => `    h${at}: ${host}`).join('\n')}
${user}
`;

async function targetsOf(user: string) {
  const { relationships } = await topologyOf(template(user));
  return relationships.map(({ source, target }) => `${source}>${target}`).join(' ');
}

const of = (path: string) => `{ $get_property: [SELF, ${path}] }`;
const hidden = (filter: string) => `{ $not: [{ $not: [${filter}] }] }`;

test.each([
  [`{ $equal: [${of('TARGET, zone')}, north] }`, 'h5_0 h5_0'],
  [`{ $equal: [${of('SOURCE, zone')}, ${of('TARGET, zone')}] }`, 'h1_0 h1_0'],
  [`{ $equal: [${of('TARGET, zone')}, ${of('zone')}] }`, 'h0_0 h0_0'],
  [`{ $equal: [${of('TARGET, rank')}, $node_index] }`, 'h2_0 h1_0'],
  [`{ $and: [$equal: [${of('TARGET, zone')}, east], $equal: [${of('TARGET, rank')}, 2]] }`, 'h2_2 h2_2'],
  [`{ $valid_values: [${of('TARGET, zone')}, [north, east]] }`, 'h1_0 h1_0'],
  [`{ $greater_than: [${of('TARGET, rank')}, 3] }`, 'h3_0 h3_0'],
  [`{ $less_than: [3, ${of('TARGET, rank')}] }`, 'h3_0 h3_0'],
  [`{ $greater_or_equal: [${of('CAPABILITY, cpus')}, 3] }`, 'h2_0 h2_0'],
  [`{ $equal: [${of('TARGET, CAPABILITY, spare, cpus')}, 4] }`, 'h5_0 h5_0'],
  [`{ $equal: [{ $concat: [${of('TARGET, zone')}, "!"] }, "east!"] }`, 'h1_0 h1_0'],
])('%s binds %s, with the index and without', async (filter, targets) => {
  const user = (text: string) => `    u: { type: User, count: 2, requirements: [uses: { node_filter: ${text} }] }`;
  const expected = targets
    .split(' ')
    .map((target, at) => `u_${at}>${target}`)
    .join(' ');
  expect([await targetsOf(user(filter)), await targetsOf(user(hidden(filter)))]).toEqual([expected, expected]);
});

test('a node that selects stands for what the index finds', async () => {
  const user = `    east: { type: Host, directives: [select], node_filter: { $equal: [${of('zone')}, east] } }
    u: { type: User, requirements: [uses: { node: east, count: 4 }] }`;
  expect(await targetsOf(user)).toBe('u_0>h1_0 u_0>h2_0 u_0>h2_1 u_0>h2_2');
});

test('a target that was too full for one allocation still takes a smaller one', async () => {
  const users = [4, 4, 2, 3, 1].map(
    (cpus, at) => `    u${at}: { type: User, requirements: [uses: { allocation: { cpus: ${cpus} } }] }`,
  );
  expect(await targetsOf(users.join('\n'))).toBe('u0_0>h2_0 u1_0>h2_1 u2_0>h0_0 u3_0>h2_2 u4_0>h2_2');
});

test('what is left of an allocation is read afresh for each requirement', async () => {
  const left = '{ $available_allocation: [SELF, CAPABILITY, cpus] }';
  const users = `    u0: { type: User, requirements: [uses: { node: Host, allocation: { cpus: 1 }, node_filter: { $equal: [${left}, 2] } }] }
    u1: { type: User, requirements: [uses: { node: Host, node_filter: { $equal: [${left}, 1] } }] }`;
  const { relationships } = await topologyOf(template(users).replace(/^ {4}h5:.*$/m, ''));
  expect(relationships.map(({ target }) => target)).toEqual(['h0_0', 'h0_0']);
});

test('a fault of a filter is reported although the index leaves no candidate', async () => {
  const filter = `{ $greater_than: [${of('TARGET, rank')}, "99"] }`;
  const user = `    u: { type: User, requirements: [uses: { optional: true, node_filter: ${filter} }] }`;
  expect(await errorsOf(template(user))).toContain('greater_than');
});
