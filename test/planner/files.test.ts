import { mkdirSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, test } from 'vitest';
import type { FileRef } from '../../src/model/sources.js';
import { compareFiles } from '../../src/planner/compare/files.js';
import { withRig, type Rig } from './rig.js';
import { operation, template } from './template.js';

function put(rig: Rig, files: Record<string, string>): void {
  for (const [path, text] of Object.entries(files)) {
    mkdirSync(dirname(join(rig.folder, path)), { recursive: true });
    rig.write(path, text);
  }
}

const dependingOn = (files: string): string =>
  template([
    `web: Plain, ${operation('create', `{ implementation: { primary: op.yaml, dependencies: [${files}] } }`)}`,
  ]);

test('litter in a folder is no change, and each edited file is one field', () =>
  withRig(async (rig) => {
    put(rig, { 'service.yaml': dependingOn('roles'), 'roles/a.j2': 'a', 'roles/b.j2': 'b' });
    await rig.deploy();
    put(rig, { 'roles/.git/HEAD': '', 'roles/lib/__pycache__/x.pyc': '', 'roles/.a.j2.swp': '', 'roles/a.j2~': '' });
    expect(await rig.planned()).toBe('');

    put(rig, { 'roles/a.j2': 'new', 'roles/c.j2': 'c' });
    expect((await rig.plan()).changes[0]!.fields).toMatchObject([
      { before: { text: 'roles/a.j2 (ca978112)' }, after: { text: 'roles/a.j2 (11507a0e)' } },
      { before: undefined, after: { text: 'roles/c.j2 (2e7d2c03)' } },
    ]);
  }));

test('a folder that was recorded with its litter equals the clean one', () => {
  const folder = (digest: string, ...paths: string[]): FileRef => ({
    name: 'roles',
    path: 'roles',
    digest,
    tree: paths.map((path) => ({ path, digest: path })),
  });
  const subject = { kind: 'artifact', name: 'site', part: 'file' } as const;
  expect(
    compareFiles(subject, folder('1', '.DS_Store', '._a', '.git/HEAD', '.idea/x.xml', 'a'), folder('2', 'a')),
  ).toEqual([]);
  expect(compareFiles(subject, folder('1', '.gitignore', 'a'), folder('2', 'a'))).toHaveLength(1);
});

test('dependencies may move or change places in the list, but not exchange contents', () =>
  withRig(async (rig) => {
    put(rig, { 'service.yaml': dependingOn('live, standby'), live: 'blue', standby: 'green' });
    await rig.deploy();
    put(rig, { 'service.yaml': dependingOn('conf/spare, live'), 'conf/spare': 'green' });
    expect(await rig.planned()).toBe('');
    put(rig, { 'service.yaml': dependingOn('live, standby'), live: 'green', standby: 'blue' });
    expect(await rig.planned()).toBe('replace:web_0');
  }));
