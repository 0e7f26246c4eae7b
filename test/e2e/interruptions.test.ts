import { execFileSync } from 'node:child_process';
import { readdirSync } from 'node:fs';
import { describe, expect, it } from 'vitest';
import { OPERA, scratchProject, until, type Project } from '../support/project.js';

function trio(type = 'Recorded'): Project {
  const project = scratchProject();
  project.nodes(
    'base: { type: Recorded }',
    `db: { type: ${type}, properties: { zone: east }, requirements: [uses: base] }`,
    'app: { type: Recorded, requirements: [uses: db] }',
  );
  return project;
}

/** A process that has ended but was not reaped, as happens in containers, does not count. */
function isRunning(pid: number): boolean {
  const table = execFileSync('ps', ['-A', '-o', 'pid=,stat='], { encoding: 'utf8' });
  return new RegExp(`^ *${pid} +[^Z ]`, 'm').test(table);
}

/** Kills a command with SIGKILL in the middle of a step, and waits for that step to be ended too. */
async function killAt(project: Project, command: string, step: string): Promise<void> {
  const hold = project.holdAt(step);
  const { child, result } = project.start(command);
  const pid = await hold.reached();
  child.kill('SIGKILL');
  await result;
  await until(() => !isRunning(pid) && readdirSync(project.temp).length === 0);
  hold.release();
}

describe('kill -9', () => {
  it('in a deploy, an update and an undeploy repeats only the playbook in flight', async () => {
    const project = trio('Played');
    await killAt(project, 'deploy service.yaml', 'create:db_0');
    expect(await project.json('info')).toMatchObject({ status: 'error' });
    expect(await project.fails('deploy')).toContain('--resume');
    await project.ok('deploy -rf');
    expect(project.journal()).toEqual([
      'create:base_0',
      'create:db_0',
      'bind:db_0>base_0',
      'create:app_0',
      'bind:app_0>db_0',
    ]);

    const { base_0, app_0 } = project.snapshot('.opera/instances');
    project.edit('service.yaml', 'east', 'west');
    await killAt(project, 'update', 'create:db_0');
    await project.ok('update');
    expect(project.journal()).toEqual([
      ...['unbind:app_0>db_0', 'unbind:db_0>base_0', 'delete:db_0'],
      ...['create:db_0', 'bind:db_0>base_0', 'bind:app_0>db_0'],
    ]);
    expect(project.snapshot('.opera/instances')).toMatchObject({ base_0, app_0 });
    expect([project.attributes('db_0').serial, await project.planned()]).toEqual([2, []]);

    await killAt(project, 'undeploy', 'delete:db_0');
    expect(await project.fails('undeploy')).toContain('--resume');
    await project.ok('undeploy -rf');
    expect(project.journal()).toEqual([
      'unbind:app_0>db_0',
      'delete:app_0',
      'unbind:db_0>base_0',
      'delete:db_0',
      'delete:base_0',
    ]);
    const runs = await project.json<{ outcome: string }[]>('history');
    expect(runs.map(({ outcome }) => outcome).join(' ')).toBe('killed succeeded killed succeeded killed succeeded');
  });
});

describe('signals', () => {
  it.each(['SIGINT', 'SIGTERM'] as const)('a first %s waits for the running operation', async (signal) => {
    const project = trio();
    const hold = project.holdAt('create:base_0');
    const run = project.start('deploy service.yaml');
    await hold.reached();
    run.child.kill(signal);
    await until(() => run.printed().includes('Interrupted'));
    hold.release();
    expect(await run.result).toMatchObject({ status: 1, stderr: expect.stringContaining('--resume') });
    expect([project.journal(), project.attributes('base_0').serial]).toEqual([['create:base_0'], 1]);
    expect(await project.json('history')).toMatchObject([{ outcome: 'interrupted' }]);
  });

  it('a second one stops the playbook, and leaves nothing behind', async () => {
    const project = trio('Played');
    const hold = project.holdAt('create:db_0');
    const run = project.start('deploy service.yaml');
    const pid = await hold.reached();
    run.child.kill('SIGINT');
    await until(() => run.printed().includes('Interrupted'));
    run.child.kill('SIGINT');
    expect((await run.result).status).toBe(1);
    expect([isRunning(pid), readdirSync(project.temp), project.journal()]).toEqual([false, [], ['create:base_0']]);
  });
});

describe('the lock', () => {
  it('refuses a second writer by name, lets readers in, and can be waited for', async () => {
    const project = trio();
    const hold = project.holdAt('create:db_0');
    const first = project.start('deploy service.yaml');
    await hold.reached();
    const waiting = project.start('update --lock-timeout 5m');
    for (const command of ['update', 'undeploy --lock-timeout 0.2s', 'state rm base'])
      expect(await project.fails(command)).toMatch(new RegExp(`deploy[^]*${first.child.pid}`));
    expect(await project.json('history')).toMatchObject([{ outcome: 'running' }]);
    hold.release();
    expect([(await first.result).status, (await waiting.result).status]).toEqual([0, 0]);
    expect(project.journal().filter((step) => step.startsWith('create'))).toHaveLength(3);
  });
});

describe('a full disk', () => {
  // A file size limit makes writes fail partway, as a full disk does, and needs no privileges.
  it('stops the run with its cause, and the next run finishes it', async () => {
    const project = scratchProject();
    const names = Array.from({ length: 12 }, (_, index) => `n${index}`);
    project.nodes(...names.map((name) => `${name}: { type: Recorded }`));
    await project.ok('update --target n0 service.yaml');
    const kibibytes = Math.ceil(project.read('.opera/opera.journal').length / 1024) + 20;
    const limited = ['-c', `trap '' XFSZ; ulimit -f ${kibibytes}; exec "$@"`, 'bash', process.execPath, OPERA];
    const { status, stderr } = await project.spawn('bash', [...limited, 'update']).result;
    expect({ status, stderr }).toEqual({ status: 1, stderr: expect.stringMatching(/\.opera.*too large/) });
    const before = project.journal();
    expect(before.length).toBeGreaterThan(1);

    await project.ok('update');
    const all = [...before, ...project.journal()];
    expect([...new Set(all)]).toEqual(names.map((name) => `create:${name}_0`));
    expect(all.length).toBeLessThanOrEqual(names.length + 1);
    expect(await project.planned()).toEqual([]);
  });
});
