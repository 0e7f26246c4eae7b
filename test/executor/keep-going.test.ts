import { expect, test } from 'vitest';
import { IncompleteRefresh } from '../../src/commands/refresh.js';
import { hostedOn, input, needs, props, template, urlOf } from '../planner/template.js';
import { deployedRig, refusalOf, rigWith } from './support.js';

const keepGoing = true;
const messages = async (command: Promise<unknown>) => (await refusalOf(command)).map(({ message }) => message);

test('a deploy skips only what depends on a failure, and names both', async () => {
  const rig = rigWith('a: Plain', `b: Plain, ${needs('a')}`, `c: Plain, ${needs('b')}`, 'd: Plain', 'e: Plain');
  rig.breakOn('create:a_0');
  rig.breakOn('create:d_0');
  expect(await messages(rig.deploy({ keepGoing }))).toEqual([
    expect.stringContaining('a_0: Standard.create failed'),
    expect.stringContaining('d_0: Standard.create failed'),
    'Skipped because of what failed: b_0, c_0',
  ]);
  expect(rig.ran()).toBe('create:e_0');
});

test('an undeploy keeps what a failed instance requires', async () => {
  const rig = await deployedRig('vm: Plain', `app: Plain, ${hostedOn('vm')}`, `other: Plain, ${hostedOn('vm')}`);
  rig.breakOn('delete:app_0');
  expect((await messages(rig.undeploy({ keepGoing })))[1]).toBe('Skipped because of what failed: vm_0');
  expect(rig.ran()).toBe('delete:other_0');
});

test('a failed teardown stops its own rebuild, and not that of a neighbour on its host', async () => {
  const nodes = (port: number) => [
    'vm: Plain',
    ...['a', 'b'].map((name) => `${name}: Plain, ${hostedOn('vm')}, ${props(`port: ${port}`)}`),
  ];
  const rig = await deployedRig(...nodes(1));
  rig.write('service.yaml', template(nodes(2)));
  const mend = rig.breakOn('delete:a_0');
  await refusalOf(rig.update({ keepGoing }));
  expect(rig.ran()).toBe('delete:b_0 create:b_0');
  mend();
  await rig.update();
  expect(rig.ran()).toBe('delete:a_0 create:a_0');
});

test('later rounds run for the unaffected, and do not try the failed operation again', async () => {
  const nodes = (port: number) =>
    ['a', 'b'].flatMap((name) => [
      `${name}: Plain, ${props(`port: ${port}`)}`,
      `${name}_user: Plain, ${input(urlOf(name))}`,
    ]);
  const rig = rigWith(...nodes(1));
  let failures = 0;
  rig.behave = ({ instance, operation, inputs }) => {
    if (instance === 'a_0' && operation === 'create' && inputs.port === 2) throw new Error(`failure ${++failures}`);
    return { url: `port ${inputs.port}` };
  };
  await rig.deploy();
  rig.ran();
  rig.write('service.yaml', template(nodes(2)));
  expect(await messages(rig.update({ keepGoing }))).toEqual([
    expect.stringContaining('failure 1'),
    'Skipped because of what failed: a_user_0',
  ]);
  expect(rig.ran()).toBe('delete:a_0 delete:b_0 create:b_0 delete:b_user_0 create:b_user_0');
});

test('a refresh reads the rest after a failure, and still shows what moved', async () => {
  const rig = await deployedRig('a: Plain', 'b: Plain');
  rig.behave = () => ({ url: 'moved' });
  rig.breakOn('read:a_0');
  const thrown = await rig.refresh().catch((reason: unknown) => reason);
  expect(thrown instanceof IncompleteRefresh && thrown.report.changes.map(({ id }) => id)).toEqual(['b_0']);
  expect(rig.attribute('b_0', 'url')).toBe('moved');
});

test.each([
  [1, ['x_0', 'y_0']],
  [2, ['base_0', 'x_0']],
])('with %i workers, the first to start are %j', async (workers, first) => {
  const rig = rigWith('x: Plain', 'y: Plain', 'base: Plain', `top: Plain, ${needs('base')}`);
  await rig.deploy({ workers });
  expect(rig.performed.slice(0, 2).map(({ instance }) => instance)).toEqual(first);
});
