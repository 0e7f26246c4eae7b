// An upgrade, a first passphrase and a new passphrase each rewrite the whole state. Here each dies at every write.
import { existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { expect, test, vi } from 'vitest';
import { rekeyState } from '../../src/commands/state-rekey.js';
import { beginWriting, withLockedState } from '../../src/engine/open-state.js';
import { withLock, withStore } from '../../src/engine/open-store.js';
import { SPARE_HEADER } from '../../src/storage/blob-names.js';
import { KEYS, isXoperaKey, type Header } from '../../src/storage/documents.js';
import { FORMAT } from '../../src/storage/format/encoder.js';
import { StateReader } from '../../src/storage/reader.js';
import { filesOf } from '../../src/storage/retention.js';
import type { StateStore } from '../../src/storage/store.js';
import { LocalStore } from '../../src/stores/local/store.js';
import { openStore, type StoreAddress } from '../../src/stores/open.js';
import { withRig, type Rig } from '../planner/rig.js';
import { onBothStores } from './both-stores.js';
import { dyingAt } from './dying-store.js';

// Deriving a key is slow on purpose, and these tests open a few hundred states.
vi.mock('node:crypto', async (original) => {
  const crypto = await original<typeof import('node:crypto')>();
  const scryptSync: typeof crypto.scryptSync = (password, salt, length, options) =>
    crypto.scryptSync(password, salt, length, { ...options, N: 16 });
  return { ...crypto, scryptSync };
});

const fixture = (name: string): string => fileURLToPath(new URL(`fixtures/${name}`, import.meta.url));

/** Puts what release 0.1.0 deployed into a store. */
async function plant(address: StoreAddress): Promise<void> {
  const source = new LocalStore(fixture('format-1'));
  await withStore(openStore(address), (store) =>
    withLock(store, 'test', {}, async (writer) => {
      for (const name of readdirSync(fixture('format-1/opera.blobs')))
        await writer.writeBlob(name, (await source.readBlob(name))!);
      await writer.commit((await source.read()).documents);
    }),
  );
}

/** All that a state means, whatever its format and key. */
function meaningOf(address: StoreAddress, passphrase?: string) {
  return withStore(openStore(address), async (store) => {
    const { documents, damage } = await store.read();
    const reader = new StateReader(store, documents, passphrase);
    const { records, revision, version } = reader;
    const files = await Promise.all([...filesOf(records, [revision!])].map(reader.readContent));
    const logs = [];
    for await (const log of reader.logs(1)) logs.push(log);
    return { damage, records, revision, version, files, logs, runs: reader.runs() };
  });
}

const headerOf = async (store: StateStore): Promise<Header> =>
  JSON.parse((await store.read()).documents.get(KEYS.header)!) as Header;

async function backupHeaders(address: StoreAddress): Promise<Header[]> {
  const folder = 'folder' in address && join(address.folder, 'opera.backups');
  const places: StoreAddress[] =
    'url' in address
      ? [1, 2, 3].map((number) => ({ ...address, deployment: `${address.deployment}/backup/${number}` }))
      : folder && existsSync(folder)
        ? readdirSync(folder).map((name) => ({ folder: join(folder, name) }))
        : [];
  const snapshots = await Promise.all(places.map((place) => withStore(openStore(place), (store) => store.read())));
  return snapshots.flatMap(({ documents }) => JSON.parse(documents.get(KEYS.header) ?? '[]') as Header);
}

/** There is no backup, and every document and blob is sealed with the one key of this passphrase. */
async function expectSealed(address: StoreAddress, passphrase: string): Promise<void> {
  expect(await backupHeaders(address)).toEqual([]);
  await withStore(openStore(address), async (store) => {
    const { documents } = await store.read();
    const reader = new StateReader(store, documents, passphrase);
    expect([...documents.values()].join()).not.toContain('fixture-token');
    for (const key of documents.keys()) if (!isXoperaKey(key) && key !== KEYS.header) reader.check(key);
    const blobs = await withLock(store, 'test', {}, (writer) => writer.listBlobs());
    for (const name of blobs) if (name !== SPARE_HEADER) await reader.readBlob(name);
    const spare = JSON.parse(Buffer.from((await store.readBlob(SPARE_HEADER))!).toString()) as Header;
    expect(spare.encryption).toEqual(reader.header!.encryption);
  });
}

/** Writes as a run does that finds nothing to do. */
function write(rig: Rig, passphrase?: string): Promise<void> {
  const options = { env: {}, passphrase, backends: { openStore: () => rig.openStore() } };
  return withLockedState('test', options, async (state) => (await beginWriting(state, options)).commitAndPrune());
}

const rekey = (rig: Rig) =>
  rekeyState({
    env: { OPERA_PASSPHRASE: 'old', OPERA_NEW_PASSPHRASE: 'new' },
    backends: { openStore: () => rig.openStore() },
  });

interface Rewrite {
  readonly prepare?: (rig: Rig, address: StoreAddress) => Promise<unknown>;
  readonly run: (rig: Rig) => Promise<unknown>;
  /** Before and after. */
  readonly passphrases: readonly [string?, string?];
  readonly expectDone: (address: StoreAddress) => Promise<void>;
}

const backUp = (address: StoreAddress) =>
  withStore(openStore(address), (store) => withLock(store, 'test', {}, (writer) => writer.backup()));

const REWRITES: Record<string, Rewrite> = {
  'an upgrade': {
    run: (rig) => write(rig),
    passphrases: [],
    async expectDone(address) {
      expect(new Set((await backupHeaders(address)).map(({ format }) => format))).toEqual(new Set([1]));
      expect((await withStore(openStore(address), headerOf)).format).toBe(FORMAT);
    },
  },
  'a first passphrase': {
    prepare: (_, address) => backUp(address),
    run: (rig) => write(rig, 'new'),
    passphrases: [undefined, 'new'],
    expectDone: (address) => expectSealed(address, 'new'),
  },
  'a new passphrase': {
    prepare: (rig, address) => write(rig, 'old').then(() => backUp(address)),
    run: rekey,
    passphrases: ['old', 'new'],
    expectDone: (address) => expectSealed(address, 'new'),
  },
};

onBothStores((addressFor) => {
  const attempt = ({ prepare, run, passphrases: [before, after], expectDone }: Rewrite, at: number) =>
    withRig(async (rig) => {
      const address = addressFor(rig);
      const healthy = (rig.openStore = () => openStore(address));
      await plant(address);
      await prepare?.(rig, address);
      const meaning = await meaningOf(address, before);
      expect(meaning.logs).toHaveLength(2);

      let crashed = false;
      rig.openStore = async () => dyingAt(await healthy(), at, () => (crashed = true));
      await run(rig).catch((thrown: Error) => expect(thrown.message).toBe('crashed'));
      const found = await meaningOf(address, before).catch(() => meaningOf(address, after));
      expect(found, `after a crash at write ${at}`).toEqual(meaning);

      rig.openStore = healthy;
      if (crashed) await run(rig);
      expect(await meaningOf(address, after)).toEqual(meaning);
      await expectDone(address);
      return crashed;
    });

  test.each(Object.entries(REWRITES))('%s changes no meaning, and running it again finishes it', async (_, rewrite) => {
    let writes = 0;
    while (await attempt(rewrite, writes)) writes++;
    expect(writes).toBeGreaterThan(2);
  });
});
