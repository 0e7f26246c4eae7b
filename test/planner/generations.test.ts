import { beforeEach, describe, expect, test } from 'vitest';
import { logs } from '../../src/commands/logs.js';
import { rollback } from '../../src/commands/rollback.js';
import { forgetInstances } from '../../src/commands/state-rm.js';
import { deployed, failing, rig, use, useRig } from './shared-rig.js';
import { hostedOn, input, needs, props, template, urlOf } from './template.js';

useRig();
beforeEach(() => {
  rig.behave = ({ operation, inputs }) =>
    operation === 'create' ? { url: `u${inputs.opera_generation as number}` } : {};
});

const FIRST = 'opera.create_before_destroy: true';
const app = (port: number, more = '', keys = '') =>
  `app: Plain, metadata: { ${FIRST}, opera.check: Manage.read${keys} }, ${props(`port: ${port}`)}${more}`;
const front = `front: Plain, ${needs('app', 'Bound')}`;
const NAMES: Record<string, string> = { add_target: 'bind', remove_target: 'unbind', read: 'check' };

/** As `create:app_0#2`, with the generation that the operation was told. A binding goes by its target. */
function ran() {
  const steps = rig.performed.splice(0).map(({ operation, instance, inputs }) => {
    const generation = (inputs.opera_generation ?? inputs.opera_target_generation) as number | undefined;
    return `${NAMES[operation] ?? operation}:${instance.replace(/^.*--|@.*$/g, '')}${generation ? `#${generation}` : ''}`;
  });
  return steps.join(' ');
}

async function replacedUntil(step: string, ...others: string[]) {
  await deployed(app(1), ...others);
  use(app(2), ...others);
  await failing(step, () => rig.update());
}

