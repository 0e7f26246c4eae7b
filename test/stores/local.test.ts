import fs from 'node:fs';
import { dirname, join } from 'node:path';
import { describe, expect, it, onTestFinished, vi } from 'vitest';
import { storeContract } from './contract.js';
import { documentsOf, filesBelow, namesBelow, newFolder, open, put, refusalOf, save, writing } from './harness.js';
import { changes, HOLDER } from './history.js';

const XOPERA = { root_file: 'service.yaml', inputs: '{"port": 80}', 'instances/my nöde_0': '{"a": 1.0}' };

function identityOf(folder: string, name: string): unknown {
  const { ino, mtimeNs } = fs.statSync(join(folder, name), { bigint: true });
  return [ino, mtimeNs];
}

describe('the contract', () => {
  storeContract({
    newAddress: async () => ({ folder: newFolder() }),
    backupAddress: (said) => ({ folder: said }),
    checkRecovered(where) {
      const files = filesBelow((where as { folder: string }).folder);
      expect(Object.keys(files).filter((name) => !name.startsWith('opera.blobs'))).toEqual([
        '.gitattributes',
        'inputs',
        'instances/a_0',
        'opera.journal',
        'root_file',
      ]);
      expect(Object.values(files).join()).not.toContain('superseded');
    },
  });
});

describe('the folder', () => {
  it('is not created by readers, nor by a writer that writes nothing', async () => {
    const parent = dirname(newFolder());
    const store = await open({ folder: join(parent, 'deep', 'state') });
    await Promise.all([store.read(), store.holder(), store.readBlob('a')]);
    await writing(store, (writer) => writer.listBlobs());
    expect(namesBelow(parent)).toEqual([]);
  });

  it('may have a long path', async () => {
    const folder = join(newFolder(), 'x'.repeat(200), 'y'.repeat(200));
    await (await open({ folder })).lock(HOLDER, 0);
    expect(await refusalOf((await open({ folder })).lock(HOLDER, 0))).toMatch(/^state-locked/);
  });

  it('is refused if it is a file', async () => {
    const folder = newFolder();
    fs.writeFileSync(folder, '');
    const store = await open({ folder });
    for (const call of [() => store.read(), () => store.lock(HOLDER, 0)])
      expect(await refusalOf(call())).toMatch(/^state-io/);
  });

  it('is closed to others whatever the umask, also if it existed', async () => {
    const umask = process.umask(0);
    onTestFinished(() => void process.umask(umask));
    const folder = newFolder();
    put(folder, XOPERA);
    await writing(await open({ folder }), async (writer) => {
      await writer.writeBlob('blob', Uint8Array.of(1));
      await writer.commit(changes({ 'instances/b_0': '{}' }));
      await writer.showCsar!(new Map([['a/b', Uint8Array.of(1)]]));
      await writer.backup();
      expect(['.', ...namesBelow(folder)].filter((name) => fs.statSync(join(folder, name)).mode & 0o077)).toEqual([]);
    });
  });

  it('stops a writer whose lock was removed', async () => {
    const folder = newFolder();
    const writer = await (await open({ folder })).lock(HOLDER, 0);
    await writer.commit(changes({ by: 'first' }));
    fs.rmSync(folder, { recursive: true });
    const later = await open({ folder });
    await save(later, { by: 'second' });
    expect(await refusalOf(writer.commit(changes({ inputs: '{}' })))).toMatch(/^lock-lost/);
    expect(writer.lost.aborted).toBe(true);
    await writer.release();
    expect(await documentsOf(later)).toEqual({ by: 'second' });
  });

  it('shows the latest archive alone, and none outside its folder', async () => {
    const folder = newFolder();
    await writing(await open({ folder }), async (writer) => {
      const show = (...names: string[]) => writer.showCsar!(new Map(names.map((name) => [name, Buffer.from(name)])));
      await show('old.yaml');
      await show('a/new.yaml');
      expect(await refusalOf(show('../../x'))).toMatch(/^csar-path/);
      expect(filesBelow(join(folder, 'csars'))).toEqual({ 'csar/a/new.yaml': 'a/new.yaml' });
      await show();
    });
    expect(fs.existsSync(folder)).toBe(false);
  });
});

