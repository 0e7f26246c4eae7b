import { describe, expect, test } from 'vitest';
import { listInstances } from '../../src/commands/state-list.js';
import { deployed, failing, rig, use, useRig } from './shared-rig.js';
import { hostedOn, input, needs, props, urlOf } from './template.js';

useRig();

const warnings = async () => (await rig.plan()).warnings.map(({ message, hint }) => `${message} | ${hint}`);
const reading = `interfaces: { Standard: { inputs: { peer: ${urlOf('vm')} } }, Manage: { inputs: { peer: ${urlOf('vm')} } } }`;
const peers = () => rig.performed.splice(0).map(({ operation, inputs }) => `${operation}:${inputs.peer as string}`);

async function refreshed(id: string, found: object) {
  rig.behave = ({ instance, operation }) => (operation === 'read' && instance === id ? { ...found } : {});
  const { changes } = await rig.refresh();
  rig.ran();
  return changes.map(({ id, reasons }) => `${id}: ${reasons[0]!.text}`);
}

describe.each([
  ['a refresh', (_: string, url: string) => refreshed('vm_0', { url })],
  ['an edit', (reader: string, url: string) => use(`vm: Plain, attributes: { url: ${url} }`, reader)],
])('a value that %s moves', (_, move) => {
  async function moved(reader: string) {
    await deployed('vm: Plain, attributes: { url: old }', reader);
    await move(reader, 'new');
  }

  test('updates its reader in place, also after a failure', async () => {
    await moved(`dns: Mutable, ${reading}`);
    expect(await rig.planned()).toBe('update:dns_0');
    await failing('apply:dns_0', () => rig.update());
    await rig.update();
    expect(rig.performed[0]!.inputs.opera_changes).toEqual([
      { path: 'interfaces.Standard.operations.create.inputs.peer', before: 'old', after: 'new' },
    ]);
    expect([peers(), await rig.planned(), await warnings()]).toEqual([['apply:new'], '', []]);
  });

  test('only warns of any other reader, until it is replaced from the value that it was built with', async () => {
    await moved(`dns: Plain, ${reading}`);
    await rig.update();
    expect([rig.ran(), await warnings()]).toEqual([
      '',
      [expect.stringMatching(/^dns_0 is stale.*url of vm_0.*--replace dns_0.*state accept dns_0/)],
    ]);
    await rig.update({ replace: ['dns_0'] });
    expect([peers(), await warnings()]).toEqual([['delete:old', 'create:new'], []]);
  });

  test('can be accepted at once', async () => {
    await moved(`dns: Plain, ${reading}`);
    await rig.accept('dns_0');
    expect(await warnings()).toEqual([]);
    await rig.update();
    expect([rig.ran(), await warnings()]).toEqual(['', []]);
  });

  test('is no longer stale once it has moved back', async () => {
    const reader = `dns: Plain, ${reading}`;
    await moved(reader);
    await rig.update();
    await move(reader, 'old');
    expect([await rig.planned(), await warnings()]).toEqual(['', []]);
  });

  test('stays stale in an immutable property, whatever else is updated', async () => {
    const reader = (mode: string) => `dns: Mutable, ${props(`mode: ${mode}, disk: { device: ${urlOf('vm')} }`)}`;
    await moved(reader('a'));
    use('vm: Plain, attributes: { url: new }', reader('b'));
    await rig.update();
    expect([rig.ran(), await rig.planned(), (await warnings()).length]).toEqual(['apply:dns_0', '', 1]);
  });
});

