import { expect, test } from 'vitest';
import { hostedOn, input, needs, operation, props, template, urlOf } from '../planner/template.js';
import { deployedRig, refusalOf, rigWith } from './support.js';

const app = `app: Plain, ${hostedOn('vm')}`;
const vm = (attributes: string, more = '') => `vm: tosca.nodes.Compute, attributes: { ${attributes} }${more}`;

test.each([
  ['public_address: a, private_address: b', 'a'],
  ["public_address: '', private_address: b", 'b'],
  ['private_address: "::1"', '::1'],
])('a host with %s is reached at %s', async (attributes, address) => {
  const rig = rigWith(vm(attributes), app);
  await rig.deploy();
  expect(rig.performed).toMatchObject([{ address }]);
});

test.each([
  ['', 'public_address or private_address'],
  ['public_address: "db:2222"', 'ansible_port: 2222'],
  ['public_address: "[::1]:2222"', 'ansible_port: 2222'],
])('a host with { %s } is refused before anything runs, and the plan says so', async (attributes, hint) => {
  const rig = rigWith('first: Plain', vm(attributes), app);
  const problem = { code: 'no-address', hint: expect.stringContaining(hint) };
  expect((await rig.plan()).warnings).toMatchObject([problem]);
  expect(await refusalOf(rig.deploy())).toMatchObject([problem]);
  expect([rig.ran(), rig.store.documents.size]).toEqual(['', 0]);
});

test.each([
  ['its own operation', [vm('', `, ${operation('create', 'op.yaml')}`)], 'public_address'],
  ['another node', ['ip: Plain', vm(`public_address: ${urlOf('ip')}`, `, ${needs('ip')}`)], 'url'],
])('an address may come from %s', async (_, nodes, attribute) => {
  const rig = rigWith(...nodes, app);
  rig.behave = ({ instance }) => (instance === 'app_0' ? {} : { [attribute]: 'reported' });
  await rig.deploy();
  expect(rig.performed.at(-1)).toMatchObject({ instance: 'app_0', address: 'reported' });
});

test('a lost artifact is found before anything is deleted', async () => {
  const nodes = (port: number) => [
    `db: Plain, ${props(`port: ${port}`)}`,
    `user: Plain, ${input(urlOf('db'))}, artifacts: { jar: { type: tosca.artifacts.File, file: app.jar } }`,
  ];
  const rig = rigWith(...nodes(1));
  rig.write('app.jar', 'the build');
  await rig.deploy();
  rig.ran();
  for (const [name, content] of rig.store.blobs)
    if (`${Buffer.from(content)}` === 'the build') rig.store.blobs.delete(name);
  expect(await refusalOf(rig.undeploy())).toMatchObject([
    { message: expect.stringContaining('app.jar, which user_0 needs') },
  ]);
  expect(rig.ran()).toBe('');
});

test('a host that only a later round needs is checked before the first', async () => {
  const nodes = (port: number, address: string) => [
    vm(`public_address: '${address}'`),
    `db: Plain, ${props(`port: ${port}`)}`,
    `${app}, ${input(urlOf('db'))}`,
  ];
  const rig = await deployedRig(...nodes(1, 'a'));
  rig.write('service.yaml', template(nodes(2, '')));
  expect(await refusalOf(rig.update())).toMatchObject([{ code: 'no-address' }]);
  expect(rig.ran()).toBe('');
});
