import { expect, test } from 'vitest';
import { history } from '../../src/commands/history.js';
import { deployed, failing, rig, use, useRig } from './shared-rig.js';
import { hostedOn, input, needs, props, urlOf } from './template.js';

useRig();

const stored = () => new Map(rig.store.documents);

test('runs only the refresh, plans as nothing, and gives its attributes to readers and to delete', async () => {
  use(`db: Full, ${input(urlOf('SELF'), 'delete')}`, `app: Plain, ${needs('db')}, ${input(urlOf('db'))}`);
  await rig.import('db', { attributes: { url: 'db-17' } });
  expect(rig.ran()).toBe('read:db_0');
  expect(await rig.planned()).toBe('create:app_0');
  await rig.update();
  await rig.undeploy();
  expect(rig.performed.map(({ operation, instance, inputs }) => [operation, instance, inputs.peer])).toEqual([
    ['create', 'app_0', 'db-17'],
    ['delete', 'app_0', undefined],
    ['stop', 'db_0', undefined],
    ['delete', 'db_0', 'db-17'],
  ]);
});

test('is one entry in the history', async () => {
  use('db: Plain');
  await rig.import('db');
  expect(await history(rig.common)).toMatchObject([{ command: 'import', changes: [{ id: 'db_0', action: 'import' }] }]);
});

test('reads an attribute by its type, and a property that differs is drift', async () => {
  use(`db: Mutable, ${props('mode: fast')}`);
  const report = await rig.import('db', { attributes: { mode: 'slow', zones: '[a, "1"]', url: '007' } });
  expect([rig.attribute('db_0', 'url'), rig.attribute('db_0', 'zones')]).toEqual(['007', ['a', '1']]);
  expect(report.changes).toMatchObject([{ id: 'db_0', action: 'update' }]);
  expect(rig.warnings).toEqual(['db_0 differs from the template, so the next update would update it']);
});

test.each([
  [{ port: 'many' }, /the attribute 'port' from --attribute/i],
  [{ ulr: 'x' }, "db_0 has no attribute 'ulr'"],
])('refuses %j, and records nothing', async (attributes, message) => {
  use('db: Plain');
  await expect(rig.import('db', { attributes })).rejects.toThrow(message);
  expect(stored().size).toBe(0);
});

test('records nothing if the refresh fails or finds nothing there', async () => {
  await deployed('other: Plain');
  use('other: Plain', 'db: Plain');
  const before = stored();
  await failing('read:db_0', () => rig.import('db'));
  rig.behave = () => ({ opera_exists: false });
  await expect(rig.import('db')).rejects.toThrow('db_0 does not exist');
  expect(stored()).toEqual(before);
});

test('needs what the node requires, and brings up a node with no operations', async () => {
  use(
    'vm: tosca.nodes.Compute, attributes: { public_address: localhost }',
    `db: Plain, ${hostedOn('vm')}`,
    `app: Plain, ${needs('db')}`,
  );
  await expect(rig.import('app')).rejects.toMatchObject({
    message: expect.stringContaining('app_0 requires db_0, which must be deployed or imported first'),
    diagnostics: [{ hint: expect.stringContaining("'opera update --target db_0'") }],
  });
  await rig.import('db');
  await rig.import('app');
  expect(await rig.planned()).toBe('');
});

test('records no second copy of a node that is deployed under its former name', async () => {
  await deployed('db: Plain', 'net: tosca.nodes.Root');
  use(
    'store: Plain, metadata: { opera.renamed_from: db }',
    'lan: tosca.nodes.Root, metadata: { opera.renamed_from: net }',
    `app: Plain, ${needs('lan')}`,
  );
  const before = stored();
  await expect(rig.import('store')).rejects.toThrow('store_0 is already deployed, as db_0');
  await expect(rig.import('app')).rejects.toThrow('app_0 requires lan_0');
  expect(stored()).toEqual(before);
  await rig.update({ targets: ['lan_0'] });
  await rig.import('app');
  expect(await rig.planned()).toBe('');
});

test('counts relationships as bound, unless it is asked to bind them', async () => {
  await deployed('lb: Plain');
  use('lb: Plain', `a: Plain, ${needs('lb', 'Bound')}`, `b: Plain, ${needs('lb', 'Bound')}`);
  await rig.import('a');
  const before = stored();
  expect(await failing('add_target:b_0--lb_0', () => rig.import('b', { bind: true }))).toBe('read:a_0 read:b_0');
  expect(stored()).toEqual(before);
  await rig.import('b', { bind: true });
  expect(rig.ran()).toBe('read:b_0 add_target:b_0--lb_0');
  expect(await rig.planned()).toBe('');
});

test('names an instance where there are several, and refuses one that is deployed', async () => {
  use('web: Scalable, capabilities: { scalable: { properties: { max_instances: 2, default_instances: 2 } } }');
  await expect(rig.import('web')).rejects.toThrow('web has 2 instances');
  await rig.import('web_1');
  expect(await rig.planned()).toBe('create:web_0');
  await expect(rig.import('web_1')).rejects.toThrow('web_1 is already deployed');
});

test('takes back a retained node', async () => {
  await deployed('db: Plain, metadata: { opera.retain: "true" }');
  await rig.undeploy();
  await rig.import('db');
  expect(rig.ran()).toBe('read:db_0');
  expect(await rig.planned()).toBe('');
});
