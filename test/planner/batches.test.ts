import { describe, expect, test } from 'vitest';
import { refusalOf } from '../executor/support.js';
import { dyingAt } from '../storage/dying-store.js';
import { deployed, failing, rig, use, useRig } from './shared-rig.js';
import { hostedOn, input, needs, operation, props, urlOf } from './template.js';

useRig();

const short = (operations: string) =>
  operations
    .replaceAll('add_target:front_0--', 'bind:')
    .replaceAll('remove_target:front_0--', 'unbind:')
    .replaceAll('read:', 'check:');
const ran = () => short(rig.ran());
const app = (properties: string, keys = 'opera.batch: 1', count = 3) =>
  `app: Mutable, instance_count: ${count}, metadata: { opera.check: Manage.read, ${keys} }, ${props(properties)}`;
const front = `front: Plain, ${needs('app', 'Bound')}`;
const replacing = (id: string) => `unbind:${id} delete:${id} create:${id} check:${id} bind:${id}`;
const warnings = async () => (await rig.plan()).warnings.map(({ message }) => message);

describe('a batched replacement', () => {
  test('finishes, checks and binds each batch before the next, however many workers there are', async () => {
    await deployed(app('port: 1'), front);
    use(app('port: 2'), front);
    const { changes } = await rig.plan();
    expect(changes.filter(({ kind }) => kind === 'node').map(({ batch }) => batch)).toEqual(
      [1, 2, 3].map((number) => ({ number, count: 3 })),
    );
    await rig.update({ workers: 4 });
    expect([ran(), await rig.planned()]).toEqual([['app_0', 'app_1', 'app_2'].map(replacing).join(' '), '']);
  });

  test('takes a share of the instances, rounded down', async () => {
    await deployed(app('port: 1', 'opera.batch: 50%', 5));
    use(app('port: 2', 'opera.batch: 50%', 5));
    expect((await rig.plan()).changes.map(({ batch }) => batch!.number)).toEqual([1, 1, 2, 2, 3]);
  });

  test('takes that share of those that run, also while more are added', async () => {
    await deployed(app('port: 1', 'opera.batch: 50%', 2));
    use(app('port: 2', 'opera.batch: 50%', 4));
    await rig.update();
    expect(ran().match(/(delete|check):app_[01]/g)).toEqual([
      'delete:app_0',
      'check:app_0',
      'delete:app_1',
      'check:app_1',
    ]);
  });

  test('is left pending with one warning for all its instances', async () => {
    await deployed(app('port: 1'));
    use(app('port: 2'));
    expect((await rig.plan({ onImmutable: 'warn' })).warnings).toMatchObject([
      { message: 'The change to port would replace app_0, app_1, app_2, and stays pending' },
    ]);
  });

  test('stops at a failure, also under --keep-going, and goes on from the check', async () => {
    await deployed(app('port: 1'), front);
    use(app('port: 2'), front);
    expect(short(await failing('read:app_1', () => rig.update({ workers: 4, keepGoing: true })))).toBe(
      `${replacing('app_0')} unbind:app_1 delete:app_1 create:app_1`,
    );
    await rig.update();
    expect(ran()).toBe(`check:app_1 bind:app_1 ${replacing('app_2')}`);
  });

  test('that is taken back changes only what it reached, the broken instance first', async () => {
    await deployed(app('port: 1'), front);
    use(app('port: 2'), front);
    await failing('read:app_1', () => rig.update());
    use(app('port: 1'), front);
    await rig.update();
    expect(ran()).toBe(`delete:app_1 create:app_1 check:app_1 bind:app_1 ${replacing('app_0')}`);
  });

  test('updates a dependent after each batch, with what has been rolled out so far', async () => {
    const ports = '{ get_property: [app, port] }';
    const inputs = `inputs: { ports: ${ports}, urls: ${urlOf('app')} }`;
    const reader = `front: Mutable, ${needs('app')}, interfaces: { Standard: { ${inputs} }, Manage: { ${inputs} } }`;
    rig.behave = ({ operation, inputs }) => (operation === 'create' ? { url: `u${inputs.port as number}` } : {});
    await deployed(app('port: 1', undefined, 2), reader);
    use(app('port: 2', undefined, 2), reader);
    await rig.update();
    const told = rig.performed
      .filter(({ instance }) => instance === 'front_0')
      .map(({ inputs }) => [inputs.ports, inputs.urls].join(' '));
    expect([told, await rig.planned()]).toEqual([['2,1 u2,u1', '2,2 u2,u2'], '']);
  });

  test('updates a batched dependent no faster than its own batch size', async () => {
    const fronts = `front: Mutable, instance_count: 2, metadata: { opera.batch: 1, opera.check: Manage.read }, ${needs('app')}`;
    await deployed(app('port: 1', undefined, 2), fronts);
    use(app('port: 2', undefined, 2), fronts);
    await rig.update({ workers: 4 });
    const inTurn = 'apply:front_0 check:front_0 apply:front_1 check:front_1';
    expect(
      ran()
        .match(/\w+:front_\d/g)!
        .join(' '),
    ).toBe(`${inTurn} ${inTurn}`);
  });

  test.each([2, 3, 4, 5, 6])('stays within its plan if a kill at write %i left a dependent unbound', async (at) => {
    const nodes = (port: number) => [app('port: 1', undefined, 1), `${front}, ${props(`port: ${port}`)}`];
    await deployed(...nodes(1));
    use(...nodes(2));
    rig.openStore = async () => dyingAt(rig.store, at, () => {});
    await expect(rig.update({ replace: ['app'] })).rejects.toThrow();
    rig.openStore = async () => rig.store;
    await rig.update();
    expect(await rig.planned()).toBe('');
  });

  test("takes guests along in their host's batch", async () => {
    const guest = `guest: Plain, metadata: { opera.batch: 2 }, ${hostedOn('app')}`;
    const behind = `front: Plain, ${needs('guest', 'Bound')}`;
    await deployed(app('port: 1', undefined, 2), guest, behind);
    use(app('port: 2', undefined, 2), guest, behind);
    await rig.update();
    const batch = (n: number) =>
      `unbind:guest_${n} delete:guest_${n} delete:app_${n} create:app_${n} check:app_${n} create:guest_${n} bind:guest_${n}`;
    expect(ran()).toBe(`${batch(0)} ${batch(1)}`);
  });

  test.each([
    ['db', 'down at once, as db_0 is torn down first'],
    ['agent', 'down for the whole rollout of agent'],
  ])('shows no batch for a guest that goes down early with %s, or for its own guests', async (needed, outage) => {
    const nodes = (port: number) => [
      `db: Plain, ${props(`port: ${port}`)}`,
      app(`port: ${port}`, undefined, 2),
      `agent: Plain, ${hostedOn('app')}`,
      `guest: Plain, requirements: [host: app, dependency: ${needed}]`,
      `plugin: Plain, ${hostedOn('guest')}`,
    ];
    await deployed(...nodes(1));
    use(...nodes(2));
    const batched = (await rig.plan()).changes.filter(({ kind, batch }) => kind === 'node' && batch);
    expect(batched.map(({ id }) => id)).toEqual(['app_0', 'agent_0', 'app_1', 'agent_1']);
    expect(await warnings()).toEqual([`guest_0, guest_1, plugin_0, plugin_1 are ${outage}`]);
    await rig.update();
    expect(ran()).toMatch(/delete:guest_1 .*delete:app_0/);
  });

  test('warns of a dependent that is down throughout', async () => {
    const job = `job: Plain, ${needs('app')}`;
    await deployed(app('port: 1', undefined, 2), job);
    use(app('port: 2', undefined, 2), job);
    expect(await warnings()).toEqual(['job_0 is down for the whole rollout of app']);
    await rig.update();
    expect(ran()).toMatch(/^delete:job_0 delete:app_0 .* check:app_1 create:job_0$/);
  });

  test('warns of instances that go down together with an unbatched node', async () => {
    const nodes = (port: number) => [
      `db: Plain, ${props(`port: ${port}`)}`,
      `app: Plain, instance_count: 2, metadata: { opera.batch: 1 }, ${needs('db')}`,
    ];
    await deployed(...nodes(1));
    use(...nodes(2));
    expect(await warnings()).toEqual(['app_0, app_1 are down at once, as db_0 is torn down first']);
  });

  test('warns of instances that go down together if a node turns out to be replaced', async () => {
    const nodes = (port: number) => [
      `store: Plain, ${props(`port: ${port}`)}`,
      `db: Plain, ${input(urlOf('store'))}`,
      `app: Plain, instance_count: 2, metadata: { opera.batch: 1 }, ${needs('db')}`,
    ];
    await deployed(...nodes(1));
    use(...nodes(2));
    expect(await warnings()).toEqual(['app_0, app_1 are down at once if db_0 is replaced']);
  });

  test('shows that a binding which reads its source is made again if that is rerun afterwards', async () => {
    const reading = `{ type: Bound, interfaces: { Configure: { inputs: { from: ${urlOf('SOURCE')} } } } }`;
    const dependent = `front: Plain, metadata: { opera.on_edit: rerun }, ${needs('app', reading)}, ${operation('create', 'front.yaml')}`;
    rig.write('front.yaml', 'first');
    await deployed(app('port: 1'), dependent);
    use(app('port: 2'), dependent);
    rig.write('front.yaml', 'second');
    await failing('delete:app_0', () => rig.update());
    await rig.update();
    expect([ran().split(' ').at(-1), await rig.planned()]).toEqual(['create:front_0', '']);
  });

  test('stops under --keep-going when the update of a dependent fails, and does not try that again', async () => {
    const nodes = (port: number) => [app(`port: ${port}`), `front: Mutable, ${needs('app', 'Bound')}`];
    await deployed(...nodes(1));
    use(...nodes(2));
    let tries = 0;
    rig.behave = ({ operation }) => {
      if (operation === 'apply' && ++tries === 1) throw new Error('told to fail');
    };
    await refusalOf(rig.update({ keepGoing: true }));
    expect([tries, ran()]).toEqual([1, replacing('app_0')]);
  });

  test('leaves running, under --keep-going, the dependents that could not be brought up again', async () => {
    const nodes = (port: number) => [
      app(`port: ${port}`, 'opera.batch: 1', 2),
      `job: Plain, instance_count: 2, ${needs('app')}, ${input(urlOf('app'))}`,
    ];
    rig.behave = ({ operation, inputs }) => (operation === 'create' ? { url: `port-${inputs.port}` } : {});
    await deployed(...nodes(1));
    use(...nodes(2));
    expect(short(await failing('delete:app_1', () => rig.update({ keepGoing: true })))).toBe(
      'delete:app_0 create:app_0 check:app_0',
    );
  });

  test('binds the batch that failed to dependents with batches of their own, before it goes on', async () => {
    const nodes = (port: number) => [
      app(`port: ${port}`),
      `front: Mutable, instance_count: 2, metadata: { opera.batch: 1 }, ${needs('app', 'Bound')}`,
    ];
    await deployed(...nodes(1));
    use(...nodes(2));
    await failing('create:app_0', () => rig.update());
    await rig.update();
    expect(ran()).toMatch(/bind:app_0 .*add_target:front_1--app_0 .*unbind:app_1/);
  });

  test('checks a dependent after each batch, if its check is added along with the release', async () => {
    const fronts = (keys: string) =>
      `front: Mutable, instance_count: 2, metadata: { opera.batch: 1${keys} }, ${needs('app', 'Bound')}`;
    await deployed(app('port: 1'), fronts(''));
    use(app('port: 2'), fronts(', opera.check: Manage.read'));
    await rig.update();
    expect(ran()).toContain('bind:app_0 apply:front_0 check:front_0 ');
  });

  test('shows that a dependent which may be replaced after the rollout is bound again then', async () => {
    const nodes = (port: number) => [
      app(`port: ${port}`),
      `front: Plain, ${needs('app', 'Bound')}, ${input(urlOf('app'))}`,
    ];
    rig.behave = ({ operation, inputs }) => (operation === 'create' ? { url: `port-${inputs.port}` } : {});
    await deployed(...nodes(1));
    use(...nodes(2));
    await failing('create:app_0', () => rig.update());
    expect(await rig.planned()).toContain('replace?:front_0 rebind:front_0--app_0');
    await rig.update();
    expect(await rig.planned()).toBe('');
  });

  test('warns when it is taken past an instance that failed', async () => {
    await deployed(app('port: 1'));
    use(app('port: 2'));
    await failing('read:app_0', () => rig.update());
    expect((await rig.plan({ exclude: ['app_0'] })).warnings[0]!.message).toContain('goes on while app_0 stays down');
    expect((await rig.plan()).changes[0]!.reasons[0]!.text).toBe('it runs, and only its check is still to pass');
  });

  test('that fails again under deploy --resume is not told to undeploy', async () => {
    await deployed(app('port: 1'));
    use(app('port: 2'));
    rig.breakOn('read:app_0');
    await refusalOf(rig.update());
    const failures = await refusalOf(rig.deploy({ resume: true }));
    expect(failures.at(-1)!.hint).toBe("Mend the cause, then go on with 'opera deploy --resume'.");
  });

  test('warns of instances that go down together because what they were built on leaves', async () => {
    const batched = (port: number) =>
      `app: Plain, instance_count: 2, metadata: { opera.batch: 1 }, ${props(`port: ${port}`)}`;
    await deployed('db: Plain', `${batched(1)}, ${needs('db')}`);
    use(batched(2));
    expect(await warnings()).toEqual(['app_0, app_1 are down at once, as db_0 is torn down first']);
  });

  test('shows that a replaced dependent is bound twice to an instance that a failed run left down', async () => {
    const dependent = (port: number) => `front: Mutable, ${props(`port: ${port}`)}, ${needs('app', 'Bound')}`;
    await deployed(app('port: 1'), dependent(1));
    use(app('port: 2'), dependent(1));
    await failing('create:app_0', () => rig.update());
    use(app('port: 2'), dependent(2));
    expect(await rig.planned()).toContain('rebind:front_0--app_0');
    await rig.update();
    expect(await rig.planned()).toBe('');
  });

  test('waits for the rollout of what it requires', async () => {
    const web = (port: number) =>
      `front: Plain, instance_count: 2, metadata: { opera.batch: 1 }, ${props(`port: ${port}`)}, ${needs('app', 'Bound')}`;
    await deployed(web(1), app('port: 1', undefined, 2));
    use(web(2), app('port: 2', undefined, 2));
    await rig.update();
    const nodes = rig
      .ran()
      .split(' ')
      .filter((step) => /^(create|delete)/.test(step));
    expect(nodes).toEqual(['app_0', 'app_1', 'front_0', 'front_1'].flatMap((id) => [`delete:${id}`, `create:${id}`]));
    expect(await rig.planned()).toBe('');
  });
});

