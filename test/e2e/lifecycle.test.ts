import { describe, expect, it } from 'vitest';
import { OPERA, scratchProject, type Project } from '../support/project.js';

const status = async (project: Project): Promise<unknown> => (await project.json('info')).status;

function pair(): Project {
  const project = scratchProject();
  project.nodes('db: { type: Service, properties: { size: 1 } }', 'app: { type: Service, requirements: [uses: db] }');
  return project;
}

async function deployedPair(): Promise<Project> {
  const project = pair();
  await project.ok('deploy service.yaml');
  project.journal();
  return project;
}

describe('deploy', () => {
  it("prints xOpera's lines, in dependency order, through real Ansible", async () => {
    const project = scratchProject();
    project.nodes('app: { type: Played, requirements: [uses: db] }', 'db: { type: Played }');
    expect(await project.run('deploy service.yaml')).toEqual({
      status: 0,
      stderr: '',
      stdout: `[Worker_0]   Deploying db_0
[Worker_0]     Executing create on db_0
[Worker_0]   Deployment of db_0 complete
[Worker_0]   Deploying app_0
[Worker_0]     Executing create on app_0
[Worker_0]     Executing add_target on app_0--db_0
[Worker_0]   Deployment of app_0 complete
`,
    });
    expect(project.attributes('db_0')).toMatchObject({ tosca_name: 'db', state: 'started', serial: 1 });
    expect(project.read('.opera/root_file')).toBe('service.yaml');
    expect(await project.ok('undeploy')).toBe(`[Worker_0]   Undeploying app_0
[Worker_0]     Executing remove_target on app_0--db_0
[Worker_0]     Executing delete on app_0
[Worker_0]   Undeployment of app_0 complete
[Worker_0]   Undeploying db_0
[Worker_0]     Executing delete on db_0
[Worker_0]   Undeployment of db_0 complete
`);
    expect(project.attributes('db_0')).toMatchObject({ state: 'initial', serial: null });
    expect(await status(project)).toBe('undeployed');
    expect(await project.ok('undeploy')).toBe('All instances have already been undeployed.\n');
    expect(project.snapshot(project.temp)).toEqual({});
  });

  it('says when all is deployed, and points to update when changes are pending', async () => {
    const project = await deployedPair();
    const state = project.snapshot('.opera');
    expect(await project.ok('deploy')).toBe('All instances have already been deployed.\n');
    project.edit('service.yaml', 'size: 1', 'size: 2');
    expect(await project.fails('deploy service.yaml')).toContain('opera update');
    expect(project.snapshot('.opera')).toEqual(state);
  });

  it('resumes a failure at the failed operation, with added nodes, leaving other changes pending', async () => {
    const project = pair();
    const mend = project.failAt('configure:app_0');
    expect(await project.fails('deploy service.yaml')).toMatch(/app_0[^]*configure:app_0 was told to fail/);
    expect(project.attributes('app_0').state).toBe('error');
    expect(await status(project)).toBe('error');
    expect(await project.fails('deploy')).toContain('--resume');
    expect(await project.fails('undeploy')).toContain('--resume');
    expect(await project.fails('deploy --resume')).toContain('--force');
    mend();
    project.journal();

    project.edit('service.yaml', 'size: 1 } }', 'size: 2 } }\n    extra: { type: Recorded }');
    const { stderr } = await project.exits(0, 'deploy --resume', { stdin: 'y\n' });
    expect(stderr).toMatch(/db_0.*pending/);
    expect(project.journal().sort()).toEqual(['bind:app_0>db_0', 'configure:app_0', 'create:extra_0', 'start:app_0']);
    expect(await project.planned()).toEqual(['rebind:app_0--db_0', 'replace:db_0']);
  });

  it('does nothing when the prompt is declined', async () => {
    const project = await deployedPair();
    const state = project.snapshot('.opera');
    const { stdout } = await project.exits(1, 'deploy --clean-state', { stdin: 'n\n' });
    expect(stdout).toContain('Do you want to continue? (Y/n): ');
    expect(project.snapshot('.opera')).toEqual(state);
  });

  it('forgets everything with --clean-state, deleting nothing', async () => {
    const project = await deployedPair();
    project.nodes('db: { type: Recorded }');
    await project.ok('deploy -cf');
    expect(project.journal()).toEqual(['create:db_0']);
    expect(Object.keys(project.snapshot('.opera/instances'))).toEqual(['db_0']);
    expect(await project.planned()).toEqual([]);
  });

  it('runs independent nodes at once with --workers, and lets them finish after a failure', async () => {
    const project = scratchProject();
    project.nodes('a: { type: Recorded }', 'b: { type: Recorded }', 'c: { type: Recorded }');
    const [a, b] = [project.holdAt('create:a_0'), project.holdAt('create:b_0')];
    project.failAt('create:a_0');
    const run = project.start('deploy --workers 2 service.yaml');
    await Promise.all([a.reached(), b.reached()]);
    expect(await status(project)).toBe('deploying');
    a.release();
    await expect.poll(() => project.attributes('a_0').state, { timeout: 60_000 }).toBe('error');
    b.release();
    expect(await run.result).toMatchObject({
      status: 1,
      stdout: expect.stringContaining('[Worker_1]   Deploying b_0'),
    });
    expect(project.journal()).toEqual(['create:b_0']);
    expect(project.attributes('b_0').serial).toBe(1);
  });
});

