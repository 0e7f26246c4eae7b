import { cpSync, readdirSync } from 'node:fs';
import { describe, expect, it } from 'vitest';
import { scratchProject, type Project } from '../support/project.js';

async function deployed(): Promise<Project> {
  const project = scratchProject();
  project.nodes('db: { type: Recorded, properties: { size: 1 } }', 'app: { type: Recorded, requirements: [uses: db] }');
  await project.ok('deploy service.yaml');
  project.journal();
  return project;
}

const backupIn = (message: string): string => /is in (.*)\.$/m.exec(message)![1]!;

describe('state', () => {
  it('lists and shows instances', async () => {
    const project = await deployed();
    expect(await project.json('state list')).toEqual([
      { id: 'db_0', kind: 'node', type: 'Recorded', state: 'started' },
      { id: 'app_0', kind: 'node', type: 'Recorded', state: 'started' },
      { id: 'app_0--db_0', kind: 'relationship', type: 'Link', state: 'bound' },
    ]);
    expect(await project.json('state show db')).toEqual(project.attributes('db_0'));
    expect(await project.fails('state show ap_0')).toContain('app_0');
  });

  it('rm forgets an instance, keeps a backup, and lets update make it again', async () => {
    const project = await deployed();
    const backup = backupIn(await project.ok('state rm db'));
    expect(Object.keys(project.snapshot('.opera/instances'))).toEqual(['app_0']);
    expect(await project.json(`state show db -p ${backup}`)).toMatchObject({ state: 'started', serial: 1 });
    await project.ok('update');
    expect(project.journal()).toEqual(['create:db_0', 'bind:app_0>db_0']);
    expect(await project.planned()).toEqual([]);
  });

  it('rm lets an undeploy get past a delete that cannot succeed', async () => {
    const project = await deployed();
    project.failAt('delete:app_0');
    await project.fails('undeploy');
    await project.ok('state rm app_0');
    await project.ok('undeploy -rf');
    expect(project.journal()).toEqual(['unbind:app_0>db_0', 'delete:db_0']);
  });

  it('refuses damaged files by name and leaves them, until repair rebuilds them', async () => {
    const project = await deployed();
    const instances = project.snapshot('.opera/instances');
    expect(await project.ok('state repair')).toBe('Nothing is damaged.\n');
    project.write('.opera/instances/db_0', '');
    project.delete('.opera/instances/app_0');
    const damaged = project.snapshot('.opera');
    for (const command of ['update', 'undeploy', 'outputs'])
      expect(await project.fails(command)).toMatch(/(?=[^]*db_0)(?=[^]*app_0)[^]*state repair/);
    expect(project.snapshot('.opera')).toEqual(damaged);
    expect(project.read(`${backupIn(await project.ok('state repair'))}/instances/db_0`)).toBe('');
    expect(project.snapshot('.opera/instances')).toEqual(instances);
  });

  it("follows a project that is copied, and reads the copy's template", async () => {
    const [original, copy] = [await deployed(), scratchProject()];
    cpSync(original.path('.'), copy.path('.'), { recursive: true });
    copy.edit('service.yaml', 'size: 1', 'size: 2');
    expect([await original.planned(), await copy.planned()]).toEqual([[], ['rebind:app_0--db_0', 'replace:db_0']]);
  });

  it('refuses an attribute edited by hand, until repair is told to keep it', async () => {
    const project = await deployed();
    project.edit(
      '.opera/instances/db_0',
      /("serial": \{\s+"is_set": true,\s+"data": )1/.exec(project.read('.opera/instances/db_0'))![0],
      '"serial": {"is_set": true, "data": "41"',
    );
    expect(await project.fails('update')).toContain('--keep-edits');
    expect(await project.ok('state repair --keep-edits')).toContain('Kept the edits to serial of db_0.');
    expect([project.attributes('db_0').serial, await project.planned()]).toEqual([41, []]);
  });

  it('refuses to start with a damaged stored script, which repair stores again', async () => {
    const project = await deployed();
    const blobs = Object.entries(project.snapshot('.opera/opera.blobs'));
    project.write(`.opera/opera.blobs/${blobs.find(([, text]) => text === project.read('record.sh'))![0]}`, 'exit 0');
    expect(await project.fails('undeploy')).toContain('state repair');
    await project.ok('state repair');
    await project.ok('undeploy');
    expect(project.journal()).toEqual(['unbind:app_0>db_0', 'delete:app_0', 'delete:db_0']);
  });

  it('is refused when its journal is lost, until --clean-state starts over', async () => {
    const project = await deployed();
    project.write('.opera/opera.journal', '');
    expect(await project.fails('update')).toContain('opera.journal');
    await project.ok('deploy -cf service.yaml');
    expect([project.attributes('db_0').serial, await project.planned()]).toEqual([2, []]);
  });

  it('keeps nodes named like paths inside its folder', async () => {
    const project = scratchProject();
    project.nodes('a/b: { type: Recorded }', '../../x: { type: Service, requirements: [uses: a/b] }');
    const before = readdirSync(project.root);
    await project.ok('deploy service.yaml');
    expect(await project.json('state show ../../x')).toMatchObject({ tosca_id: '../../x_0', serial: 1 });
    expect(await project.planned()).toEqual([]);
    await project.ok('undeploy');
    expect(project.journal().at(-1)).toBe('delete:a/b_0');
    expect(readdirSync(project.root)).toEqual(['.opera', ...before]);
    expect(readdirSync(project.path('.opera/instances'))).toHaveLength(3);
  });
});
