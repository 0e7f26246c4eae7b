import { symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { deployed, failing, rig, use, useRig } from './shared-rig.js';
import { needs, props, template } from './template.js';

useRig();

const own =
  'interfaces: { Standard: { operations: { create: create.yaml, configure: configure.yaml, start: start.yaml } } }';
const app = (keys: string, more = '', type = 'Full') => `app: ${type}, metadata: { ${keys} }, ${own}${more}`;
const RERUN = 'opera.on_edit: rerun';

function edit(text: string, ...names: string[]) {
  for (const name of names) rig.write(`${name}.yaml`, text);
}

async function running(...nodes: string[]) {
  edit('first', 'create', 'configure', 'start');
  await deployed(...nodes);
}

describe('opera.on_edit', () => {
  test('rerun runs the edited operations in order, and the check', async () => {
    await running(app(`${RERUN}, opera.check: Manage.read`));
    edit('second', 'start', 'create');
    expect(await rig.planned()).toBe('update:app_0');
    await rig.update();
    expect([rig.ran(), await rig.planned()]).toEqual(['create:app_0 start:app_0 read:app_0', '']);
  });

  test('a resume repeats only the rerun that failed', async () => {
    await running(app(RERUN));
    edit('second', 'create', 'configure', 'start');
    expect(await failing('configure:app_0', () => rig.update())).toBe('create:app_0');
    await rig.update();
    expect([rig.ran(), await rig.planned()]).toEqual(['configure:app_0 start:app_0', '']);
  });

  test('a rerun that failed runs from the old files when the edit is taken back', async () => {
    await running(app(RERUN));
    edit('second', 'configure');
    await failing('configure:app_0', () => rig.update());
    edit('first', 'configure');
    await rig.update();
    expect(rig.performed).toMatchObject([{ operation: 'configure', playbook: 'first' }]);
    expect(await rig.planned()).toBe('');
  });

  test('an update operation among the reruns keeps its place, and runs once', async () => {
    const keys = `${RERUN}, opera.update: Standard.configure`;
    await running(app(keys));
    edit('second', 'create', 'configure', 'start');
    use(app(keys, `, ${props('mode: fast')}`));
    expect(await failing('start:app_0', () => rig.update())).toBe('create:app_0 configure:app_0');
    await rig.update();
    expect([rig.ran(), await rig.planned()]).toEqual(['start:app_0', '']);
  });

  test('a rerun alone leaves the update operation out', async () => {
    await running(app(RERUN, '', 'Mutable'));
    edit('second', 'create');
    await rig.update();
    expect(rig.ran()).toBe('create:app_0');
  });

  test('a part-built node reruns what it had finished before it goes on', async () => {
    edit('first', 'create', 'configure', 'start');
    use(app(RERUN));
    await failing('configure:app_0', () => rig.deploy());
    edit('second', 'create');
    await rig.update();
    expect([rig.ran(), await rig.planned()]).toEqual(['create:app_0 configure:app_0 start:app_0', '']);
  });

  test('record only records', async () => {
    await running(app('opera.on_edit: record'));
    edit('second', 'create');
    expect(await rig.plan()).toMatchObject({ changes: [], recorded: [{ id: 'app_0' }] });
    await rig.update();
    expect([rig.ran(), (await rig.plan()).recorded]).toEqual(['', undefined]);
  });

  test('change warns of an edited operation that will not run', async () => {
    await running(app('', '', 'Mutable'));
    edit('second', 'create');
    expect((await rig.plan()).warnings).toMatchObject([{ code: 'edit-not-run' }]);
  });

  test('another value is refused', async () => {
    await expect(running(app('opera.on_edit: again'))).rejects.toThrow('must be rerun, change or record');
  });
});

describe('in an Ansible project', () => {
  const FILES = {
    'roles/web/tasks/main.yaml': '- template: { src: page.j2, dest: x }',
    'roles/web/meta/main.yaml': 'dependencies: [common]',
    'roles/web/templates/page.j2': "{% include 'shared/head.j2' %}",
    'roles/common/tasks/main.yaml': '- debug:',
    'roles/spare/tasks/main.yaml': '- debug:',
    'templates/shared/head.j2': 'head',
    'tasks/extra.yaml': '- debug:',
    'library/thing.py': 'thing',
    'group_vars/all.yaml': 'a: 1',
    'group_vars/others.yaml': 'a: 1',
    'host_vars/localhost.yaml': 'a: 1',
    'README.md': 'text',
    VERSION: '1',
    'conf/app.ini': '[s]',
    'roles/apps/shop/tasks/main.yaml': '- include_tasks: "{{ role_path }}/../base/tasks/x.yaml"',
    'roles/apps/base/tasks/x.yaml': '[]',
    'ansible.cfg': '[defaults]',
  };
  const ALWAYS = ['group_vars/all.yaml', 'host_vars/localhost.yaml'];
  const NESTED = Object.keys(FILES).filter((path) => path.includes('apps/'));
  const WEB = Object.keys(FILES).filter((path) => /web|common|head/.test(path));

  async function inProject(playbook: string, ...nodes: string[]) {
    for (const [path, text] of Object.entries({ ...FILES, 'op.yaml': playbook })) rig.write(`site/${path}`, text);
    const text = template(nodes).replaceAll('op.yaml', 'site/op.yaml');
    rig.write('service.yaml', `${text}metadata: { opera.ansible_project: site }`);
    await rig.deploy();
    rig.ran();
  }

  test.each([
    ['roles: [web]', WEB],
    ['roles: [{ role: spare }]', ['roles/spare/tasks/main.yaml']],
    ['tasks: [import_tasks: tasks/extra.yaml]', ['tasks/extra.yaml']],
    ['tasks: [thing: {}]', ['library/thing.py']],
    ['tasks: [include_role: { name: "{{ any }}" }]', [...WEB, ...NESTED, 'roles/spare/tasks/main.yaml']],
    ['roles: [apps/shop]', NESTED],
    ['tasks: [command: cat VERSION]', ['VERSION']],
    [`vars: { a: "{{ lookup('pipe', 'cat VERSION') }}" }`, ['VERSION']],
    [`vars: { a: "{{ lookup('ini', 'k section=s file=conf/app.ini') }}" }`, ['conf/app.ini']],
    [`vars: { a: "{{ lookup('ini', 'k', file='conf/app.ini') }}" }`, ['conf/app.ini']],
    ['tasks: [include_tasks: "tasks/{{ any }}.yaml"]', ['tasks/extra.yaml']],
  ])('a play with %s is rerun for the files that it uses, and other edits are recorded', async (play, used) => {
    await inProject(`- { hosts: all, ${play} }`, 'app: Plain');
    const reruns = [];
    for (const [path, text] of Object.entries(FILES)) {
      rig.write(`site/${path}`, `${text}\n# edited`);
      const { changes, recorded } = await rig.plan();
      if (changes.length > 0) reruns.push(path);
      expect(JSON.stringify(changes.length > 0 ? changes : recorded)).toContain(`site/${path}`);
      rig.write(`site/${path}`, text);
    }
    expect(reruns.sort()).toEqual([...used, ...ALWAYS].sort());
  });

  test.each([
    ['conf/app.ini', `lookup('ini', 'k', file=which ~ '.ini')`, '[s]'],
    ['filter_plugins/f.py', '1 | twice', "def f(x): return {'value': x}\ndef filters(self): return dict(twice=f)"],
  ])('an edit to %s is not missed where %s may use it', async (path, expression, text) => {
    rig.write(`site/${path}`, text);
    await inProject(`- { hosts: all, vars: { a: "{{ ${expression} }}" } }`, 'app: Plain');
    rig.write(`site/${path}`, `${text}\n# edited`);
    expect(await rig.planned()).toBe('update:app_0');
  });

  test('links that lead nowhere are passed over', async () => {
    rig.write('site/roles/web/molecule/note', '');
    symlinkSync('..', join(rig.folder, 'site/roles/web/molecule/web'));
    symlinkSync('missing', join(rig.folder, 'site/dangling'));
    await inProject('- { hosts: all, roles: [web] }', 'app: Plain');
    expect(await rig.planned()).toBe('');
  });

  test('a file that a playbook looks up is stored, though its keys are inputs', async () => {
    rig.write('config/app.yaml', 'token: shown');
    rig.write('op.yaml', `- { hosts: all, vars: { a: "{{ lookup('file', 'config/app.yaml') }}" } }`);
    const inputs = '  inputs: { token: { type: string, default: x } }';
    rig.write('service.yaml', `${template(['app: Plain'])}${inputs}\nmetadata: { opera.ansible_project: . }`);
    await rig.deploy();
    expect([...rig.store.blobs.values()].map((content) => Buffer.from(content).toString())).toContain('token: shown');
  });

  test('a relationship runs its edited operation again, and stays bound', async () => {
    await inProject('- { hosts: all }', 'db: Plain', `app: Plain, ${needs('db', 'Bound')}`);
    rig.write('site/group_vars/all.yaml', 'a: 2');
    expect(await rig.planned()).toBe('update:db_0 update:app_0 update:app_0--db_0');
    await rig.update();
    expect([rig.ran().split(' ').sort(), await rig.planned()]).toEqual([
      ['add_target:app_0--db_0', 'create:app_0', 'create:db_0'],
      '',
    ]);
  });

  test('inputs files, password files and what .operaignore names are not stored', async () => {
    const secrets = { 'prod.yaml': 'token: hidden-1', '.vault_pass': 'hidden-2', 'build/out': 'hidden-3' };
    for (const [path, text] of Object.entries({ ...secrets, '.operaignore': 'build/', kept: 'shown' }))
      rig.write(path, text);
    rig.write(
      'service.yaml',
      `${template(['app: Plain'])}  inputs: { token: { type: string, default: x } }\nmetadata: { opera.ansible_project: . }`,
    );
    await rig.deploy();
    const stored = [...rig.store.blobs.values()].map((content) => Buffer.from(content).toString());
    expect(stored.filter((text) => /hidden|shown/.test(text))).toEqual(['shown']);
  });

  test.each([
    ['../elsewhere', "is outside the template's root"],
    ['missing', 'does not exist'],
    ['op.yaml', 'is a file'],
  ])('the folder %s is refused where it is named', async (folder, message) => {
    rig.write('service.yaml', `${template(['app: Plain'])}metadata: { opera.ansible_project: ${folder} }`);
    const diagnostics = [{ message: expect.stringContaining(message), location: { column: 36 } }];
    await expect(rig.plan()).rejects.toMatchObject({ diagnostics });
  });
});