describe('create before destroy', () => {
  test('builds, checks and binds the successor before the old instance is unbound', async () => {
    await deployed(app(1), front);
    use(app(2), front);
    expect((await rig.plan()).changes).toMatchObject([
      { id: 'app_0', action: 'replace', createBeforeDestroy: true },
      { action: 'rebind' },
    ]);
    await rig.update();
    expect(ran()).toBe('create:app_0#2 check:app_0#2 bind:app_0#2 unbind:app_0#1 delete:app_0#1');
    expect([await rig.planned(), rig.attribute('app_0', 'url')]).toEqual(['', 'u2']);
    expect([...rig.store.documents.keys()].filter((key) => key.includes('@'))).toEqual([]);
  });

  test('shows the old instance until its successor has passed', async () => {
    await deployed(app(1), front);
    const file = rig.file('app_0');
    use(app(2), front);
    const { behave } = rig;
    rig.behave = (performed) => (
      performed.operation === 'read' && expect(rig.file('app_0')).toBe(file),
      behave(performed)
    );
    await failing('add_target:front_0--app_0', () => rig.update());
    expect(rig.attribute('app_0', 'url')).toBe('u2');
  });

  test('goes on with a successor that failed', async () => {
    await replacedUntil('read:app_0', front);
    expect([rig.attribute('app_0', 'url'), rig.attribute('app_0', 'state')]).toEqual(['u1', 'started']);
    await rig.update();
    expect(ran()).toBe('check:app_0#2 bind:app_0#2 unbind:app_0#1 delete:app_0#1');
  });

  test('deletes only the successor if the edit is taken back, and never uses its number again', async () => {
    const others = [front, `watch: Mutable, ${needs('app')}`, `job: Plain, ${needs('app')}`];
    await replacedUntil('read:app_0', ...others);
    use(app(1), ...others);
    await rig.update();
    expect([ran(), await rig.planned()]).toEqual(['delete:app_0#2', '']);
    use(app(3), ...others);
    await rig.update();
    expect(ran()).toBe(
      'create:app_0#3 check:app_0#3 bind:app_0#3 apply:watch_0 delete:job_0 create:job_0 unbind:app_0#1 delete:app_0#1',
    );
  });

  test('deletes a successor that a further edit outdates before it builds the next', async () => {
    await replacedUntil('read:app_0');
    use(app(3));
    await rig.update();
    expect(ran()).toBe('delete:app_0#2 create:app_0#3 check:app_0#3 delete:app_0#1');
  });

  test('keeps an old generation in every plan until it is deleted', async () => {
    await replacedUntil('delete:app_0@1', front);
    expect(await rig.planned()).toBe('delete:app_0@1');
    await rig.undeploy({ resume: true });
    expect(ran().split(' ').sort()).toEqual(['delete:app_0#1', 'delete:app_0#2', 'delete:front_0', 'unbind:app_0#2']);
  });

  test("gives each teardown its own generation's values", async () => {
    const own = `, interfaces: { Standard: { inputs: { peer: ${urlOf('SELF')}, who: { get_attribute: [SELF, tosca_id] } } } }`;
    await deployed(app(1, own));
    use(app(2, own));
    await rig.update();
    expect(rig.performed.at(-1)!.inputs).toMatchObject({ peer: 'u1', who: 'app_0', port: 1 });
  });

  test('spreads to guests, and takes all of them back if one fails', async () => {
    const guest = `guest: Plain, ${hostedOn('app')}`;
    await replacedUntil('create:guest_0', guest);
    use(app(1), guest);
    await rig.update();
    expect(ran()).toBe('delete:guest_0#2 delete:app_0#2');
    use(app(2), guest);
    await rig.update();
    expect(ran()).toBe('create:app_0#3 check:app_0#3 create:guest_0#3 delete:guest_0#1 delete:app_0#1');
  });

  test('is refused if a replaced requirement would have to exist twice', async () => {
    const nodes = (port: number) => [`db: Plain, ${props(`port: ${port}`)}`, app(1, `, ${needs('db')}`)];
    await deployed(...nodes(1));
    use(...nodes(2));
    await expect(rig.update()).rejects.toThrow(
      'db_0, which it requires and which is or may be replaced too, would have to exist twice',
    );
    expect(ran()).toBe('');
  });

  test('has as many successors at a time as a batch', async () => {
    const fleet = (port: number) => app(port, ', instance_count: 2', ', opera.batch: 1');
    await deployed(fleet(1), front);
    use(fleet(2), front);
    await rig.update({ workers: 3 });
    const batch = (id: string) => `create:${id}#2 check:${id}#2 bind:${id}#2 unbind:${id}#1 delete:${id}#1`;
    expect(ran()).toBe(`${batch('app_0')} ${batch('app_1')}`);
  });

  test('deletes a node that leaves the template only after its user has moved off', async () => {
    const nodes = (name: string) => [
      `${name}: Plain, metadata: { ${FIRST} }`,
      `user: Mutable, ${props(`mode: ${name}`)}, ${needs(name)}`,
    ];
    await deployed(...nodes('old'));
    use(...nodes('new'));
    await rig.update();
    expect(ran()).toBe('create:new_0#1 apply:user_0 delete:old_0#1');
  });
});

describe('a generation number', () => {
  test('is not used again after the instance is forgotten', async () => {
    await replacedUntil('delete:app_0@1');
    await forgetInstances({ ...rig.common, names: ['app'] });
    await rig.update();
    expect(ran()).toBe('create:app_0#3 check:app_0#3 delete:app_0#1');
  });

  test('can be given to an import', async () => {
    use(app(1));
    await expect(rig.import('app', { attributes: { opera_generation: '0' } })).rejects.toThrow('whole number');
    await rig.import('app', { attributes: { opera_generation: '2' } });
    ran();
    use(app(2));
    await rig.update();
    expect(ran()).toBe('create:app_0#3 check:app_0#3 delete:app_0#2');
  });

  test('names the serving instance too, as the plan does once it has a successor', async () => {
    await replacedUntil('read:app_0');
    expect(await rig.planned()).toContain('delete:app_0@1');
    expect((await forgetInstances({ ...rig.common, names: ['app_0@1'] })).forgotten).toEqual(['app_0']);
  });
});