describe('a batched update in place', () => {
  test('checks each batch before the next, and a resume repeats only the check', async () => {
    await deployed(app('mode: a'), front);
    use(app('mode: b'), front);
    expect(short(await failing('read:app_1', () => rig.update({ workers: 4 })))).toBe(
      'apply:app_0 check:app_0 apply:app_1',
    );
    await rig.update({ workers: 4 });
    expect(ran()).toBe('check:app_1 apply:app_2 check:app_2');
  });

  test('records nothing of a reader that the plan left pending', async () => {
    const reader = (owner: string) => `job: Plain, metadata: { owner: ${owner} }, ${input(urlOf('app'))}`;
    rig.behave = () => ({ url: 'same' });
    await deployed(app('mode: a'), reader('ops'));
    use(app('mode: b'), reader('dev'));
    expect((await rig.update({ onImmutable: 'warn' })).recorded).toBeUndefined();
    expect((await rig.plan()).recorded).toMatchObject([{ id: 'job_0' }]);
  });

  test('that is taken back is not checked before it is undone', async () => {
    await deployed(app('mode: a'), front);
    use(app('mode: b'), front);
    await failing('read:app_0', () => rig.update());
    use(app('mode: a'), front);
    await rig.update();
    expect(ran()).toBe('apply:app_0 check:app_0');
  });
});