describe('a node that is gone', () => {
  const gone = (id: string) => refreshed(id, { opera_exists: false });

  test('is listed as gone', async () => {
    await deployed('vm: Full');
    await gone('vm_0');
    expect(await listInstances(rig.common)).toMatchObject([{ id: 'vm_0', state: 'gone' }]);
  });

  test('is created again by a resume that builds on it, and by no other', async () => {
    await deployed('vm: Plain', 'other: Plain');
    rig.behave = ({ operation }) => (operation === 'read' ? { opera_exists: false } : {});
    await rig.refresh();
    rig.ran();
    use('vm: Plain', 'other: Plain', `app: Plain, ${needs('vm', 'Bound')}`);
    await rig.deploy({ resume: true });
    expect([rig.ran(), await rig.planned()]).toEqual([
      'create:vm_0 create:app_0 add_target:app_0--vm_0',
      'create:other_0',
    ]);
  });

  test('is created again for a dependent that --target draws in', async () => {
    const app = 'app: Plain, requirements: [host: vm, dependency: db]';
    await deployed('db: Plain', 'vm: Plain', app);
    await gone('db_0');
    await rig.update({ targets: ['vm'], replace: ['vm'] });
    expect(rig.ran()).toBe('delete:app_0 delete:vm_0 create:db_0 create:vm_0 create:app_0');
  });

  test('is created again with its guests and no teardown, and its dependents are rebound, updated or stale', async () => {
    await deployed(
      'vm: Full',
      `app: Full, ${hostedOn('vm')}`,
      `front: Plain, ${needs('vm', 'Bound')}`,
      `watch: Mutable, ${needs('vm')}`,
      `job: Plain, ${needs('vm')}`,
    );
    expect(await gone('vm_0')).toEqual(['vm_0', 'app_0'].map((id) => expect.stringContaining(`${id}: it is gone`)));
    await rig.update();
    expect(rig.ran()).toBe(
      'remove_target:front_0--vm_0 create:vm_0 configure:vm_0 start:vm_0 create:app_0 configure:app_0 start:app_0 ' +
        'add_target:front_0--vm_0 apply:watch_0',
    );
    expect([await rig.planned(), await warnings()]).toEqual(['', [expect.stringMatching(/^job_0 is stale.*vm_0/)]]);
  });

  test('gives its new values to readers that update in place, and destroys no other', async () => {
    rig.behave = () => ({ url: 'old' });
    await deployed('vm: Plain', `a: Mutable, ${needs('vm')}, ${reading}`, `b: Plain, ${needs('vm')}, ${reading}`);
    await gone('vm_0');
    rig.behave = ({ instance }) => (instance === 'vm_0' ? { url: 'new' } : {});
    await rig.update();
    expect([peers().slice(1), await rig.planned()]).toEqual([['apply:new'], '']);
    expect(await warnings()).toEqual([expect.stringMatching(/^b_0 is stale.*url of vm_0/)]);
  });

  test('is not deleted by an undeploy', async () => {
    await deployed('vm: Plain', 'other: Plain');
    await gone('vm_0');
    await rig.undeploy();
    expect(rig.ran()).toBe('delete:other_0');
  });

  test.each([
    ['a refresh finds it', () => refreshed('vm_0', {})],
    ['it is accepted', () => rig.accept('vm')],
  ])('is kept after all if %s', async (_, clear) => {
    await deployed('vm: Plain');
    await gone('vm_0');
    expect(await rig.planned()).toBe('create:vm_0');
    await clear();
    expect(await rig.planned()).toBe('');
  });
});

describe('state accept', () => {
  test('takes an edit as applied, for the named node alone', async () => {
    await deployed('a: Plain', 'b: Plain');
    use(`a: Full, ${props('port: 81')}`, `b: Plain, ${props('port: 81')}`);
    expect((await rig.accept('a')).instances).toEqual([{ id: 'a_0', accepted: expect.arrayContaining(['port']) }]);
    expect([rig.ran(), await rig.planned(), rig.attribute('a_0', 'port')]).toEqual(['', 'replace:b_0', 81]);
  });

  test('leaves a new host a change', async () => {
    await deployed('one: Plain', 'two: Plain', `app: Plain, ${hostedOn('one')}`);
    use('one: Plain', 'two: Plain', `app: Plain, ${hostedOn('two')}`);
    await rig.accept('app');
    expect(await rig.planned()).toContain('replace:app_0');
  });

  test('calls off a replacement that never began', async () => {
    await deployed('db: Plain', `app: Full, ${needs('db')}`);
    await failing('stop:app_0', () => rig.update({ replace: ['db'] }));
    await rig.accept('db');
    await rig.update();
    expect(rig.ran()).toBe('start:app_0');
  });

  test('refuses a node that is not deployed', async () => {
    await deployed('a: Plain');
    use('a: Plain', 'b: Plain');
    await expect(rig.accept('b')).rejects.toThrow('b is not both deployed and in the template');
  });
});