describe('a retained node', () => {
  test('is still deleted by the update that adds its mark, with a warning', async () => {
    await deployed('data: Plain, instance_count: 2');
    use('data: Plain, metadata: { opera.retain: true }');
    expect((await rig.plan()).warnings).toMatchObject([
      { message: 'This deletes data_1, as opera.retain holds only once an update has recorded it' },
    ]);
  });

  const data = (more = '') => `data: Full, metadata: { opera.retain: true }${more}`;

  test('is unbound and forgotten when it leaves the template', async () => {
    await deployed('db: Plain', data(`, ${needs('db', 'Bound')}`));
    use('db: Plain');
    expect(await rig.planned()).toBe('delete:data_0--db_0 forget:data_0');
    await rig.update();
    expect([ran(), rig.file('data_0')]).toEqual(['unbind:db_0', undefined]);
  });

  test('outlives an undeploy, but not a replacement', async () => {
    await deployed(data());
    await rig.update({ replace: ['data'] });
    expect(ran()).toContain('delete:data_0');
    await rig.undeploy();
    expect([ran(), await rig.planned()]).toEqual(['', 'create:data_0']);
  });

  test('keeps its host from being deleted', async () => {
    await deployed('vm: Plain', data(`, ${hostedOn('vm')}`));
    await expect(rig.undeploy()).rejects.toThrow('data_0 is retained, and this would delete its host vm_0');
  });
});

test('a replacement that may come is refused up front if it could not be created first', async () => {
  const nodes = (mode: string, port: number) => [
    `source: Mutable, ${props(`mode: ${mode}`)}`,
    `db: Plain, ${input(urlOf('source'))}`,
    app(port, `, ${needs('db')}`),
  ];
  rig.behave = ({ inputs }) => ({ url: inputs.mode ?? 'none' });
  await deployed(...nodes('a', 1));
  use(...nodes('b', 2));
  await expect(rig.update()).rejects.toMatchObject({ diagnostics: [{ code: 'cannot-create-first' }] });
  expect(rig.ran()).toBe('');
});

test('a guest that can come up only after the rollout is not shown as created first', async () => {
  const nodes = (port: number) => [
    app(port, ', instance_count: 2', ', opera.batch: 1'),
    `job: Mutable, ${needs('app')}`,
    `guest: Plain, requirements: [host: app, dependency: job]`,
  ];
  await deployed(...nodes(1));
  use(...nodes(2));
  const first = (await rig.plan()).changes.filter(({ createBeforeDestroy }) => createBeforeDestroy);
  expect(first.map(({ id }) => id)).toEqual(['app_0', 'app_1']);
});

test('nor is one whose old host outlasts a rollout only for the sake of that rollout', async () => {
  const apps = (port: number, more = '') => app(port, `, instance_count: 2${more}`, ', opera.batch: 1');
  await deployed(
    'vm: Plain',
    apps(1, `, ${needs('vm', 'Bound')}`),
    'guest: Mutable, requirements: [host: vm, dependency: app]',
  );
  use(apps(2), `guest: Mutable, ${needs('app')}`);
  const { changes } = await rig.update();
  expect(changes.filter(({ createBeforeDestroy }) => createBeforeDestroy).map(({ id }) => id)).toEqual([
    'app_0',
    'app_1',
  ]);
  expect(ran()).toMatch(/delete:guest_0 delete:vm_0 create:guest_0$/);
});