describe('undeploy', () => {
  it('cleans up after a failed deploy: deletes what was begun, and skips the rest', async () => {
    const project = pair();
    project.failAt('configure:db_0');
    await project.fails('deploy service.yaml');
    await project.ok('undeploy -rf');
    expect(project.journal()).toEqual(['create:db_0', 'delete:db_0']);
    expect(await status(project)).toBe('undeployed');
  });

  it('needs no template, and runs from any folder', async () => {
    const project = await deployedPair();
    project.delete('service.yaml', 'types.yaml', 'record.sh');
    await project.ok('undeploy -p ../.opera', { cwd: 'markers' });
    expect(project.journal()).toEqual(['unbind:app_0>db_0', 'stop:app_0', 'delete:app_0', 'stop:db_0', 'delete:db_0']);
  });

  it('retries a failed delete with the mended script, and says so', async () => {
    const project = await deployedPair();
    project.failAt('delete:db_0');
    await project.fails('undeploy');
    project.journal();
    project.write('record.sh', 'echo mended >>"$PROJECT_DIR/journal"');
    const { stdout, stderr } = await project.exits(0, 'undeploy -rf');
    expect(stdout + stderr).toContain('record.sh');
    expect(project.journal()).toEqual(['mended']);
  });
});

describe('update', () => {
  const FROM_START_OF_DB = ['start:db_0', 'create:app_0', 'configure:app_0', 'start:app_0', 'bind:app_0>db_0'];

  it('deploys an empty state, finishes a failed run, and then has nothing to do', async () => {
    const project = pair();
    const mend = project.failAt('start:db_0');
    await project.fails('update service.yaml');
    mend();
    project.journal();
    await project.ok('update');
    expect(project.journal()).toEqual(FROM_START_OF_DB);
    const instances = project.snapshot('.opera/instances');
    await project.ok('update');
    expect(project.journal()).toEqual([]);
    expect(project.snapshot('.opera/instances')).toEqual(instances);
  });

  it('after an interrupted undeploy, restarts what was stopped and recreates what was deleted', async () => {
    const project = await deployedPair();
    const mend = project.failAt('stop:db_0');
    await project.fails('undeploy');
    mend();
    project.journal();
    await project.ok('update');
    expect(project.journal()).toEqual(FROM_START_OF_DB);
    expect([project.attributes('db_0').serial, project.attributes('app_0').serial]).toEqual([1, 2]);
  });

  it("deletes a removed node's files, and leaves the rest byte for byte", async () => {
    const project = await deployedPair();
    const db = project.read('.opera/instances/db_0');
    project.nodes('db: { type: Service, properties: { size: 1 } }');
    await project.ok('update');
    expect(project.journal()).toEqual(['unbind:app_0>db_0', 'stop:app_0', 'delete:app_0']);
    expect(project.snapshot('.opera/instances')).toEqual({ db_0: db });
  });

  it('asks on a terminal, and only before it destroys something', async () => {
    const project = await deployedPair();
    const onTerminal = async (answer: string): Promise<string> => {
      const args = ['-c', 'import pty, sys; pty.spawn(sys.argv[1:])', process.execPath, OPERA, 'update'];
      return (await project.spawn('python3', args, { stdin: answer }).result).stdout;
    };
    project.edit('service.yaml', '    db:', '    extra: { type: Recorded }\n    db:');
    expect(await onTerminal('n\n')).not.toContain('Do you want to continue?');
    project.edit('service.yaml', 'extra:', 'spare:');
    expect(await onTerminal('n\n')).toMatch(/extra_0[^]*Do you want to continue\?/);
    expect(project.journal()).toEqual(['create:extra_0']);
    await onTerminal('y\n');
    expect(project.journal()).toEqual(['delete:extra_0', 'create:spare_0']);
  });

  it('keeps the stored inputs, lays --input over them, and replaces them with -i', async () => {
    const project = scratchProject({ 'both.yaml': '{ a: 1, b: 2 }', 'one.yaml': 'b: 5' });
    project.service(`
      topology_template:
        inputs: { a: { type: integer, default: 0 }, b: { type: integer } }
        node_templates: { idle: { type: tosca.nodes.Root } }
        outputs: { a: { value: { get_input: a } }, b: { value: { get_input: b } } }`);
    await project.ok('update -i both.yaml service.yaml');
    await project.ok('update --input b=3');
    expect(JSON.parse(project.read('.opera/inputs'))).toEqual({ a: 1, b: 3 });
    await project.ok('update -i one.yaml service.yaml');
    expect(await project.outputs()).toEqual({ a: 0, b: 5 });
    expect(await project.ok('deploy --input b=6')).toBe('All instances have already been deployed.\n');
    expect(await project.outputs()).toEqual({ a: 0, b: 6 });
  });
});
