import { chownSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { createServer, type AddressInfo } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { execa, execaSync, type ResultPromise } from 'execa';
import pg from 'pg';
import { postgresPrograms } from '../../scripts/setup/programs.js';

const programs = postgresPrograms();

/** For `describe.skipIf`. Under CI nothing is skipped, so a missing server fails in `start`. */
export const skipPostgres = programs === undefined && process.env.CI !== 'true';

/** A throwaway server on loopback. Call `destroy` when done. */
export class TestPostgres {
  readonly password = 'hunter2-of-the-database';
  private readonly folder = mkdtempSync(join(tmpdir(), 'opera-postgres-'));
  /** PostgreSQL refuses to run as root. */
  private readonly account = process.getuid?.() === 0 ? { uid: idOfNobody('-u'), gid: idOfNobody('-g') } : undefined;
  private server: ResultPromise | undefined;
  private databases = 0;

  static async start(): Promise<TestPostgres> {
    if (programs === undefined) throw new Error('No PostgreSQL server is installed. `npm test` sets one up.');
    const postgres = new TestPostgres(await sparePort());
    try {
      await postgres.initialise();
      await postgres.restart();
      return postgres;
    } catch (thrown) {
      await postgres.destroy();
      throw thrown;
    }
  }

  private constructor(readonly port: number) {}

  /** A superuser's URL, with `password` in it. */
  get url(): string {
    return this.urlOf('postgres');
  }

  urlOf(database: string, user = 'opera', password = this.password): string {
    return `postgres://${user}:${encodeURIComponent(password)}@127.0.0.1:${this.port}/${database}`;
  }

  /** Makes an empty database and returns its URL. */
  async newDatabase(): Promise<string> {
    const name = `test_${++this.databases}`;
    await this.sql(`CREATE DATABASE ${name}`);
    return this.urlOf(name);
  }

  async sql(statement: string, url = this.url): Promise<Record<string, unknown>[]> {
    const client = new pg.Client(url);
    await client.connect();
    try {
      return (await client.query(statement)).rows;
    } finally {
      await client.end();
    }
  }

  /** Stops as a crash does: sessions are cut, and the next start replays the log. */
  async stop(): Promise<void> {
    this.server?.kill('SIGQUIT');
    await this.server;
    this.server = undefined;
  }

  /** Starts again on the same port, with the same data. */
  async restart(): Promise<void> {
    await this.stop();
    const settings = ['listen_addresses=127.0.0.1', 'unix_socket_directories=', 'fsync=off', `port=${this.port}`];
    const log = join(this.folder, 'log');
    const server = execa(join(programs!, 'postgres'), ['-D', 'data', ...settings.flatMap((each) => ['-c', each])], {
      ...this.account,
      cwd: this.folder,
      stdio: ['ignore', 'ignore', { file: log }],
      reject: false,
    });
    this.server = server;
    while (!(await this.sql('SELECT').catch(() => undefined))) {
      if (server.exitCode !== null || server.signalCode !== null || server.pid === undefined) {
        throw new Error(`PostgreSQL did not start: ${(await server).shortMessage}\n${readFileSync(log, 'utf8')}`);
      }
      await sleep(50);
    }
  }

  /** Restarts it with a self-signed certificate for the name `db`, and returns that file. */
  async encrypt(): Promise<string> {
    const request = 'req -x509 -newkey rsa:2048 -nodes -subj /CN=db -keyout data/server.key -out data/server.crt';
    await execa('openssl', request.split(' '), { ...this.account, cwd: this.folder });
    await this.sql('ALTER SYSTEM SET ssl = on');
    await this.restart();
    return join(this.folder, 'data/server.crt');
  }

  async destroy(): Promise<void> {
    await this.stop();
    rmSync(this.folder, { recursive: true, force: true });
  }

  private async initialise(): Promise<void> {
    const passwordFile = join(this.folder, 'password');
    writeFileSync(passwordFile, this.password);
    if (this.account)
      for (const path of [this.folder, passwordFile]) chownSync(path, this.account.uid, this.account.gid);
    const options = ['--username=opera', '--pwfile=password', '--auth=scram-sha-256', '--encoding=UTF8', '--locale=C'];
    await execa(join(programs!, 'initdb'), ['-D', 'data', '--no-sync', ...options], {
      ...this.account,
      cwd: this.folder,
    });
  }
}

function idOfNobody(flag: '-u' | '-g'): number {
  return Number(execaSync('id', [flag, 'nobody']).stdout);
}

function sparePort(): Promise<number> {
  return new Promise((resolve) => {
    const server = createServer().listen(0, '127.0.0.1', () => {
      const { port } = server.address() as AddressInfo;
      server.close(() => resolve(port));
    });
  });
}