test('a guest that is still on an old generation goes before that host, in its batch', async () => {
  const nodes = (port: number, mode: string) => [
    `app: Mutable, metadata: { ${FIRST}, opera.batch: 2 }, ${props(`port: ${port}, mode: ${mode}`)}`,
    `guest: Plain, ${hostedOn('app')}`,
  ];
  await deployed(...nodes(1, 'a'));
  use(...nodes(2, 'a'));
  await failing('create:guest_0', () => rig.update());
  use(...nodes(2, 'b'));
  await rig.update();
  expect(ran()).toMatch(/create:guest_0#\d delete:guest_0#1 delete:app_0#1$/);
});

test.each([
  ['an old generation', 'delete:app_0@1'],
  ['a successor', 'read:app_0'],
])('an undeploy workflow also deletes %s', async (_, broken) => {
  const workflow =
    '  workflows: { undeploy: { steps: { down: { target: app, activities: [delegate: undeploy] } } } }\n';
  const write = (port: number) => rig.write('service.yaml', template([app(port)]) + workflow);
  write(1);
  await rig.deploy();
  write(2);
  await failing(broken, () => rig.update());
  await rig.undeploy({ resume: true });
  expect(ran().split(' ').sort()).toEqual(['delete:app_0#1', 'delete:app_0#2']);
  expect([...rig.store.documents.keys()].filter((key) => key.includes('@'))).toEqual([]);
});

test('a rollback that failed while it built the successors of a host and its guest can be finished', async () => {
  const guest = `guest: Plain, ${hostedOn('app')}`;
  await deployed(app(1), guest);
  use(app(2), guest);
  await rig.update();
  await failing('read:app_0', () => rollback(rig.common));
  await rollback({ ...rig.common, run: 1 });
  expect(rig.attribute('app_0', 'port')).toBe(1);
});

test('instances that are all one batch stay so when their run is finished', async () => {
  const nodes = (port: number) => [
    app(port, ', instance_count: 2', ', opera.batch: 2'),
    `job: Plain, instance_count: 2, metadata: { opera.batch: 1 }, ${needs('app')}`,
  ];
  await deployed(...nodes(1));
  use(...nodes(2));
  await failing('read:app_0', () => rig.update());
  await rig.update();
  expect(ran()).toContain('check:app_1#2 delete:job_0 create:job_0 delete:job_1 create:job_1');
});

test("an instance's logs include those of its old generations", async () => {
  await deployed(app(1));
  use(app(2));
  await rig.update();
  expect((await logs({ ...rig.common, instance: 'app_0' })).at(-1)).toMatchObject({ operation: 'Standard.delete' });
});

test('a rename is suggested for a retained node, which would else exist twice', async () => {
  await deployed('db: Plain, metadata: { opera.retain: true }');
  use('store: Plain, metadata: { opera.retain: true }');
  expect((await rig.plan()).warnings).toMatchObject([
    { message: expect.stringMatching(/^db is forgotten, and store/) },
  ]);
});

test('a dependent that is replaced is unbound from an old generation that the plan leaves out', async () => {
  const nodes = (port: number) => [
    app(port, ', instance_count: 2'),
    `job: Plain, ${needs('app')}`,
    `front: Plain, ${props(`port: ${port}`)}, requirements: [dependency: { node: app, relationship: Bound }, dependency: job]`,
  ];
  await deployed(...nodes(1));
  use(...nodes(2));
  await failing('read:app_1', () => rig.update());
  await rig.update({ exclude: ['app'] });
  expect(ran().split(' delete:front_0')[0]!.split(' ').sort()).toEqual(['unbind:app_0#1', 'unbind:app_1#1']);
});

test('a batch that a postponed replacement takes down is warned of at once', async () => {
  const nodes = (port: number) => [
    app(port),
    `db: Plain, ${needs('app')}`,
    `job: Plain, instance_count: 2, metadata: { opera.batch: 1 }, ${needs('db')}`,
  ];
  await deployed(...nodes(1));
  use(...nodes(2));
  expect((await rig.plan()).warnings).toMatchObject([
    { message: 'job_0, job_1 are down at once when db_0 is replaced' },
  ]);
});

test('an undeploy forgets the bindings of a retained node with it', async () => {
  await deployed('db: Plain', `front: Plain, metadata: { opera.retain: true }, ${needs('db')}`);
  await rig.undeploy();
  expect([...rig.store.documents.keys()].filter((key) => key.startsWith('records/'))).toEqual(['records/db_0']);
});

test('what was bound on the target for a successor that was never begun is undone', async () => {
  const nodes = (port: number) => ['db: Full', app(port, `, ${needs('db', 'Everything')}`)];
  await deployed(app(1));
  use(...nodes(2));
  await failing('start:db_0', () => rig.update());
  await rig.update();
  expect([...rig.store.documents.keys()].filter((key) => key.includes('@'))).toEqual([]);
  expect(await rig.planned()).toBe('');
});

test('a guest that leaves a batched host has its successor checked before it goes', async () => {
  const vm = (port: number) =>
    `vm: Plain, instance_count: 2, metadata: { ${FIRST}, opera.batch: 1 }, ${props(`port: ${port}`)}`;
  const guest = 'guest: Full, metadata: { opera.check: Manage.read }';
  await deployed(vm(1), `${guest}, ${hostedOn('vm')}`);
  use(vm(2), `${guest}, ${hostedOn('vm')}`);
  await failing('start:guest_0', () => rig.update());
  use(vm(2), guest);
  await rig.update();
  expect(ran()).toMatch(/check:guest_0\S* .*stop:guest_0/);
});

test('a batch that a postponed replacement of its former host takes down is warned of at once', async () => {
  const nodes = (port: number, hosted: string) => [
    app(port),
    `vm: Plain, ${needs('app')}`,
    `job: Plain, instance_count: 2, metadata: { opera.batch: 1 }${hosted}`,
  ];
  await deployed(...nodes(1, `, ${hostedOn('vm')}`));
  use(...nodes(2, ''));
  expect((await rig.plan()).warnings).toMatchObject([
    { message: 'job_0, job_1 are down at once when vm_0 is replaced' },
  ]);
});

test('a part-built successor is not finished on a host that is replaced', async () => {
  const nodes = (hostPort: number, port: number) => [
    `vm: Plain, metadata: { ${FIRST} }, ${props(`port: ${hostPort}`)}`,
    app(port, `, ${hostedOn('vm')}`),
  ];
  await deployed(...nodes(1, 1));
  use(...nodes(1, 2));
  await failing('create:app_0', () => rig.update());
  use(...nodes(2, 2));
  await rig.update();
  expect(ran()).toBe('delete:app_0#2 create:vm_0#2 create:app_0#3 check:app_0#3 delete:app_0#1 delete:vm_0#1');
});

test('a binding that only its target had begun goes with the old generation, also under --target', async () => {
  const nodes = (port: number) => [
    app(port),
    `job: Plain, ${needs('app')}`,
    `front: Plain, ${needs('app', 'Everything')}`,
  ];
  use(...nodes(1));
  await failing('create:job_0', () => rig.deploy());
  use(...nodes(2));
  await failing('read:app_0', () => rig.update({ targets: ['app'] }));
  await rig.update({ targets: ['app'] });
  expect([...rig.store.documents.keys()].filter((key) => key.includes('@'))).toEqual([]);
});

test('a binding is undone on its machine, after the replacement of that machine was taken back', async () => {
  const vm = (cpus: number) =>
    `vm: tosca.nodes.Compute, attributes: { private_address: box }, capabilities: { host: { ${props(`num_cpus: ${cpus}`)} } }`;
  const bound = app(1, ', requirements: [host: vm, dependency: { node: db, relationship: Bound }]');
  await deployed(vm(1), 'db: Plain', bound);
  use(vm(2), 'db: Plain', bound);
  await failing('create:app_0', () => rig.update());
  use(vm(1), app(1, `, ${hostedOn('vm')}`));
  await rig.update();
  expect(ran()).toBe('unbind:db_0#1 delete:app_0#2 delete:db_0');
});

test.each([
  ['the same', () => 'same', 'create:app_0#2 check:app_0#2 delete:app_0#1'],
  [
    'another',
    (generation: unknown) => `u${generation as number}`,
    'create:app_0#2 check:app_0#2 delete:job_0 create:job_0 delete:app_0#1',
  ],
])('a reader of a successor that gives %s value is replaced only if it differs', async (_, urlFor, operations) => {
  rig.behave = ({ inputs }) => ({ url: urlFor(inputs.opera_generation) });
  const job = `job: Plain, ${needs('app')}, ${input(urlOf('app'))}`;
  await deployed(app(1), job);
  use(app(2), job);
  expect(await rig.planned()).toContain('replace?:job_0');
  await rig.update();
  expect([ran(), await rig.planned()]).toEqual([operations, '']);
  expect(rig.warnings.some((message) => message.startsWith('job_0 was kept'))).toBe(!operations.includes('job'));
});

test.each([
  ['created first', FIRST],
  ['torn down first', 'opera.retries: 0'],
])('a reader that outlives a target which is %s is named, also after a failure', async (_, key) => {
  rig.behave = () => ({ url: 'same' });
  const nodes = (port: number) => [
    `app: Plain, metadata: { ${key} }, ${props(`port: ${port}`)}`,
    `job: Plain, ${needs('app')}, ${input(urlOf('app'))}`,
  ];
  await deployed(...nodes(1));
  use(...nodes(2));
  await failing('create:app_0', () => rig.update());
  await rig.update();
  expect(ran()).not.toContain('job');
  expect(rig.warnings).toContainEqual(expect.stringMatching(/^job_0 was kept.*app_0 is lost$/));
  expect((await rig.plan()).warnings).toEqual([]);
});

test('a dependent goes back with its target, whatever else it reads', async () => {
  const nodes = (port: number) => [
    app(port),
    'other: Plain',
    `job: Plain, ${needs('app')}, ${input(urlOf('other'))}`,
    `last: Plain, ${needs('job')}`,
  ];
  await deployed(...nodes(1));
  use(...nodes(2));
  await failing('create:last_0', () => rig.update());
  use(...nodes(1));
  await rig.update();
  expect(ran()).toContain('delete:job_0 create:job_0');
});

test('a requirement that is added between two successors does not stop a run that a rollout holds up', async () => {
  const nodes = (port: number, more: string) => [
    `base: Plain, ${props(`port: ${port}`)}`,
    `pool: Mutable, instance_count: 2, metadata: { opera.batch: 1 }, ${props(`mode: ${urlOf('base')}`)}`,
    app(port, `, ${needs('pool', 'Bound')}`),
    `job: Plain, metadata: { ${FIRST} }, ${props(`port: ${port}`)}${more}`,
  ];
  rig.behave = ({ inputs }) => ({ url: `u${inputs.port as number}` });
  await deployed(...nodes(1, ''));
  use(...nodes(2, `, ${needs('app')}`));
  await rig.update();
  expect([ran(), await rig.planned()]).toEqual([expect.stringContaining('create:job_0#2'), '']);
});

test('a requirement on a later rollout, added to a node that is created first, is shown as bound twice', async () => {
  const nodes = (port: number, more: string) => [
    `base: Plain, ${props(`port: ${port}`)}`,
    `mid: Mutable, ${props(`mode: ${urlOf('base')}`)}`,
    `pool: Plain, instance_count: 2, metadata: { opera.batch: 1 }, ${input(urlOf('mid'))}`,
    app(port, more),
  ];
  rig.behave = ({ inputs }) => ({ url: `u${(inputs.port ?? 'new') as string}` });
  await deployed(...nodes(1, ''));
  use(...nodes(2, `, ${needs('pool', 'Bound')}`));
  expect(await rig.planned()).toContain('rebind:app_0--pool_0');
  await rig.update();
  expect(await rig.planned()).toBe('');
});

test('a guest that needs all batches of a later rollout is not shown as created first', async () => {
  const nodes = (port: number) => [
    `vm: Mutable, instance_count: 2, metadata: { opera.batch: 1 }, ${props(`mode: m${port}`)}`,
    app(port, `, ${hostedOn('vm')}`, ', opera.batch: 1'),
    `plugin: Plain, ${hostedOn('app')}`,
    `job: Plain, ${hostedOn('app')}, ${input(urlOf('plugin'))}`,
  ];
  await deployed(...nodes(1));
  use(...nodes(2));
  const { changes, warnings } = await rig.plan();
  expect(changes.filter((it) => it.createBeforeDestroy).map(({ id }) => id)).toEqual([
    'app_0',
    'plugin_0',
    'app_1',
    'plugin_1',
  ]);
  expect(warnings).toMatchObject([
    { message: expect.stringMatching(/^job_0, job_1 are down from the batch of the host/) },
  ]);
});

test.each(['replace', 'warn'] as const)(
  'a dependent stays if what it waited for is never renewed, under %s',
  async (onImmutable) => {
    rig.behave = () => ({ url: 'same' });
    const nodes = (mode: string) => [
      app(1),
      `base: Mutable, ${props(`mode: ${mode}`)}`,
      `mid: Mutable, ${props(`mode: ${urlOf('base')}`)}`,
      `job: Plain, ${needs('app')}, ${input(urlOf('mid'))}`,
    ];
    await deployed(...nodes('a'));
    use(...nodes('b'));
    await rig.update({ replace: ['app'], onImmutable });
    expect([ran(), await rig.planned()]).toEqual([expect.not.stringContaining('job'), '']);
  },
);

test.each([
  ['create:job_0', FIRST],
  ['create:front_0', FIRST],
  ['create:front_0', 'opera.retries: 0'],
])('a node that is first created on a new target owes it no update, after %s failed under %s', async (step, key) => {
  const nodes = (port: number) => [
    `app: Plain, metadata: { ${key} }, ${props(`port: ${port}`)}`,
    `job: Plain, ${needs('app')}`,
    `front: Mutable, ${needs('app', 'Everything')}`,
  ];
  use(...nodes(1));
  await failing(step, () => rig.deploy());
  use(...nodes(2));
  await failing('add_target:front_0--app_0', () => rig.update());
  await rig.update();
  expect([ran(), await rig.planned()]).toEqual([expect.not.stringContaining('apply'), '']);
});

test('a dependent that cannot outlive a rollout of a later round is not shown as created first', async () => {
  const nodes = (port: number) => [
    `base: Plain, ${props(`port: ${port}`)}`,
    app(1, `, instance_count: 2, ${input(urlOf('base'))}`, ', opera.batch: 1'),
    `job: Plain, metadata: { ${FIRST} }, ${props(`port: ${port}`)}, ${needs('app')}`,
  ];
  await deployed(...nodes(1));
  use(...nodes(2));
  const { changes, warnings } = await rig.plan();
  expect(changes.find(({ id }) => id === 'job_0')!.createBeforeDestroy).toBeFalsy();
  expect(warnings).toMatchObject([{ message: 'job_0 is down for the whole rollout of app' }]);
});

test("--target on a host whose replacement is taken back deletes its guest's part-built successor first", async () => {
  const nodes = (port: number) => [
    `vm: Plain, metadata: { ${FIRST} }, ${props(`port: ${port}`)}`,
    `app: Plain, ${hostedOn('vm')}`,
  ];
  await deployed(...nodes(1));
  use(...nodes(2));
  await failing('create:app_0', () => rig.update());
  use(...nodes(1));
  await rig.update({ targets: ['vm'] });
  expect([ran(), await rig.planned()]).toEqual(['delete:app_0#2 delete:vm_0#2', '']);
});

test('a dependent that moves onto a batched target serves until the batch of its own host', async () => {
  const pool = (port: number) => app(port, ', instance_count: 2', ', opera.batch: 1');
  const job = `job: Plain, metadata: { ${FIRST} }`;
  await deployed(pool(1), `${job}, instance_count: 2, ${needs('app')}`);
  use(pool(2), `${job}, ${hostedOn('app')}`);
  await rig.update();
  expect(ran().match(/\S*job\S*/g)).toEqual(['create:job_0#2', 'delete:job_0#1', 'create:job_1#2', 'delete:job_1#1']);
});

test('the old generation of a node that was passed the mark is told its number', async () => {
  const nodes = (port: number) => [
    `config: tosca.nodes.Root, interfaces: { Standard: { create: { implementation: op.yaml, inputs: { port: ${port} } }, stop: op.yaml } }`,
    app(port, `, ${needs('config')}`),
  ];
  await deployed(...nodes(1));
  use(...nodes(2));
  await rig.update();
  expect(ran().match(/\S*config\S*/g)).toEqual(['create:config_0#2', 'stop:config_0#1']);
});
