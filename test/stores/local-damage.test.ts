import fs from 'node:fs';
import { dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { execaSync } from 'execa';
import fc from 'fast-check';
import { describe, expect, it, onTestFinished } from 'vitest';
import { OperaError } from '../../src/diagnostics/diagnostic.js';
import type { StateStore } from '../../src/storage/store.js';
import { checksumOf, decodeHeader, encodeHeader, HEADER_BYTES } from '../../src/stores/local/journal-format.js';
import {
  documentsOf,
  filesBelow,
  firstLine,
  newFolder,
  open,
  put,
  refusalOf,
  save,
  startChild,
  writing,
} from './harness.js';
import { changes, HOLDER, RUNS, stateAfter, type Texts } from './history.js';

const KEY = 'instances/a_0';
const JOURNAL = 'opera.journal';
const STATE = { root_file: 'a b.yaml', [KEY]: '{"n": 1.0, "text": "a \\" b"}', record: 'the record' };

async function deployed(folder = newFolder()): Promise<{ folder: string; store: StateStore; journal: Buffer }> {
  const store = await open({ folder });
  await save(store, STATE);
  return { folder, store, journal: fs.readFileSync(join(folder, JOURNAL)) };
}

async function killAfter(folder: string, ...commits: Texts[]): Promise<void> {
  const child = startChild({ kind: 'hold', where: { folder }, commits });
  const operation = Number(await firstLine(child));
  child.kill('SIGKILL');
  await child;
  process.kill(operation, 'SIGKILL');
}

const repair = (store: StateStore) => writing(store, (writer) => writer.repair());

describe('a plain file', () => {
  it.each(['', '[]', '{"n": 1', '{"n": 1, "text": "a \\" b"}', '{"n": 1.0, "text": "a \\"b"}'])(
    'that holds %j is reported, left as found, backed up and repaired',
    async (found) => {
      const { folder, store } = await deployed();
      put(folder, { [KEY]: found });
      const backup = await writing(store, (writer) => writer.backup());
      expect(await store.read()).toMatchObject({ damage: [{ file: join(folder, KEY), key: KEY, found }] });
      expect(filesBelow(backup)[KEY]).toBe(found);
      await repair(store);
      expect(await documentsOf(store)).toEqual(STATE);
    },
  );

  it.each<[string, (folder: string) => void]>([
    ['is gone', () => undefined],
    ['became a folder', (folder) => put(folder, { [`${KEY}/x`]: '' })],
    ['lies below what became a file', (folder) => put(folder, { instances: '' })],
  ])('that %s is missing, and repaired', async (_, spoil) => {
    const { folder, store } = await deployed();
    fs.rmSync(join(folder, 'instances'), { recursive: true });
    spoil(folder);
    expect((await store.read()).damage).toEqual([{ file: join(folder, KEY), key: KEY, problem: 'it is missing' }]);
    await repair(store);
    expect(await documentsOf(store)).toEqual(STATE);
  });

  it('may be reformatted, and may have strays beside it', async () => {
    const { folder, store } = await deployed();
    const files = { [KEY]: '{\r\n\t"n":1.0,\n"text" : "a \\" b" }\n', 'instances/stray_0': '{}' };
    put(folder, files);
    await save(store, { 'instances/stray_0': null });
    await repair(store);
    expect(await documentsOf(store)).toEqual(STATE);
    expect(filesBelow(folder)).toMatchObject(files);
  });

  it('is still checked after a kill, but excused and rewritten after a power cut', async () => {
    const { folder, store } = await deployed();
    await killAfter(folder, { [KEY]: '{"n": 2}' }, { record: 'later' });
    put(folder, { [KEY]: '' });
    expect((await store.read()).damage).toMatchObject([{ key: KEY }]);

    const journal = fs.readFileSync(join(folder, JOURNAL));
    encodeHeader({ ...decodeHeader(journal.subarray(0, HEADER_BYTES))!, boot: checksumOf('earlier') }).copy(journal);
    put(folder, { [JOURNAL]: journal });
    expect(await documentsOf(store)).toMatchObject({ [KEY]: '{"n": 2}' });
    await save(store);
    expect(filesBelow(folder)[KEY]).toBe('{"n": 2}');
  });
});

describe('the journal', () => {
  it('ignores a last commit that reached the disk only in part', async () => {
    const { folder, store, journal } = await deployed();
    await killAfter(folder, { record: 'unfinished' });
    const tail = fs.readFileSync(join(folder, JOURNAL)).subarray(journal.length);
    for (let cut = 0; cut < tail.length; cut++) {
      for (const torn of [tail.subarray(0, cut), Buffer.from(tail).fill(0, cut, cut + 1)]) {
        put(folder, { [JOURNAL]: Buffer.concat([journal, torn]) });
        expect(await documentsOf(store)).toEqual(STATE);
      }
    }
    await save(store);
    expect(filesBelow(folder)[JOURNAL]).not.toContain('unfinished');
  });

  it.each<[string, (journal: Buffer) => string | undefined]>([
    ['missing', () => undefined],
    ['empty', () => ''],
    ['cut short', (journal) => String(journal.subarray(0, journal.lastIndexOf('commit ')))],
    ['unreadable', (journal) => String(journal).replace('"record"', '"recorx"')],
  ])('that is %s stops writers until it is rebuilt from what is left', async (problem, spoil) => {
    const { folder, store, journal } = await deployed();
    const spoilt = spoil(journal);
    if (spoilt === undefined) fs.rmSync(join(folder, JOURNAL));
    else put(folder, { [JOURNAL]: spoilt });
    const found = filesBelow(folder);
    expect((await store.read()).damage).toEqual([
      { file: join(folder, JOURNAL), problem: expect.stringContaining(problem) },
    ]);
    expect(await refusalOf(save(store, { a: '' }))).toMatch(/^state-damaged.*opera\.journal.*state repair/);
    expect(filesBelow(folder)).toEqual(found);
    await repair(store);
    expect(await documentsOf(store)).toEqual(stateAfter([STATE, { record: null }]));
  });

  it('loses only the document whose text is damaged', async () => {
    const { folder, store, journal } = await deployed();
    put(folder, { [JOURNAL]: String(journal).replace('1.0', '7.0') });
    expect((await store.read()).damage).toMatchObject([{ problem: `the text of '${KEY}' is unreadable` }]);
    await repair(store);
    expect(await documentsOf(store)).toEqual(STATE);
  });

  it('of a newer format is refused', async () => {
    const { folder, store } = await deployed();
    put(folder, { [JOURNAL]: 'opera-state 2 whatever follows' });
    expect(await refusalOf(store.read())).toMatch(/^state-too-new.*format 2/);
    expect(await refusalOf(store.lock(HOLDER, 0))).toMatch(/^state-too-new/);
    expect(await store.holder()).toBeUndefined();
  });

  it('of format 1 stays readable', async () => {
    const store = await open({ folder: fileURLToPath(new URL('fixtures/format-1', import.meta.url)) });
    expect(await documentsOf(store)).toEqual(stateAfter(RUNS[0]!));
  });

  it('never gives wrong documents without reporting damage, and can always be repaired', async () => {
    const folder = newFolder();
    const store = await open({ folder });
    await save(store, ...RUNS[0]!, STATE);
    const [expected, files] = [await documentsOf(store), filesBelow(folder)];
    const splice = fc.record({
      at: fc.nat(),
      bytes: fc.uint8Array({ maxLength: 8 }),
      removed: fc.constantFrom(undefined, undefined, 0, 90, 9999),
    });
    const property = fc.asyncProperty(fc.array(splice, { minLength: 1, maxLength: 3 }), async (splices) => {
      let journal = Buffer.from(files[JOURNAL]!);
      for (const { at, bytes, removed = bytes.length } of splices) {
        const start = at % (journal.length + 1);
        journal = Buffer.concat([journal.subarray(0, start), bytes, journal.subarray(start + removed)]);
      }
      put(folder, { ...files, [JOURNAL]: journal });
      const snapshot = await store.read().catch((thrown: unknown) => void expect(thrown).toBeInstanceOf(OperaError));
      if (snapshot === undefined) return;
      if (snapshot.damage.length === 0) expect(Object.fromEntries(snapshot.documents)).toEqual(expected);
      await repair(store);
      expect(await documentsOf(store)).toEqual(Object.fromEntries(snapshot.documents));
    });
    await fc.assert(property, { seed: 1303, numRuns: 500 });
  });
});

describe('without space', () => {
  async function expectNothingLost(folder: string, wrapper: string[]): Promise<StateStore> {
    const { store } = await deployed(folder);
    const { stdout, stderr } = await startChild({ kind: 'overflow', where: { folder } }, wrapper);
    expect(stderr).toBe('');
    expect(stdout.split('\n')).toEqual(Array(3).fill(expect.stringMatching(/^OperaError: Cannot write.*no space/)));
    expect(await documentsOf(store)).toEqual({ ...STATE, after: 'fits' });
    expect(await store.readBlob('huge')).toBeUndefined();
    return store;
  }

  it('for a large file, a write is refused and the next one goes through', async () => {
    await expectNothingLost(newFolder(), ['sh', '-c', 'ulimit -f 1000 && exec "$@"', 'sh']);
  });

  it('on a full disk, a run is refused and still ends cleanly', async ({ skip }) => {
    const folder = newFolder();
    const disk = dirname(folder);
    if (execaSync('mount', ['-t', 'tmpfs', '-o', 'size=1m', 'tmpfs', disk], { reject: false }).failed) skip();
    onTestFinished(() => void execaSync('umount', [disk]));
    const store = await expectNothingLost(folder, []);
    const fill = () => expect(() => fs.appendFileSync(join(disk, 'filler'), Buffer.alloc(2_000_000))).toThrow('ENOSPC');
    await writing(store, async (writer) => {
      await writer.commit(changes({ after: 'secret'.repeat(20_000) }));
      await writer.commit(changes({ after: null }));
      fill();
      expect(await refusalOf(writer.commit(changes({ [KEY]: '{}' })))).toMatch(/^disk-full/);
      fill();
    });
    fill();
    expect(await refusalOf(store.lock(HOLDER, 0))).toMatch(/^disk-full/);
    expect(await documentsOf(store)).toEqual(STATE);
    expect(filesBelow(folder)[JOURNAL]).not.toContain('secret');
  });
});
