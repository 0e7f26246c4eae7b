import { readFileSync } from 'node:fs';
import { describe, expect, it } from 'vitest';
import { withLock, withStore } from '../../src/engine/open-store.js';
import { KEYS } from '../../src/storage/documents.js';
import { FORMAT } from '../../src/storage/format/encoder.js';
import { openStore } from '../../src/stores/open.js';
import type { Project } from '../support/project.js';
import { projectWithState } from './stored.js';

describe('a stored state', () => {
  it.each([
    ['format-1', undefined],
    ['format-1-encrypted', 'fixture'],
    ['xopera', undefined],
  ])('%s opens, updates and undeploys', async (fixture, passphrase) => {
    const project = projectWithState(fixture);
    Object.assign(project.env, { OPERA_PASSPHRASE: passphrase, BATCH: 'new' });
    const state = project.snapshot('.opera');
    expect(await project.outputs()).toEqual({ db: 'db_0-old', size: 3 });
    expect(await project.planned('service.yaml')).toEqual([]);
    expect(project.snapshot('.opera')).toEqual(state);

    await project.ok('update --input size=4 service.yaml');
    expect(await project.outputs()).toEqual({ db: 'db_0-old', size: 4 });
    expect(project.snapshot('.opera')['instances/db_0']).toBe(state['instances/db_0']);
    project.delete('service.yaml', 'delete.yaml');
    await project.ok('undeploy');
    expect(project.journal()).toEqual(['delete:app_0-old', 'delete:app_0-new', 'delete:db_0-old']);
  });

  it('of a newer format is refused, and left as it is', async () => {
    const project = projectWithState('format-1');
    await withStore(openStore({ folder: project.path('.opera') }), async (store) => {
      const header = JSON.parse((await store.read()).documents.get(KEYS.header)!) as object;
      const newer = new Map([[KEYS.header, JSON.stringify({ ...header, format: FORMAT + 1 })]]);
      await withLock(store, 'upgrade', {}, (writer) => writer.commit(newer));
    });
    const state = project.snapshot('.opera');
    for (const command of ['outputs', 'update', 'undeploy', 'deploy -cf service.yaml', 'state repair'])
      expect(await project.fails(command)).toContain('Upgrade opera');
    expect(project.snapshot('.opera')).toEqual(state);
  });
});