test('a first deploy and an undeploy are not batched', async () => {
  use(app('port: 1'), front);
  expect((await rig.plan()).changes.filter(({ batch }) => batch)).toEqual([]);
  await rig.deploy();
  expect((await rig.plan({ destroy: true })).changes.filter(({ batch }) => batch)).toEqual([]);
});

test.each(['opera.batch: 0', 'opera.batch: 101%', 'opera.batch: half', 'opera.retain: maybe'])(
  '%s is refused at its line',
  async (key) => {
    use(app('port: 1', key));
    await expect(rig.plan()).rejects.toMatchObject({
      diagnostics: [{ code: 'bad-metadata', location: { line: expect.any(Number) } }],
    });
  },
);

test.each(['check', 'refresh', 'update'])('opera.%s may not be an operation that tears down', async (key) => {
  use(`app: Plain, metadata: { opera.${key}: Standard.delete }`);
  expect(await refusalOf(rig.plan())).toMatchObject([{ code: 'bad-metadata', location: { file: expect.any(String) } }]);
});

test('a dependent that the same edit lets outlive its target keeps to its batches', async () => {
  const nodes = (port: number, relationship: string) => [
    `db: Plain, ${props(`port: ${port}`)}`,
    `job: Plain, instance_count: 2, metadata: { opera.batch: 1 }, ${props(`port: ${port}`)}, ${needs('db', relationship)}`,
  ];
  await deployed(...nodes(1, 'DependsOn'));
  use(...nodes(2, 'Bound'));
  await rig.update();
  expect(ran().replaceAll(/ add_target:\S+/g, '')).toBe(
    'delete:db_0 create:db_0 delete:job_0 create:job_0 delete:job_1 create:job_1',
  );
});

