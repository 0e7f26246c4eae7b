import { expect, test } from 'vitest';
import { previewRollback, rollback } from '../../src/commands/rollback.js';
import { deployedRig, refusalOf, rigWith } from '../executor/support.js';
import type { Rig } from './rig.js';
import { needs, props, template } from './template.js';

const use = (rig: Rig, ...nodes: string[]) => rig.write('service.yaml', template(nodes));
const ports = (db: number, web: number) => [
  `db: Plain, ${props(`port: ${db}`)}`,
  `web: Plain, ${needs('db')}, ${props(`port: ${web}`)}`,
];

test('leaves alone what the earlier run left pending, also where it is required', async () => {
  const rig = await deployedRig(...ports(1, 1));
  for (const web of [2, 3]) {
    use(rig, ...ports(1, web), `other: Plain`);
    await rig.update({ targets: ['web'] });
  }
  rig.ran();
  await rollback(rig.common);
  expect([rig.ran(), await rig.planned({ template: undefined })]).toEqual([
    'delete:web_0 create:web_0',
    'create:other_0',
  ]);
});

test('undoes a chain of renames with no operation, and can itself be rolled back', async () => {
  const rig = await deployedRig('a: Plain', `user: Plain, ${needs('a', 'Bound')}`);
  for (const [from, to] of ['ab', 'bc']) {
    use(rig, `${to}: Plain, metadata: { opera.renamed_from: ${from} }`, `user: Plain, ${needs(to!, 'Bound')}`);
    await rig.update();
  }
  expect((await previewRollback({ ...rig.common, run: 1 })).changes[0]).toMatchObject({
    id: 'a_0',
    renamedFrom: 'c_0',
  });
  await rollback({ ...rig.common, run: 1 });
  expect([rig.attribute('a_0', 'state'), rig.file('c_0')]).toEqual(['started', undefined]);
  expect(await rig.plan({ template: undefined })).toEqual({ changes: [], warnings: [] });
  await rollback(rig.common);
  expect([rig.ran(), rig.attribute('c_0', 'state')]).toEqual(['', 'started']);
});

test('warns of a secret that it takes back, unless an input overrides it', async () => {
  const rig = rigWith();
  const node = `a: Mutable, ${props('mode: { get_input: key }')}`;
  rig.write('service.yaml', `${template([node])}  inputs:\n    key: { type: string, metadata: { sensitive: true } }\n`);
  for (const key of ['leaked', 'rotated']) await rig.update({ inputs: { key } });
  expect((await previewRollback(rig.common)).warnings).toMatchObject([{ code: 'rolled-back-secret' }]);
  expect(await rollback({ ...rig.common, inputTexts: { key: 'rotated' } })).toEqual({ changes: [], warnings: [] });
});

test('the advice after a failure keeps the scope of the run', async () => {
  const rig = await deployedRig(...ports(1, 1), 'cache: Plain');
  use(rig, ...ports(1, 2), 'cache: Plain');
  rig.breakOn('create:web_0');
  const [update] = await refusalOf(rig.update({ targets: ['web'], replace: ['cache'], onImmutable: 'replace' }));
  expect(update!.hint).toContain("'opera update --target web --target cache --on-immutable replace'");
  const [back] = await refusalOf(rollback(rig.common));
  expect(back!.hint).toContain("'opera rollback 1'");
});

test.each([
  ['an import', (rig: Rig) => rig.import('db'), []],
  ['an accepted edit', (rig: Rig) => rig.accept('db'), [ports(0, 1)[0]!]],
])('goes back no further than %s', async (_, adopt, before) => {
  const web = (port: number) => `web: Plain, ${props(`port: ${port}`)}`;
  const rig = await deployedRig(web(1), ...before);
  use(rig, web(1), ports(1, 1)[0]!);
  await adopt(rig);
  use(rig, web(2), ports(1, 1)[0]!);
  await rig.update();
  rig.ran();
  await rollback(rig.common);
  expect(rig.ran()).toBe('delete:web_0 create:web_0');
});

test('warns where it would delete what was imported, or create what was left running', async () => {
  const rig = await deployedRig('web: Plain', 'data: Plain, metadata: { opera.retain: true }');
  use(rig, 'web: Plain', 'db: Plain');
  await rig.import('db');
  await rig.update();
  expect((await previewRollback({ ...rig.common, run: 1 })).warnings.map(({ message }) => message)).toEqual(
    expect.arrayContaining([
      'The rollback deletes db_0, which was imported',
      'The rollback creates data_0, which was forgotten and not deleted',
    ]),
  );
});

test('passes over a run that stored the same files and inputs anew', async () => {
  const rig = await deployedRig(...ports(1, 1));
  use(rig, ...ports(1, 2));
  await rig.update();
  await rig.update({ lenient: true });
  rig.ran();
  await rollback(rig.common);
  expect(rig.ran()).toBe('delete:web_0 create:web_0');
});
