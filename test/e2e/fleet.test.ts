import { cpSync } from 'node:fs';
import { get } from 'node:http';
import { describe, expect, it, onTestFinished } from 'vitest';
import { scratchProject, until, type Project } from '../support/project.js';
import { sparePort } from '../support/sshd.js';

const EXAMPLE = new URL('../../examples/fleet', import.meta.url);
const executed = (stdout: string): string[] => stdout.match(/(?<=Executing ).*/g) ?? [];

/** The page, or what went wrong. Each request has a connection of its own. */
function request(port: number, path = '/', headers = {}) {
  return new Promise<string>((done) => {
    get({ host: '127.0.0.1', port, path, headers, agent: false }, (response) => {
      let body = '';
      response.on('data', (chunk) => (body += chunk));
      response.on('close', () => done(response.statusCode === 200 ? body.trim() : `status ${response.statusCode}`));
    }).on('error', ({ message }) => done(message));
  });
}

async function copied() {
  const project = scratchProject();
  cpSync(EXAMPLE, project.root, { recursive: true });
  return { project, port: await sparePort() };
}

async function deployed(servers: number) {
  const { project, port } = await copied();
  project.write('prod.yaml', JSON.stringify({ folder: project.path('world'), port, servers }));
  project.env.OPERA_ENV = 'prod';
  onTestFinished(async () => void (await project.run('undeploy --resume --force')));
  expect((await project.exits(0, 'deploy')).stderr).toBe('');
  return { project, port };
}

async function expectCleanUndeploy(project: Project, port: number) {
  await project.ok('undeploy');
  expect([project.snapshot('world'), await request(port)]).toEqual([{}, expect.stringContaining('ECONNREFUSED')]);
}

describe('the fleet example', () => {
  it('runs again only the users of an edited role', async () => {
    const { project, port } = await deployed(2);
    expect(await request(port)).toBe('The corner shop 1.0: apples, bread, cheese');
    expect(await request(port, '/admin')).toBe('status 403');
    expect(await request(port, '/admin', { Authorization: 'Bearer staff-door-5f1c9a' })).toContain('apples');
    expect(JSON.stringify(project.snapshot('.opera-prod'))).not.toMatch(/only-an-example|staff-door/);

    project.edit('ansible/roles/app/defaults/main.yaml', 'The corner shop', 'Sale');
    expect(executed(await project.ok('update'))).toEqual([
      'configure on app_0',
      'check on app_0',
      'configure on app_1',
      'check on app_1',
    ]);
    project.edit('ansible/roles/database/files/products.sql', "('cheese')", "('cheese'), ('dates')");
    expect(executed(await project.ok('update'))).toEqual(['create on database_0']);
    expect(await request(port)).toBe('Sale 1.0: apples, bread, cheese, dates');
    expect(await project.planned()).toEqual([]);
    await expectCleanUndeploy(project, port);
  });

  it('fails no request through a release, a bad release, its taking back, and a kill', async () => {
    const { project, port } = await deployed(3);
    const answers = new Map<string, number>();
    let sending = true;
    onTestFinished(() => void (sending = false));
    const traffic = (async () => {
      while (sending) {
        const answer = (await request(port)).replace(/^The corner shop (.*):.*/, '$1');
        answers.set(answer, (answers.get(answer) ?? 0) + 1);
      }
    })();

    await project.ok('update --input release=2.0');
    expect(await project.fails('update --input release=broken')).toContain('app_0: Health.check failed');
    expect(executed(await project.ok('update --input release=2.0'))).toEqual(['delete on app_0@3']);
    const running = project.start('update --input release=3.0');
    await until(() => running.printed().includes('add_target on proxy_0--app_1') || running.child.exitCode !== null);
    running.child.kill('SIGKILL');
    expect((await running.result).status).toBeNull();
    await project.ok('update --input release=3.0');

    sending = false;
    await traffic;
    expect([...answers.keys()].sort()).toEqual(['1.0', '2.0', '3.0']);
    expect(Object.keys(project.snapshot('world/proxy/routes'))).toHaveLength(3);
    expect(await project.planned('--input release=3.0')).toEqual([]);
    await expectCleanUndeploy(project, port);
  }, 480_000);

  it('has playbooks that plain ansible-playbook runs from a hand-made inventory', async () => {
    const { project, port } = await copied();
    project.write(
      'hosts',
      ['databases', 'apps', 'proxies'].map((group) => `[${group}]\nhere ansible_connection=local\n`).join(''),
    );
    const play = async (playbooks: string, more = {}) => {
      const variables = JSON.stringify({ folder: project.path('world'), release: '1.0', proxy_port: port, ...more });
      const args = ['-i', '../hosts', '-e', variables, ...playbooks.split(' ').map((name) => `${name}.yaml`)];
      return project.spawn('ansible-playbook', args, { cwd: 'ansible' }).result;
    };
    onTestFinished(async () => void (await play('proxy-remove app-remove')));
    expect(await play('database app app-start proxy')).toMatchObject({ status: 0 });
    expect(await play('app-check route', { app_port: project.read('world/app-1/port') })).toMatchObject({ status: 0 });
    expect(await request(port)).toBe('The corner shop 1.0: apples, bread, cheese');
  });
});
