import { describe, expect, it } from 'vitest';
import { history } from '../../src/commands/history.js';
import { update } from '../../src/commands/update.js';
import { RETAINED_RUNS } from '../../src/storage/retention.js';
import { scratchProject, type Project } from '../support/project.js';

async function deployed(): Promise<Project> {
  const project = scratchProject();
  project.service(`
    topology_template:
      inputs: { size: { type: integer, default: 1 } }
      node_templates:
        db: { type: Resizable, properties: { size: { get_input: size } } }`);
  await project.ok('deploy service.yaml');
  project.journal();
  return project;
}

describe('history and logs', () => {
  it('hold each run that did something, and what its operations printed', async () => {
    const project = await deployed();
    await project.ok('update');
    project.failAt('resize:db_0');
    await project.fails('update --input size=2');
    expect(await project.json('history')).toMatchObject([
      { number: 1, command: 'deploy', outcome: 'succeeded', changes: [{ id: 'db_0', action: 'create' }] },
      { number: 2, command: 'update', outcome: 'failed', changes: [{ id: 'db_0', action: 'update' }] },
    ]);
    const failed = { run: 2, instance: 'db_0', ok: false, stderr: 'resize:db_0 was told to fail\n' };
    expect(await project.json('logs')).toMatchObject([failed]);
    expect(await project.json('logs db')).toMatchObject([{ run: 1, ok: true }, failed]);
    expect(await project.json('logs --run 1')).toMatchObject([{ run: 1, operation: 'Standard.create' }]);
    expect(await project.fails('logs --run 3')).toContain('no run 3');
    expect(await project.fails('logs dv_0')).toContain('db_0');
  });
});

describe('rollback', () => {
  it("returns to an earlier run's template and inputs, and settles there", async () => {
    const project = await deployed();
    expect(await project.fails('rollback')).toContain('no earlier');
    project.edit('service.yaml', '    db:', '    extra: { type: Recorded }\n    db:');
    await project.ok('update --input size=2');
    project.journal();
    await project.ok('rollback');
    expect([project.journal(), project.attributes('db_0').size]).toEqual([['delete:extra_0', 'resize:db_0'], 1]);
    expect(await project.planned()).toEqual([]);
    expect(await project.planned('service.yaml')).toEqual(['create:extra_0']);
    await project.ok('rollback 2');
    expect(project.attributes('db_0')).toMatchObject({ size: 2, serial: 1 });
    expect(await project.fails('rollback 9')).toContain('no run 9');
  });

  it('warns when it leaves edits to the template unused', async () => {
    const project = await deployed();
    await project.ok('update --input size=2');
    await project.ok('rollback');
    expect((await project.exits(0, 'plan')).stderr).toBe('');
    project.edit('service.yaml', 'default: 1', 'default: 7');
    for (const command of ['plan --detailed-exitcode', 'update'])
      expect((await project.exits(0, command)).stderr).toMatch(/rollback the stored copy of service.yaml is used/);
    expect((await project.exits(2, 'plan --detailed-exitcode service.yaml')).stderr).toBe('');
  });

  it('stays in force after a saved plan is applied', async () => {
    const project = await deployed();
    project.edit('service.yaml', '    db:', '    extra: { type: Recorded }\n    db:');
    await project.ok('update');
    await project.ok('rollback');
    await project.ok('plan --input size=3 --out saved.plan');
    await project.ok('update --plan saved.plan');
    expect(project.attributes('db_0').size).toBe(3);
    expect(await project.planned()).toEqual([]);
  });

  it('undoes an update that failed halfway', async () => {
    const project = await deployed();
    const mend = project.failAt('resize:db_0');
    await project.fails('update --input size=2');
    mend();
    await project.ok('rollback');
    expect(project.journal()).toEqual(['resize:db_0']);
    expect(project.attributes('db_0')).toMatchObject({ state: 'started', size: 1, serial: 1 });
  });
});

describe('retention', () => {
  it('is bounded, and keeps the files that an old instance is torn down with', async () => {
    const project = await deployed();
    project.write('record.sh', 'echo "new script" >>"$PROJECT_DIR/journal"');
    const options = { instancePath: project.path('.opera'), env: project.environment() };
    // Through the library, as this many processes would be slow. The target leaves `db` on its first revision.
    project.edit('service.yaml', '    db:', '    idle: { type: tosca.nodes.Root }\n    db:');
    for (let run = 0; run < RETAINED_RUNS + 10; run++) {
      project.write('service.yaml', `${project.read('service.yaml')}# ${run}\n`);
      await update({ ...options, targets: ['idle'] });
    }
    expect(await history(options)).toHaveLength(RETAINED_RUNS);
    expect(Object.keys(project.snapshot('.opera/opera.blobs')).length).toBeLessThan(RETAINED_RUNS + 6);
    expect(await project.fails('rollback 1')).toContain('no run 1');
    await project.ok('undeploy');
    expect(project.journal()).toEqual(['delete:db_0']);
  });
});