test('--keep-going rolls out a template that has nothing to do with the one that failed', async () => {
  const nodes = (port: number) => [
    app(`port: ${port}`, undefined, 2),
    app(`port: ${port}`, undefined, 2).replace('app', 'job'),
  ];
  await deployed(...nodes(1));
  use(...nodes(2));
  expect(short(await failing('create:app_0', () => rig.update({ keepGoing: true })))).toBe(
    'delete:app_0 delete:job_0 create:job_0 check:job_0 delete:job_1 create:job_1 check:job_1',
  );
});

test('--keep-going ends when several rollouts wait for a node that failed', async () => {
  const nodes = (port: number) => [
    `db: Mutable, ${props(`mode: m${port}`)}`,
    ...['a', 'b'].map(
      (name) =>
        `${name}: Plain, instance_count: 2, metadata: { opera.batch: 1 }, ${props(`port: ${port}`)}, ${needs('db', 'Bound')}`,
    ),
  ];
  await deployed(...nodes(1));
  use(...nodes(2));
  expect(await failing('apply:db_0', () => rig.update({ keepGoing: true }))).toBe('');
});

test.each([
  ['', 'delete:app_1'],
  [', opera.create_before_destroy: true', 'delete:app_0@1'],
])('a retry keeps to the batches of a reader that the rollout had spared (%s)', async (mark, broken) => {
  rig.behave = ({ operation, inputs }) => (operation === 'create' ? { url: `u${inputs.port as number}` } : {});
  const reader = (port: number) =>
    `job: Plain, instance_count: 2, metadata: { opera.batch: 1 }, ${props(`port: ${port}`)}, ${needs('app')}, ${input(urlOf('app'))}`;
  await deployed(app('port: 1', `opera.batch: 1${mark}`, 2), reader(1));
  use(app('port: 2', `opera.batch: 1${mark}`, 2), reader(1));
  await failing(broken, () => rig.update());
  use(app('port: 2', `opera.batch: 1${mark}`, 2), reader(2));
  expect(await rig.planned()).toContain('replace:job_0');
  use(app('port: 2', `opera.batch: 1${mark}`, 2), reader(1));
  await rig.update();
  expect(ran()).toMatch(/^(\S+:app_\S+ )+delete:job_0 create:job_0 delete:job_1 create:job_1$/);
});

