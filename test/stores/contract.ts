import { randomBytes } from 'node:crypto';
import { setImmediate as turn } from 'node:timers/promises';
import { expect, it, onTestFinished } from 'vitest';
import type { StoreAddress } from '../../src/stores/open.js';
import { documentsOf, firstLine, open, refusalOf, save, startChild, writing } from './harness.js';
import { changes, COMMITS, counted, HOLDER, stateAfter } from './history.js';

interface Subject {
  /** An address at which there is no state yet. */
  newAddress(): Promise<StoreAddress>;
  /** The address of the copy that `backup` says it made. */
  backupAddress(said: string, original: StoreAddress): StoreAddress;
  /** Checks what this kind of store promises about a state that a crash and one more run have left. */
  checkRecovered?(where: StoreAddress): void;
}

/** What every store must do. */
export function storeContract({ newAddress, backupAddress, checkRecovered }: Subject): void {
  it('is empty and unlocked at first', async () => {
    const store = await open(await newAddress());
    expect(await documentsOf(store)).toEqual({});
    expect(await store.holder()).toBeUndefined();
    expect(await store.readBlob('absent')).toBeUndefined();
  });

  it('shows each commit to a reader while the writer still holds the lock', async () => {
    const where = await newAddress();
    const reader = await open(where);
    await writing(await open(where), async (writer) => {
      for (const [index, texts] of [...COMMITS, {}, { absent: null }].entries()) {
        await writer.commit(changes(texts));
        expect(await documentsOf(reader)).toEqual(stateAfter(COMMITS.slice(0, index + 1)));
      }
    });
    expect(await documentsOf(reader)).toEqual(stateAfter(COMMITS));
  });

  it('keeps any text as key, and any well-formed text as document', async () => {
    const odd = ['', '\0', '\ud800', '\udc00', '\ufffd', '\ufeffé😀', "'; --\\", 'NULL', '\r\n', '\xff'];
    const all = [...odd, randomBytes(9000).toString('hex')];
    const texts = Object.fromEntries(
      all.flatMap((text) =>
        [text, `instances/${text}`].map((key) => [key, text.isWellFormed() ? text : JSON.stringify(text)]),
      ),
    );
    const store = await open(await newAddress());
    await save(store, texts);
    expect(await documentsOf(store)).toEqual(texts);
  });

  it('takes a commit of many documents', async () => {
    const entries = Array.from({ length: 5000 }, (_, n) => [
      `${n % 10 ? 'records' : 'instances'}/n_${n}`,
      `${n}`.repeat(300),
    ]);
    const store = await open(await newAddress());
    await save(store, Object.fromEntries(entries));
    expect(await documentsOf(store)).toEqual(Object.fromEntries(entries));
  });

  it('writes, replaces, lists and deletes blobs', async () => {
    const store = await open(await newAddress());
    const large = randomBytes(5_000_000);
    await writing(store, async (writer) => {
      for (const name of ['large', 'empty', 'gone']) await writer.writeBlob(name, large);
      await writer.writeBlob('empty', new Uint8Array());
      await writer.deleteBlobs(['gone', 'absent', '..']);
      expect((await writer.listBlobs()).sort()).toEqual(['empty', 'large']);
      expect(await refusalOf(writer.writeBlob('../x', large))).toMatch(/^bad-blob-name/);
    });
    expect(large.equals((await store.readBlob('large'))!)).toBe(true);
    expect(await store.readBlob('empty')).toHaveLength(0);
    expect(await store.readBlob('../opera.journal')).toBeUndefined();
  });

  it('keeps the last ten backups whole, until they are deleted', async () => {
    const where = await newAddress();
    const store = await open(where);
    const said = await writing(store, async (writer) => {
      const places: string[] = [];
      for (let count = 0; count < 12; count++) {
        await writer.writeBlob('count', Uint8Array.of(count));
        await writer.commit(changes(counted(count)));
        places.push(await writer.backup());
      }
      return places;
    });
    const [dropped, oldest] = await Promise.all([1, 2].map((n) => open(backupAddress(said[n]!, where))));
    expect(await documentsOf(dropped!)).toEqual({});
    expect(await documentsOf(oldest!)).toEqual(stateAfter([counted(2)]));
    expect([...(await oldest!.readBlob('count'))!]).toEqual([2]);
    await writing(store, (writer) => writer.deleteBackups());
    expect(await documentsOf(oldest!)).toEqual({});
    expect(await documentsOf(store)).toEqual(counted(11));
  });

  it('refuses a second writer, naming the first, and a writer that has released', async () => {
    const where = await newAddress();
    const [first, second] = [await open(where), await open(where)];
    const writer = await first.lock(HOLDER, 0);
    expect(await second.holder()).toEqual(HOLDER);
    expect(await refusalOf(second.lock({ ...HOLDER, user: 'bob' }, 0.2))).toMatch(
      /lock.*deploy.*ada on ci-7, pid 4242/,
    );
    await writer.release();
    expect(await second.holder()).toBeUndefined();
    expect(await refusalOf(writer.commit(changes({ late: '' })))).toMatch(/^lock-lost/);
  });

  it('waits for the lock until it is free or the wait is interrupted', async () => {
    const where = await newAddress();
    const writer = await (await open(where)).lock(HOLDER, 0);
    const waiting = (await open(where)).lock({ ...HOLDER, user: 'bob' }, 200);
    const third = await open(where);
    expect(await refusalOf(third.lock(HOLDER, 200, AbortSignal.timeout(300)))).toMatch(/^interrupted/);
    await writer.release();
    await waiting;
    expect(await third.holder()).toMatchObject({ user: 'bob' });
  });

  it('gives the lock to exactly one of several that ask together', async () => {
    const where = await newAddress();
    const stores = await Promise.all(Array.from({ length: 6 }, () => open(where)));
    const outcomes = await Promise.allSettled(stores.map((store) => store.lock(HOLDER, 0)));
    const refusals = outcomes.flatMap((outcome) => (outcome.status === 'rejected' ? [String(outcome.reason)] : []));
    expect(refusals).toEqual(Array(5).fill(expect.stringContaining('ada on ci-7')));
  });

  it('keeps the lock of a stopped holder, and frees that of a killed one whose operation lives on', async () => {
    const where = await newAddress();
    const store = await open(where);
    const holder = startChild({ kind: 'hold', where });
    const operation = Number(await firstLine(holder));
    onTestFinished(() => void process.kill(operation, 'SIGKILL'));
    holder.kill('SIGSTOP');
    expect(await refusalOf(store.lock(HOLDER, 0))).toContain('ada on ci-7');
    holder.kill('SIGKILL');
    await holder;
    await (await store.lock(HOLDER, 0)).release();
    expect(await store.holder()).toBeUndefined();
  });

  it('loses no update and shows only whole commits while writers and a reader race', async () => {
    const where = await newAddress();
    const store = await open(where);
    await save(store, counted(0));
    let outcomes: string[] | undefined;
    const writers = [1, 2, 3].map(() => startChild({ kind: 'count', where, runs: 60 }));
    void Promise.all(writers).then((results) => (outcomes = results.map(({ stderr }) => stderr)));
    for (let last = 0; outcomes === undefined; await turn()) {
      const documents = await documentsOf(store);
      expect(Number(documents.count)).toBeGreaterThanOrEqual(last);
      last = Number(documents.count);
      expect(documents).toEqual(stateAfter([counted(last)]));
    }
    expect(outcomes).toEqual(['', '', '']);
    expect((await documentsOf(store)).count).toBe('360');
  });

  it('holds every acknowledged commit, and no part of another, after a kill at any write', async () => {
    const seen = new Set<number>();
    for (let dieAtWrite = 1; ; dieAtWrite++) {
      const where = await newAddress();
      const { stdout, stderr, signal } = await startChild({ kind: 'history', where, dieAtWrite });
      expect(stderr).toBe('');
      const acknowledged = stdout.split('committed').length - 1;
      seen.add(acknowledged);

      const store = await open(where);
      const found = await documentsOf(store);
      const allowed = [acknowledged, acknowledged + 1].map((count) => stateAfter(COMMITS.slice(0, count)));
      expect(allowed, `killed at write ${dieAtWrite}`).toContainEqual(found);
      const blob = await store.readBlob('playbook');
      if (blob !== undefined || 'run' in found) expect(String(blob)).toBe('all of it');

      await save(store);
      expect(await documentsOf(store)).toEqual(found);
      await save(store, ...COMMITS.slice(acknowledged));
      expect(await documentsOf(store)).toEqual(stateAfter(COMMITS));
      checkRecovered?.(where);
      await store.close();
      if (signal === undefined) break;
    }
    expect([...seen]).toEqual([0, 1, 2, 3, 4]);
  });
}
