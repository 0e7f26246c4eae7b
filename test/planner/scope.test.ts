import { join } from 'node:path';
import { expect, test } from 'vitest';
import { deployed, failing, rig, use, useRig } from './shared-rig.js';
import { hostedOn, needs, props } from './template.js';

useRig();

test('--exclude leaves its changes pending, and says so', async () => {
  await deployed('a: Plain', 'b: Plain');
  use(`a: Plain, ${props('port: 1')}`, `b: Plain, ${props('port: 1')}`);
  await rig.update({ exclude: ['a'] });
  expect(rig.ran()).toBe('delete:b_0 create:b_0');
  expect(rig.warnings).toEqual(['Changes to a_0 stay pending']);
  expect(await rig.planned()).toBe('replace:a_0');
});

test('--exclude leaves out what needs the node built, and what would tear it down', async () => {
  await deployed('vm: Plain', `guest: Plain, ${hostedOn('vm')}`);
  use(`vm: Plain, ${props('port: 1')}`, `guest: Plain, ${hostedOn('vm')}`, 'db: Plain', `app: Plain, ${needs('db')}`);
  expect(await rig.planned({ exclude: ['guest'] })).toBe('create:db_0 create:app_0');
  expect(await rig.planned({ exclude: ['guest', 'db'] })).toBe('');
});

test('--exclude is kept by a saved plan, and by the advice after a failure', async () => {
  await deployed('a: Plain');
  use('a: Plain', 'b: Plain', 'c: Plain');
  const mend = rig.breakOn('create:c_0');
  await expect(rig.update({ exclude: ['b'] })).rejects.toMatchObject({
    diagnostics: [{ hint: expect.stringContaining("'opera update --exclude b'") }],
  });
  mend();
  const planFile = join(rig.folder, 'saved');
  await rig.plan({ exclude: ['b'], out: planFile });
  await rig.update({ template: undefined, planFile });
  expect(await rig.planned()).toBe('create:b_0');
});

const CHAIN = ['vm: Plain', `db: Plain, ${hostedOn('vm')}`, `app: Plain, ${needs('db', 'Bound')}`, 'other: Plain'];

test('undeploy --target tears down the node and its dependents, and the next plan creates them again', async () => {
  await deployed(...CHAIN);
  expect(await rig.planned({ destroy: true, targets: ['db'] })).toBe('delete:app_0--db_0 delete:app_0 delete:db_0');
  await rig.undeploy({ targets: ['db'] });
  expect(rig.ran()).toBe('remove_target:app_0--db_0 delete:app_0 delete:db_0');
  expect(await rig.planned()).toBe('create:db_0 create:app_0 create:app_0--db_0');
  await rig.undeploy({ targets: ['db'] });
  expect(rig.ran()).toBe('');
  await rig.undeploy();
  expect(rig.ran().split(' ').sort()).toEqual(['delete:other_0', 'delete:vm_0']);
});

test('undeploy --target that fails is advised with its target, and a saved plan keeps it', async () => {
  await deployed(...CHAIN);
  const mend = rig.breakOn('delete:db_0');
  await expect(rig.undeploy({ targets: ['db'] })).rejects.toMatchObject({
    diagnostics: [{ hint: expect.stringContaining("'opera undeploy --resume --target db'") }],
  });
  mend();
  rig.ran();
  const planFile = join(rig.folder, 'saved');
  await rig.plan({ destroy: true, targets: ['db'], out: planFile });
  await rig.update({ template: undefined, planFile });
  expect(rig.ran()).toBe('delete:db_0');
});

test('undeploy --target cleans up one failed node, and refuses an unknown or protected one', async () => {
  use('a: Plain, metadata: { opera.protect: "true" }', `b: Plain, ${needs('a')}`);
  await failing('create:b_0', () => rig.deploy());
  await expect(rig.undeploy({ targets: ['c'] })).rejects.toThrow("--target names 'c'");
  await expect(rig.undeploy({ targets: ['a'] })).rejects.toThrow('protect');
  await rig.undeploy({ targets: ['b'] });
  expect(rig.ran()).toBe('delete:b_0');
});

test('a renamed node answers to its new name even if the run that renamed it failed first', async () => {
  await deployed(`db: Plain, ${props('port: 1')}`, `web: Plain, ${needs('db', 'Bound')}`);
  use(`db: Plain, ${props('port: 2')}`, `site: Plain, metadata: { opera.renamed_from: web }, ${needs('db', 'Bound')}`);
  await failing('create:db_0', () => rig.update());
  await rig.undeploy({ targets: ['site'], resume: true });
  expect(rig.ran()).toBe('delete:site_0');
});

test('nothing is bound to an excluded node that is gone', async () => {
  await deployed('db: Plain', 'front: Plain');
  rig.behave = ({ instance, operation }) => (operation === 'read' ? { opera_exists: instance !== 'db_0' } : {});
  await rig.refresh();
  use('db: Plain', `front: Plain, ${needs('db', 'Bound')}`);
  expect(await rig.planned({ exclude: ['db'] })).toBe('');
});