describe('plain files', () => {
  it('stay inside instances/, one for each id', async () => {
    const folder = newFolder();
    const store = await open({ folder });
    const ids = ['a/b', 'a_b', '../x', '../../x', '.', '..', '', 'é'.repeat(200), 'x'.repeat(300), 'a b--ü_0'];
    await save(store, Object.fromEntries(ids.map((id) => [`instances/${id}`, id])));
    const files = filesBelow(join(folder, 'instances'));
    expect(Object.values(files).sort()).toEqual([...ids].sort());
    expect(files).toMatchObject({ a_b: 'a_b', 'a b--ü_0': 'a b--ü_0' });
    expect(fs.readdirSync(folder).sort()).toEqual(['.gitattributes', 'instances', 'opera.blobs', 'opera.journal']);

    const lookalike = Object.keys(files).find((name) => files[name] === 'a/b');
    await save(store, { [`instances/${lookalike}`]: 'another' });
    expect(await documentsOf(store)).toMatchObject({ 'instances/a/b': 'a/b' });
  });

  it("are xOpera's state, taken over without being rewritten", async () => {
    const folder = newFolder();
    put(folder, { ...XOPERA, 'instances/.DS_Store': 'stray' });
    const store = await open({ folder });
    const before = Object.keys(XOPERA).map((name) => identityOf(folder, name));
    await save(store);
    expect(fs.readdirSync(folder).sort()).toEqual(['inputs', 'instances', 'root_file']);
    expect(await documentsOf(store)).toEqual(XOPERA);
    await save(store, { inputs: XOPERA.inputs, record: 'new' });
    expect(await documentsOf(store)).toEqual({ ...XOPERA, record: 'new' });
    expect(Object.keys(XOPERA).map((name) => identityOf(folder, name))).toEqual(before);
  });
});

describe('the journal', () => {
  it('drops superseded texts without being rewritten', async () => {
    const folder = newFolder();
    put(folder, { inputs: '{"password": "secret-1"}' });
    const store = await open({ folder });
    await save(store, { bulk: 'x'.repeat(200_000), a: 'secret-2', b: 'secret-3' });
    const { ino } = fs.statSync(join(folder, 'opera.journal'));
    await save(store, { inputs: '{}', a: 'secret-4', b: null }, { a: 'sealed' });
    expect(Object.values(filesBelow(folder)).join()).not.toContain('secret');
    expect(fs.statSync(join(folder, 'opera.journal')).ino).toBe(ino);
  });

  it('stays in proportion to its documents, between runs and during one', async () => {
    const folder = newFolder();
    const store = await open({ folder });
    const size = () => fs.statSync(join(folder, 'opera.journal')).size;
    await writing(store, async (writer) => {
      for (let n = 0; n < 20; n++) await writer.commit(changes({ bulk: String(n).padEnd(5_000_000) }));
      expect(size()).toBeLessThan(90_000_000);
    });
    expect(size()).toBeLessThan(5_001_000);
    expect((await documentsOf(store)).bulk?.trim()).toBe('19');
  });

  it('costs one flush for a commit', async () => {
    await writing(await open({ folder: newFolder() }), async (writer) => {
      await writer.commit(changes(XOPERA));
      const spies = [vi.spyOn(fs, 'fsyncSync'), vi.spyOn(fs, 'fdatasyncSync')];
      onTestFinished(() => void vi.restoreAllMocks());
      await writer.commit(changes({ inputs: '{}', 'instances/a_0': '{}', record: '' }));
      expect(spies.flatMap((spy) => spy.mock.calls)).toHaveLength(1);
    });
  });
});
