import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import { projectWithState } from '../storage/stored.js';
import { TestPostgres, skipPostgres } from '../support/postgres.js';
import { scratchProject, type Project } from '../support/project.js';
import { sparePort } from '../support/sshd.js';

describe.skipIf(skipPostgres)('state in PostgreSQL', () => {
  let postgres: TestPostgres;
  beforeAll(async () => void (postgres = await TestPostgres.start()));
  afterAll(() => postgres.destroy());

  /** A CI runner with a checkout, and with the URL if one is given. */
  function runner(url?: string): Project {
    const project = scratchProject();
    project.env.OPERA_STATE_URL = url;
    project.service(`
      topology_template:
        inputs: { size: { type: integer, default: 1 } }
        node_templates:
          db: { type: Resizable, properties: { size: { get_input: size } } }
          app: { type: Recorded }
        outputs:
          size: { value: { get_attribute: [db, size] } }
          serial: { value: { get_attribute: [db, serial] } }`);
    return project;
  }

  it('serves a fresh runner that has only the URL', async () => {
    const url = await postgres.newDatabase();
    const [first, fresh] = [runner(url), runner(url)];
    await first.ok('deploy service.yaml');
    expect(first.exists('.opera')).toBe(false);
    await first.remove();
    fresh.delete('service.yaml', 'types.yaml', 'record.sh');
    expect(await fresh.planned()).toEqual([]);
    await fresh.ok('update --input size=2');
    expect(await fresh.outputs()).toEqual({ size: 2, serial: 1 });
    await fresh.ok('undeploy');
    expect([fresh.journal(), fresh.exists('.opera')]).toEqual([['resize:db_0', 'delete:db_0', 'delete:app_0'], false]);
  });

  it("plans from a runner's own checkout, wherever that is", async () => {
    const url = await postgres.newDatabase();
    const [first, second] = [runner(url), runner(url)];
    await first.ok('deploy service.yaml');
    await first.remove();
    second.edit('service.yaml', 'default: 1', 'default: 2');
    expect(await second.planned('service.yaml')).toEqual(['update:db_0']);
  });

  it('refuses a second writer, starts nothing once the server stops, and resumes when it is back', async () => {
    const project = runner(await postgres.newDatabase());
    const hold = project.holdAt('create:db_0');
    const run = project.start('deploy service.yaml');
    await hold.reached();
    expect(await project.fails('update')).toContain(String(run.child.pid));
    await postgres.stop();
    hold.release();
    const { status, stderr } = await run.result;
    await postgres.restart();
    expect({ status, stderr }).toEqual({ status: 1, stderr: expect.stringMatching(/connection/i) });
    expect(stderr).not.toContain(postgres.password);
    expect(await project.json('info')).toMatchObject({ status: 'error' });
    await project.ok('update');
    expect(project.journal()).toEqual(['create:db_0', 'create:db_0', 'create:app_0']);
  });

  it('pushes and pulls, but never over a different deployment or later runs', async () => {
    const shared = `--state-url ${await postgres.newDatabase()} --deployment shop`;
    const [home, away, stranger] = [runner(), runner(), runner()];
    await home.ok('deploy service.yaml');
    expect(await home.ok(`state push ${shared}`)).not.toContain(postgres.password);
    await home.ok(`update --input size=2 ${shared}`);
    expect(await home.fails(`state push ${shared}`)).toContain('has runs');
    await home.ok(`state pull ${shared}`);
    expect(home.attributes('db_0')).toMatchObject({ size: 2, serial: 1 });

    await stranger.ok('deploy service.yaml');
    const state = stranger.snapshot('.opera');
    for (const direction of ['push', 'pull'])
      expect(await stranger.fails(`state ${direction} ${shared}`)).toContain('different deployment');
    expect(stranger.snapshot('.opera')).toEqual(state);

    await away.ok(`state pull ${shared}`);
    expect(away.snapshot('.opera/instances')).toEqual(home.snapshot('.opera/instances'));
    await away.ok('undeploy');
    expect(away.journal()).toEqual(['delete:db_0', 'delete:app_0']);
  });

  it('pulls into an encrypted copy, and leaves the source in the clear', async () => {
    const [shared, mine] = [runner(await postgres.newDatabase()), runner()];
    mine.env.OPERA_PASSPHRASE = 'mine';
    await shared.ok('deploy service.yaml');
    for (const size of [2, 3]) {
      await shared.ok(`plan --input size=${size} --out next.plan`);
      await mine.ok(`state pull --state-url ${shared.env.OPERA_STATE_URL}`);
      expect(await mine.outputs()).toEqual({ size: size - 1, serial: 1 });
      await shared.ok('update --plan next.plan');
    }
    expect(await shared.json('logs --run 1')).toHaveLength(2);
    expect(await mine.fails('outputs', { env: { OPERA_PASSPHRASE: undefined } })).toContain('passphrase');
    await mine.ok('undeploy');
  });

  it.each(['xopera', 'format-1'])('pushes %s state under a passphrase, and leaves it as it is', async (fixture) => {
    const [project, OPERA_STATE_URL] = [projectWithState(fixture), await postgres.newDatabase()];
    const state = project.snapshot('.opera');
    const env = { OPERA_STATE_URL, OPERA_DEPLOYMENT: 'shop', OPERA_PASSPHRASE: 'ours' };
    await project.ok('state push', { env });
    expect(project.snapshot('.opera')).toEqual(state);
    expect(await project.outputs({ env })).toEqual({ db: 'db_0-old', size: 3 });
    expect(await project.fails('outputs', { env: { ...env, OPERA_PASSPHRASE: undefined } })).toContain('passphrase');
  });

  it('names an unknown deployment, and suggests the right one', async () => {
    const project = runner(await postgres.newDatabase());
    await project.ok('deploy --deployment production service.yaml');
    for (const command of [
      'outputs',
      'info',
      'plan',
      'update',
      'undeploy',
      'diff service.yaml',
      'state pull',
      'state repair',
    ])
      expect(await project.fails(`${command} --deployment prodution`), command).toMatch(/'prodution'[^]*production/);
    const { stdout, stderr } = await project.exits(0, 'doctor --deployment staging');
    expect(stderr).toMatch(/no deployment 'staging'[^]*It holds: production/);
    expect([stdout.includes('Nothing is wrong'), project.exists('.opera')]).toEqual([false, false]);
  });

  it('runs a saved plan only on the deployment that it was saved for', async () => {
    const project = runner(await postgres.newDatabase());
    await project.ok('plan --deployment staging --out first.plan service.yaml');
    for (const elsewhere of ['--deployment prod', '-p markers'])
      expect(await project.fails(`update --plan first.plan ${elsewhere}`)).toContain("for the deployment 'staging'");
    expect(project.journal()).toEqual([]);
    await project.ok('update --plan first.plan --deployment staging');
  });

  it('explains a server that cannot be used, without its password', async () => {
    const project = runner();
    const cases = [
      [postgres.url.replace(`:${postgres.port}/`, `:${await sparePort()}/`), /refused|reach/i],
      [postgres.urlOf('absent'), /absent/],
      [postgres.urlOf('postgres', 'opera', `${postgres.password}-2`), /password/],
      [postgres.url.replace('postgres:', 'mysql:'), /postgres:\/\//],
      [postgres.url.replace(`:${postgres.port}/`, ':port/'), /URL/],
    ] as const;
    for (const [url, message] of cases) {
      const { stdout, stderr } = await project.exits(1, `update -v --state-url ${url} service.yaml`);
      expect(stderr).toMatch(message);
      expect(stdout + stderr).not.toContain(postgres.password);
    }
    expect([project.journal(), project.exists('.opera')]).toEqual([[], false]);
  });
});
