import { writeFileSync } from 'node:fs';
import { afterAll, beforeAll, describe, expect, it, vi } from 'vitest';
import { parseAddress } from '../../src/stores/postgres/address.js';
import { Connection } from '../../src/stores/postgres/connection.js';
import { skipPostgres, TestPostgres } from '../support/postgres.js';
import { scratchProject } from '../support/project.js';
import { sparePort } from '../support/sshd.js';

async function isEncrypted(url: string) {
  const connection = await Connection.open(parseAddress(url));
  const sql = 'SELECT ssl FROM pg_stat_ssl WHERE pid = pg_backend_pid()';
  const [row] = await connection.use((query) => query<{ ssl: boolean }>(sql)).finally(() => connection.close());
  return row!.ssl;
}

describe.skipIf(skipPostgres)('a URL means what it means to psql', () => {
  let server: TestPostgres;
  beforeAll(async () => void (server = await TestPostgres.start()));
  afterAll(() => server?.destroy());

  it('for each sslmode', async () => {
    expect(await isEncrypted(`${server.url}?sslmode=prefer`)).toBe(false);
    await expect(isEncrypted(`${server.url}?sslmode=require`)).rejects.toThrow('does not support SSL');
    const root = `&sslrootcert=${await server.encrypt()}`;
    const modes = [
      '',
      'disable',
      'allow',
      'prefer',
      'require',
      `verify-ca${root}`,
      `verify-full${root}&host=db&hostaddr=127.0.0.1`,
    ];
    const found = await Promise.all(modes.map((mode) => isEncrypted(`${server.url}?sslmode=${mode}`)));
    expect(found).toEqual([true, false, false, true, true, true, true]);
    await expect(isEncrypted(`${server.url}?sslmode=verify-full${root}`)).rejects.toThrow('does not match');
    await expect(isEncrypted(`${server.url}?sslmode=verify-ca`)).rejects.toThrow('self-signed');
    await expect(isEncrypted(`${server.url}?sslmode=yes`)).rejects.toThrow('sslmode must be one of');
    vi.stubEnv('PGSSLMODE', 'disable');
    expect(await isEncrypted(server.url).finally(vi.unstubAllEnvs)).toBe(false);
  });

  it('with several hosts', async () => {
    const url = `${server.url.replace('@', `@127.0.0.1:${await sparePort()},`)}?sslmode=disable`;
    expect(await isEncrypted(`${url}&target_session_attrs=read-write`)).toBe(false);
    await expect(isEncrypted(`${url}&target_session_attrs=standby`)).rejects.toThrow('no host is standby');
  });

  it('with a password file, of which the driver says nothing', async () => {
    const project = scratchProject();
    project.nodes('box: { type: tosca.nodes.Root }');
    const url = new URL(server.url);
    writeFileSync(
      project.path('passwords'),
      `*:*:*:opera:${decodeURIComponent(url.password).replace(/[:\\]/g, '\\$&')}\n`,
      { mode: 0o600 },
    );
    url.password = '';
    expect(await project.fails(`plan service.yaml --state-url ${url}`)).toContain('refused the login');
    const { stderr } = await project.exits(0, `plan service.yaml --state-url ${url}`, {
      env: { PGPASSFILE: project.path('passwords') },
    });
    expect(stderr).toBe('');
  });

  it('and state in another schema is not taken for none', async () => {
    const url = await server.newDatabase();
    await server.sql("CREATE SCHEMA ops; CREATE ROLE onlooker LOGIN PASSWORD 'plain'", url);
    const project = scratchProject();
    project.nodes('box: { type: tosca.nodes.Root }');
    const inSchema = '?options=-c%20search_path%3Dops';
    await project.ok(`deploy service.yaml --state-url ${url}${inSchema}`);
    expect((await project.exits(0, `plan service.yaml --state-url ${url}`)).stderr).toContain('there is one in ops');
    const onlooker = server.urlOf(url.split('/').at(-1)!, 'onlooker', 'plain');
    expect(await project.fails(`plan service.yaml --state-url ${onlooker}${inSchema}`)).toContain(
      'USAGE ON SCHEMA ops',
    );
  });
});