describe('the plan warns of what a rollout of a later round takes down:', () => {
  const pair = 'instance_count: 2, metadata: { opera.batch: 1 }';

  test('a dependent whose value is known by then', async () => {
    const nodes = (port: number) => [
      `base: Plain, ${pair}, ${props(`port: ${port}`)}`,
      app(`port: ${port}`, undefined, 2),
      `job: Plain, ${needs('app')}, ${input(urlOf('base'))}`,
      `reader: Plain, ${needs('app')}, ${input(urlOf('app'))}`,
    ];
    await deployed(...nodes(1));
    use(...nodes(2));
    expect(await warnings()).toEqual(['job_0 is perhaps down for the whole rollout of app']);
  });

  test('a guest that leaves its host', async () => {
    const nodes = (port: number, host: string) => [
      `vm: Mutable, ${pair}, ${props(`mode: m${port}`)}`,
      `app: Plain, metadata: { opera.batch: 1, opera.create_before_destroy: true }, ${props(`port: ${port}`)}, ${hostedOn('vm')}`,
      `job: Plain, ${hostedOn(host)}`,
    ];
    await deployed(...nodes(1, 'app'));
    use(...nodes(2, 'vm'));
    expect(await warnings()).toEqual(['job_0, job_1 are down for the whole rollout of app']);
  });
});