describe('nothing is destroyed unasked', () => {
  test('by targeting one instance behind a balancer', async () => {
    const nodes = (port: number) => [
      `app: Plain, instance_count: 2, ${props(`port: ${port}`)}`,
      `lb: Plain, ${needs('app', 'Bound')}`,
    ];
    await deployed(...nodes(1));
    use(...nodes(2));
    expect(await rig.planned({ targets: ['app_0'] })).toBe('replace:app_0 rebind:lb_0--app_0');
  });

  test('by retrying an update that only meant to bind a node', async () => {
    await deployed('proxy: Plain', 'db: Plain');
    use(`proxy: Plain, ${props('port: 81')}`, `db: Plain, ${needs('proxy')}`);
    await failing('delete:proxy_0', () => rig.update());
    await rig.update();
    expect(rig.ran()).toBe('delete:proxy_0 create:proxy_0');
  });
});

test('a dependent that is spared by an unchanged value is named', async () => {
  await deployed('db: Plain, attributes: { url: same }', `users: Plain, ${needs('db')}, ${input(urlOf('db'))}`);
  await rig.update({ replace: ['db'] });
  expect([rig.ran(), rig.warnings]).toEqual([
    'delete:db_0 create:db_0',
    [expect.stringMatching(/^users_0 was kept.*db_0/)],
  ]);
});

test('an ignored value reaches its readers once a replacement applies it', async () => {
  const nodes = (mode: string, port: number) => [
    `job: Mutable, ${input('{ get_property: [db, mode] }')}`,
    `db: Plain, metadata: { opera.ignore_changes: mode }, ${props(`mode: ${mode}, port: ${port}`)}`,
  ];
  await deployed(...nodes('old', 1));
  use(...nodes('new', 1));
  expect(await rig.planned()).toBe('');
  use(...nodes('new', 2));
  await failing('apply:job_0', () => rig.update());
  await rig.update();
  expect(rig.performed[0]!.inputs.opera_changes).toMatchObject([{ before: 'old', after: 'new' }]);
  expect([rig.ran(), await rig.planned()]).toEqual(['apply:job_0 create:db_0', '']);
});

test('what a relationship did on its target is undone, though its source was never created', async () => {
  use('db: Full', `app: Plain, ${needs('db', 'Everything')}`);
  await failing('start:db_0', () => rig.deploy());
  use('db: Full');
  await rig.update();
  expect(rig.ran()).toBe('remove_source:app_0--db_0 start:db_0');
});

test("an update operation reads a property's new value, though a refresh has stored a copy", async () => {
  const node = (mode: string) =>
    `a: Mutable, ${props(`mode: ${mode}`)}, interfaces: { Manage: { inputs: { peer: { get_attribute: [SELF, mode] } } } }`;
  await deployed(node('small'));
  await refreshed('a_0', { mode: 'small' });
  use(node('large'));
  await rig.update();
  expect(peers()).toEqual(['apply:large']);
});

test('a part-built node is not replaced for a new requirement on a node that a later round replaces', async () => {
  rig.behave = ({ operation, inputs }) => (operation === 'create' ? { url: `u${inputs.port as number}` } : {});
  const reader = `app: Plain, ${props(`mode: ${urlOf('db')}`)}, ${needs('db')}`;
  use('db: Plain', reader, 'job: Full');
  await failing('configure:job_0', () => rig.deploy({ keepGoing: true }));
  use(`db: Plain, ${props('port: 81')}`, reader, `job: Full, ${needs('app')}`);
  await rig.update();
  expect([rig.ran(), await rig.planned()]).toEqual([
    'delete:db_0 create:db_0 delete:app_0 create:app_0 configure:job_0 start:job_0',
    '',
  ]);
});
