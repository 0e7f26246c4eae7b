import { once } from 'node:events';
import net from 'node:net';
import { afterAll, beforeAll, describe, expect, it, onTestFinished } from 'vitest';
import { openStore } from '../../src/stores/open.js';
import { skipPostgres, TestPostgres } from '../support/postgres.js';
import { storeContract } from './contract.js';
import { documentsOf, open, refusalOf, save, writing } from './harness.js';
import { changes, HOLDER } from './history.js';

const deployment = 'prod';

it.each([
  'hunter2',
  'mysql://me:hunter2@127.0.0.1/db',
  'postgres://me:hunter2',
  'postgres://me:hunter2/db',
  'postgres://me:12/hunter2@127.0.0.1/db',
  'postgres://me:12?hunter2@127.0.0.1/db',
  'postgres://me:x@y#hunter2@127.0.0.1/db',
  'host=127.0.0.1 password=hunter2',
])('refuses the URL %s without showing it', async (url) => {
  const refusal = await refusalOf(openStore({ url, deployment }));
  expect(refusal).toMatch(/^bad-state-url/);
  expect(refusal).not.toContain('hunter2');
});

it.each(['postgres://me:a@hunter2:b@127.0.0.1:5/db', 'postgresql://me@127.0.0.1:5/db?password=hunter2'])(
  'names %s without its password',
  async (url) => {
    expect((await open({ url, deployment })).location).toBe("postgres://me@127.0.0.1:5/db (deployment 'prod')");
  },
);

describe.skipIf(skipPostgres)('with a server', () => {
  let server: TestPostgres;
  let deployments = 0;
  const newAddress = async () => ({ url: server.url, deployment: `d${++deployments}` });
  beforeAll(async () => void (server = await TestPostgres.start()));
  afterAll(() => server?.destroy());

  describe('the contract', () => {
    storeContract({
      newAddress,
      backupAddress: (said) => ({ url: server.url, deployment: /'(.*)'/.exec(said)![1]! }),
    });
  });

  it.each<[string, () => string, RegExp]>([
    ['a wrong password', () => server.urlOf('postgres', 'opera', 'hunter2-wrong'), /^database-login.*password/],
    ['a wrong database', () => server.urlOf('absent'), /^unknown-database.*absent/],
    ['a missing certificate', () => `${server.url}?sslrootcert=/absent`, /^cannot-read.*absent/],
  ])('explains %s', async (_, url, expected) => {
    const store = await open({ url: url(), deployment });
    for (const refusal of [await refusalOf(store.read()), await refusalOf(store.lock(HOLDER, 0))]) {
      expect(refusal).toMatch(expected);
      expect(refusal).not.toContain('hunter2');
    }
  });

  it('lets first writers race to make the tables, and lists the deployments that hold something', async () => {
    const url = await server.newDatabase();
    const stores = await Promise.all(['b', 'a', 'c', 'idle'].map((name) => open({ url, deployment: name })));
    expect(await stores[0]!.deployments!()).toEqual([]);
    await Promise.all(stores.map((store, n) => save(store, n < 3 ? { n: `${n}` } : {})));
    await writing(stores[0]!, (writer) => writer.backup());
    expect(await stores[0]!.deployments!()).toEqual(['a', 'b', 'c']);
    expect(await Promise.all(stores.map(documentsOf))).toEqual([{ n: '0' }, { n: '1' }, { n: '2' }, {}]);
  });

  it('lets a role that may only select read, and tells it why it cannot write', async () => {
    const url = await server.newDatabase();
    await server.sql("CREATE ROLE viewer LOGIN PASSWORD 'p@/ss'; REVOKE CREATE ON SCHEMA public FROM PUBLIC", url);
    const viewer = await open({ url: server.urlOf(url.split('/').at(-1)!, 'viewer', 'p@/ss'), deployment });
    expect(await documentsOf(viewer)).toEqual({});
    expect(await refusalOf(viewer.lock(HOLDER, 0))).toMatch(/permission denied.*CREATE/);
    await writing(await open({ url, deployment }), async (writer) => {
      await writer.commit(changes({ a: '1' }));
      await server.sql('GRANT SELECT ON ALL TABLES IN SCHEMA public TO viewer', url);
      expect(await documentsOf(viewer)).toEqual({ a: '1' });
      expect(await viewer.holder()).toEqual(HOLDER);
    });
  });

  it('refuses tables of a newer format', async () => {
    const url = await server.newDatabase();
    const store = await open({ url, deployment });
    await save(store, { a: '1' });
    await server.sql('UPDATE opera_format SET version = 2', url);
    expect(await refusalOf(store.read())).toMatch(/^state-too-new/);
    expect(await refusalOf(store.lock(HOLDER, 0))).toMatch(/^state-too-new/);
  });

  it('undoes all of a commit that the server refuses, and goes on', async () => {
    const url = await server.newDatabase();
    const store = await open({ url, deployment });
    await writing(store, async (writer) => {
      await server.sql("ALTER TABLE opera_documents ADD CHECK (key <> 'bad')", url);
      const twoStatements = changes({ large: 'x'.repeat(3_000_000), bad: '' });
      expect(await refusalOf(writer.commit(twoStatements))).toMatch(/^database-error/);
      await writer.commit(changes({ good: '' }));
    });
    expect(await documentsOf(store)).toEqual({ good: '' });
  });

  it('stops a writer when the server stops, and never lets it overwrite the next', async () => {
    const store = await open(await newAddress());
    const writer = await store.lock(HOLDER, 0);
    await writer.commit(changes({ by: 'first' }));
    await Promise.all([once(writer.lost, 'abort'), server.stop()]);
    expect(await refusalOf(store.read())).toMatch(/^database-unreachable.*ECONNREFUSED/);

    await server.restart();
    expect(await store.holder()).toBeUndefined();
    expect(await documentsOf(store)).toEqual({ by: 'first' });
    await save(store, { by: 'second' });
    expect(await refusalOf(writer.commit(changes({ by: 'first' })))).toMatch(/^connection-lost/);
    await writer.release();
    expect(await documentsOf(store)).toEqual({ by: 'second' });
  });

  it('stops a writer whose place was taken though its connection lives', async () => {
    const where = await newAddress();
    const writer = await (await open(where)).lock(HOLDER, 0);
    await server.sql(`UPDATE opera_locks SET token = 'another' WHERE deployment = '${where.deployment}'`);
    expect(await refusalOf(writer.commit(changes({ a: '' })))).toMatch(/^lock-lost/);
  });

  it('notices a network that has gone silent', async () => {
    const sockets: net.Socket[] = [];
    const relay = net.createServer((near) => {
      const far = net.connect(server.port, '127.0.0.1');
      sockets.push(near, far);
      near.pipe(far).pipe(near);
    });
    await once(relay.listen(0, '127.0.0.1'), 'listening');
    onTestFinished(() => {
      for (const socket of sockets) socket.destroy();
      relay.close();
    });
    const url = server.url.replace(`:${server.port}/`, `:${(relay.address() as net.AddressInfo).port}/`);
    const writer = await (await open({ url, deployment })).lock(HOLDER, 0);
    for (const socket of sockets) socket.unpipe();
    await once(writer.lost, 'abort');
    expect(await refusalOf(writer.commit(changes({ a: '' })))).toMatch(/^connection-lost.*no answer/);
  });
});