describe('a state that release 0.1.0 left in the middle of several runs', () => {
  const unfinished = (): Project => projectWithState('format-1-full', 'full-template');

  it('shows its outputs, history and logs, and plans as that release did', async () => {
    const project = unfinished();
    const state = project.snapshot('.opera');
    expect(await project.outputs()).toEqual({ label: 'db-rotate', made: 'yes' });
    expect(await project.ok('history')).toMatch(/^6 .* rollback .* failed /m);
    expect(await project.ok('logs forced_0')).toContain('refused');
    // The rollback pinned the stored template.
    project.write('service.yaml', 'not a template');
    const plan = await project.ok('plan');
    expect(plan).toMatch(/edge_0 .* created\s+# it was stopped, and is started again/);
    expect(plan).toMatch(/resized_0 .* in place\s+# its update was interrupted\s+~ properties.size = 2 -> 1/);
    expect(plan).toMatch(/moved_0 .* may be replaced/);
    expect(plan).toMatch(/db_0 .* in place\s+~ properties.size = 7 -> 5 +# restores drift/);
    expect(plan).toMatch(/forced_0 .* replaced\s+# an earlier run left it to be replaced/);
    expect(plan).toContain('1 to create, 2 to update, 2 to replace (1 conditional), 0 to delete');
    expect(project.snapshot('.opera')).toEqual(state);
  });

  it('takes the plan that the release saved, and then has nothing left to do', async () => {
    const project = unfinished();
    project.write('saved.plan', readFileSync(new URL('fixtures/format-1-plans/full.plan', import.meta.url)));
    await project.ok('update --plan saved.plan');
    expect(project.journal().sort()).toEqual([
      'apply:db_0',
      'apply:resized_0',
      'look:db_0',
      'stop:edge_0',
      'stop:forced_0',
    ]);
    expect(await project.planned()).toEqual([]);
  });

  it('resumes its undeploy workflow after the activity that had finished', async () => {
    const project = unfinished();
    await project.ok('undeploy -rf');
    expect(project.journal().filter((step) => step.endsWith(':edge_0'))).toEqual(['stop:edge_0']);
  });
});

describe("xOpera's state", () => {
  it('is refused without the template that it was deployed from', async () => {
    const project = projectWithState('xopera');
    project.delete('service.yaml');
    expect(await project.fails('undeploy')).toMatch(/xOpera from service\.yaml/);
  });

  it('resumes a node that failed, and keeps the attributes of the rest', async () => {
    const project = projectWithState('xopera');
    project.edit('.opera/instances/app_0', 'started', 'error');
    expect(await project.fails('deploy')).toContain('--resume');
    await project.ok('deploy -rf', { env: { BATCH: 'new' } });
    expect(['db_0', 'app_0'].map((id) => project.attributes(id).label)).toEqual(['db_0-old', 'app_0-new']);
  });

  it('is encrypted by the first run that has a passphrase', async () => {
    const project = projectWithState('xopera');
    project.env.OPERA_PASSPHRASE = 'fixture';
    await project.ok('update');
    expect(Object.values(project.snapshot('.opera')).join()).not.toContain('fixture-token');
    expect(await project.outputs()).toEqual({ db: 'db_0-old', size: 3 });
  });

  it('names a damaged file, which --clean-state gets past with the stored inputs', async () => {
    const project = projectWithState('xopera');
    project.write('.opera/instances/db_0', '');
    for (const command of ['update', 'state repair']) expect(await project.fails(command)).toContain('instances/db_0');
    await project.ok('deploy -cf', { env: { BATCH: 'new' } });
    expect(await project.outputs()).toEqual({ db: 'db_0-new', size: 3 });
  });

  it('keeps its unpacked zip, which is the only copy of the template', async () => {
    const project = projectWithState('xopera');
    for (const file of ['service.yaml', 'create.yaml', 'delete.yaml']) {
      project.write(`.opera/csars/csar/${file}`, project.read(file));
      project.delete(file);
    }
    const meta =
      'TOSCA-Meta-File-Version: 1.1\nCSAR-Version: 1.1\nCreated-By: xOpera\nEntry-Definitions: service.yaml\n';
    project.write('.opera/csars/csar/TOSCA-Metadata/TOSCA.meta', meta);
    project.write('.opera/root_file', '/moved/.opera/csars/csar/service.yaml');
    const unpacked = project.snapshot('.opera/csars');
    await project.ok('update --input size=4');
    expect([project.attributes('app_0').size, project.snapshot('.opera/csars')]).toEqual([4, unpacked]);
  });
});

describe('a format 2 state in the middle of a rollout', () => {
  function midRollout(): Project {
    const project = projectWithState('format-2', 'rollout-template');
    Object.assign(project.env, { OPERA_INPUT_token: 'new', JOURNAL: project.path('steps') });
    return project;
  }

  it('shows what serves, and is finished by the plan that was saved for it', async () => {
    const project = midRollout();
    expect(await project.outputs()).toEqual({ names: ['app_0-r2', 'app_1-r1'] });
    project.write('saved.plan', readFileSync(new URL('fixtures/format-2-plans/rollout.plan', import.meta.url)));
    await project.ok('update --plan saved.plan');
    expect(project.read('steps')).toBe('check:app_1-r2\ndelete:app_1-r1\n');
    expect(await project.planned('service.yaml')).toEqual([]);
  });

  it('is torn down in every generation, with no files', async () => {
    const project = midRollout();
    project.delete('service.yaml', 'op.sh');
    await project.ok('undeploy -rf');
    expect(project.read('steps').trim().split('\n').sort()).toEqual(
      ['app_0-r2', 'app_1-r1', 'app_1-r2'].map((name) => `delete:${name}`),
    );
  });
});