test('--keep-going reports what failed for a successor that is planned again', async () => {
  const nodes = (port: number) => [`base: Plain, ${props(`port: ${port}`)}`, `reader: Plain, ${input(urlOf('base'))}`];
  const marked = (port: number) =>
    `app: Plain, instance_count: 2, metadata: { opera.create_before_destroy: true }, ${props(`port: ${port}`)}, ${needs('base', 'Everything')}`;
  await deployed(...nodes(1), marked(1));
  use(...nodes(2), marked(1));
  await failing('delete:base_0', () => rig.update());
  use(...nodes(2), marked(2));
  rig.breakOn('pre_configure_target:app_1--base_0');
  await expect(rig.update({ keepGoing: true })).rejects.toThrow('told to fail');
});

describe('a node that follows a rollout', () => {
  const sees = 'interfaces: { Manage: { inputs: { mode: { get_property: [SELF, mode] } } } }';
  const reader = `front: Mutable, ${needs('app', 'Bound')}, ${props(`mode: ${urlOf('job')}`)}, ${sees}`;
  const applied = () => rig.performed.filter(({ operation }) => operation === 'apply').map(({ inputs }) => inputs.mode);

  test.each([
    ['is down for the whole rollout', needs('app'), ['u2']],
    ['is replaced beside it', 'metadata: {}', ['u2', 'u2']],
  ])('is not updated without the value of one that %s', async (_, more, modes) => {
    rig.behave = ({ operation, inputs }) => (operation === 'create' ? { url: `u${inputs.port as number}` } : {});
    const nodes = (port: number) => [
      app(`port: ${port}`, undefined, 2),
      reader,
      `job: Plain, ${props(`port: ${port}`)}, ${more}`,
    ];
    await deployed(...nodes(1));
    use(...nodes(2));
    await rig.update({ workers: 3 });
    expect([applied().slice(0, modes.length), applied().at(-1), await rig.planned()]).toEqual([modes, 'u2', '']);
  });

  test('ends with the last value of another that follows it too', async () => {
    rig.behave = ({ operation, inputs: { port, mode } }) =>
      ['create', 'apply'].includes(operation) ? { url: String((mode ?? port) as string) } : {};
    const joined = (node: string) => `${props(`mode: { join: [${urlOf(node)}] }`)}, ${sees}`;
    const nodes = (port: number) => [
      app(`port: ${port}`, undefined, 2),
      `front: Mutable, ${needs('app', 'Bound')}, ${joined('cache')}`,
      `cache: Mutable, instance_count: 2, metadata: { opera.batch: 1 }, ${needs('app')}, ${joined('app')}`,
    ];
    await deployed(...nodes(1));
    use(...nodes(2));
    await rig.update();
    const last = rig.performed.findLast(({ instance }) => instance === 'front_0')!;
    expect([last.inputs.mode, await rig.planned()]).toEqual(['2222', '']);
  });

  test('is updated after a target that an earlier round tore down is back', async () => {
    rig.behave = ({ operation, inputs }) => (operation === 'create' ? { url: `u${inputs.port as number}` } : {});
    const nodes = (port: number) => [
      `base: Plain, ${props(`port: ${port}`)}`,
      `app: Plain, instance_count: 2, metadata: { opera.batch: 1 }, ${input(urlOf('base'))}`,
      `db: Plain, ${props(`port: ${port}`)}, ${needs('app', 'Bound')}`,
      'front: Mutable, requirements: [dependency: app, dependency: db]',
    ];
    await deployed(...nodes(1));
    use(...nodes(2));
    await rig.update();
    expect(ran()).toMatch(/create:db_0 .*apply:front_0$/);
  });

  test('is bound batch by batch also if it is a guest of a host that is rolled out', async () => {
    const nodes = (mode: string, port: number) => [
      `vm: Mutable, instance_count: 2, metadata: { opera.batch: 1 }, ${props(`mode: ${mode}`)}`,
      `app: Plain, metadata: { opera.batch: 1 }, ${props(`port: ${port}`)}, ${hostedOn('vm')}`,
      'front: Mutable, requirements: [host: vm, dependency: { node: app, relationship: Bound }]',
    ];
    await deployed(...nodes('a', 1));
    use(...nodes('a', 2));
    await failing('create:app_0', () => rig.update());
    use(...nodes('b', 2));
    await rig.update();
    expect(ran()).toMatch(/ bind:app_0 .*delete:app_1/);
  });
});

test('the plan allows for undoing what a new target did for an instance whose batch never came', async () => {
  await deployed(app('port: 1', undefined, 2));
  use('db: Plain', `${app('port: 2', undefined, 2)}, ${needs('db', 'Everything')}`);
  expect(await rig.planned()).toContain('rebind:app_1--db_0');
  await failing('create:app_0', () => rig.update());
  expect(await rig.planned()).toContain('rebind:app_1--db_0');
});

test('no batch goes down before a node that its binding reads is up again', async () => {
  const told = '{ Configure: { add_target: { inputs: { peer: { get_attribute: [SOURCE, note] } } } } }';
  const nodes = (port: number) => [
    app(`port: ${port}`),
    `front: Plain, attributes: { note: ${urlOf('db')} }, ${needs('app', `{ type: Bound, interfaces: ${told} }`)}`,
    `db: Plain, ${props(`port: ${port}`)}`,
  ];
  await deployed(...nodes(1));
  use(...nodes(2));
  expect(await failing('create:db_0', () => rig.update())).toBe('delete:db_0');
});
