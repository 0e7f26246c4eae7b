import { createHash } from 'node:crypto';
import { mkdirSync, rmSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test, vi } from 'vitest';
import { inspectCsar } from '../../src/loader/csar.js';
import { load } from '../../src/loader/load.js';
import type { LoadRequest, Loaded } from '../../src/loader/request.js';
import { META_PATH } from '../../src/source/csar-meta.js';
import { HEADER, META, codesOf, folderWith, refusalsOf, requestFor, serve, zipOf } from './support.js';

const withNode = (body: string) => `${HEADER}topology_template:\n  node_templates:\n    app: {type: Root, ${body}}\n`;
const creating = (implementation: string) =>
  withNode(`interfaces: {Standard: {create: {implementation: ${implementation}}}}`);
const createOf = ({ topology }: Loaded) => topology.nodes[0]!.operations[0]!;
const loadIn = (folder: string, overrides?: Partial<LoadRequest>) =>
  load(requestFor(join(folder, 'service.yaml'), overrides));
const loadAgain = ({ sources, readContent }: Loaded) =>
  load(
    requestFor('', { template: { stored: sources.template }, downloads: sources.downloads, readStored: readContent }),
  );

describe('files', () => {
  test('a stored template loads the same after its folder is gone', async () => {
    const folder = folderWith({
      'service.yaml': creating('{primary: a.yaml, dependencies: [roles, empty]}'),
      'a.yaml': '[]',
      'roles/web/main.yaml': '',
      'roles/.opera/inputs': '',
      'unused.txt': '',
    });
    mkdirSync(join(folder, 'empty'));
    const onPlaybookSeen = vi.fn();
    const first = await loadIn(folder, { onPlaybookSeen });
    rmSync(folder, { recursive: true });
    const again = await loadAgain(first);
    expect(first.sources.template.files.map(({ path }) => path)).toEqual([
      'a.yaml',
      'empty/.keep',
      'roles/web/main.yaml',
      'service.yaml',
    ]);
    expect(createOf(first).dependencies[0]).toMatchObject({ name: 'roles', tree: [{ path: 'web/main.yaml' }] });
    expect([again.topology, again.sources]).toEqual([first.topology, first.sources]);
    expect(onPlaybookSeen).toHaveBeenCalledOnce();
  });

  test('a zip is kept whole, and its nested entry reaches its root', async () => {
    const files = {
      [META_PATH]: `${META}Entry-Definitions: main/service.yaml`,
      'main/service.yaml': creating('{primary: /a.yaml, dependencies: [../b.txt]}'),
      'a.yaml': '[]',
      'b.txt': '',
      'unused.txt': '',
    };
    const loaded = await load(requestFor(join(folderWith({ 'app.csar': zipOf(files) }), 'app.csar')));
    expect(loaded.sources.template.files.map(({ path }) => path)).toEqual(Object.keys(files).sort());
    expect(createOf(await loadAgain(loaded))).toEqual(createOf(loaded));
    expect(await inspectCsar({ stored: loaded.sources.template, read: loaded.readContent })).toMatchObject({
      valid: true,
    });
  });

  test.each([
    ['missing.yaml', 'missing-file'],
    ['../a.yaml', 'outside-root'],
    ['link.yaml', 'symbolic-link'],
  ])('the playbook %s is refused', async (path, code) => {
    const folder = join(folderWith({ 'app/service.yaml': creating(path), 'app/a.yaml': '', 'a.yaml': '' }), 'app');
    symlinkSync('a.yaml', join(folder, 'link.yaml'));
    expect(await refusalsOf(() => loadIn(folder))).toMatchObject([{ code, location: { line: 4 } }]);
  });

  test('a plain template reads through linked folders, and a CSAR does not', async () => {
    const operation = '{implementation: {primary: library/a.yaml, dependencies: [roles]}}';
    const template = withNode(`interfaces: {Standard: {create: ${operation}}}`);
    const folder = folderWith({ 'app/service.yaml': template, [`app/${META_PATH}`]: META, 'shared/a.yaml': '[]' });
    mkdirSync(join(folder, 'app/roles'));
    symlinkSync('../shared', join(folder, 'app/library'));
    symlinkSync('../../shared', join(folder, 'app/roles/common'));
    const loaded = await loadIn(join(folder, 'app'));
    expect(createOf(await loadAgain(loaded)).dependencies[0]!.tree.map(({ path }) => path)).toEqual(['common/a.yaml']);
    expect(await codesOf(() => load(requestFor(join(folder, 'app'))))).toEqual(['outside-root', 'symbolic-link']);
    symlinkSync('.', join(folder, 'shared/again'));
    expect(await codesOf(() => loadIn(join(folder, 'app')))).toEqual(['symbolic-link']);
  });

  test('a faulty TOSCA.meta that names its entry is enough under --lenient', async () => {
    const folder = folderWith({ 'b.yaml': withNode(''), [META_PATH]: 'CSAR-Version: 1.3\nentry-definitions: b.yaml' });
    expect(await codesOf(() => load(requestFor(folder)))).toEqual(['bad-csar', 'bad-csar', 'bad-csar']);
    expect((await load(requestFor(folder, { lenient: true }))).warnings).toHaveLength(3);
  });

  test('a misspelt playbook gets a suggestion', async () => {
    const folder = folderWith({ 'service.yaml': creating('steps/craete.yaml'), 'steps/create.yaml': '' });
    expect(await refusalsOf(() => loadIn(folder))).toMatchObject([{ hint: "Did you mean 'create.yaml'?" }]);
  });

  test('a CSAR cannot import from above its root', async () => {
    const folder = folderWith({
      [`app/${META_PATH}`]: META,
      'app/a.yaml': `${withNode('')}imports: [../b.yaml]`,
      'b.yaml': HEADER,
    });
    expect(await codesOf(() => load(requestFor(join(folder, 'app'))))).toEqual(['outside-root']);
  });

  test("an artifact's checksum is checked", async () => {
    const artifact = (checksum: string) =>
      withNode(`artifacts: {a: {type: File, file: a.txt, checksum: "${checksum}", checksum_algorithm: SHA-512}}`);
    const problems = (content: string) =>
      codesOf(() =>
        loadIn(
          folderWith({ 'service.yaml': artifact(createHash('sha512').update('a').digest('hex')), 'a.txt': content }),
        ),
      );
    expect([(await problems('a')).length, (await problems('b')).length]).toEqual([0, 1]);
  });
});

describe('URLs', () => {
  async function remoteLibrary() {
    const asked: string[] = [];
    const library = `${HEADER}node_types: {App: {derived_from: Root, interfaces: {Standard: {create: a.yaml}}}}`;
    const base = await serve((request, response) => {
      asked.push(request.url!);
      response.end(request.url === '/lib/types.yaml' ? library : '[]');
    });
    const imports = `repositories: {lib: ${base}/lib}\nimports: [{file: types.yaml, repository: lib}]`;
    return { asked, folder: folderWith({ 'service.yaml': withNode('').replace('Root', 'App') + imports }) };
  }

  test('validate opens imports only', async () => {
    const { asked, folder } = await remoteLibrary();
    await loadIn(folder, { purpose: 'validate' });
    expect(asked).toEqual(['/lib/types.yaml']);
  });

  test('each is downloaded once, and then comes from the store', async () => {
    const { asked, folder } = await remoteLibrary();
    const loaded = await loadIn(folder);
    const { primary } = createOf(loaded);
    expect(String(await loaded.readContent(primary.digest))).toBe('[]');
    const offline = await loadIn(folder, {
      offline: true,
      downloads: loaded.sources.downloads,
      readStored: loaded.readContent,
    });
    expect([createOf(await loadAgain(loaded)).primary, createOf(offline).primary]).toEqual([primary, primary]);
    expect(asked).toEqual(['/lib/types.yaml', '/lib/a.yaml']);
  });

  test('offline, one that was never downloaded is the only error', async () => {
    const { asked, folder } = await remoteLibrary();
    expect([await codesOf(() => loadIn(folder, { offline: true })), asked]).toEqual([['offline'], []]);
  });
});

describe('diagnostics', () => {
  test("the grammar's and the resolver's come together, in the file's order", async () => {
    const folder = folderWith({ 'service.yaml': `${withNode('').replace('Root', 'Rot')}    db: {tpye: Root}` });
    const problems = await refusalsOf(() => loadIn(folder));
    expect(problems.map(({ location }) => location?.line)).toEqual([4, 5]);
  });

  test("a grammar error's excerpt hides what only a type shows to be secret", async () => {
    const types =
      'node_types: {App: {derived_from: Root, properties: {pin: {type: string, metadata: {sensitive: true}}}}}';
    const folder = folderWith({
      'service.yaml': withNode('properties: {pin: hunter2}, colour: red').replace('Root', 'App') + types,
    });
    const [problem] = await refusalsOf(() => loadIn(folder));
    expect(problem?.location?.excerpt).toContain('{pin: (sensitive)}');
  });

  test('a broken inputs file is the only error', async () => {
    const folder = folderWith({ 'service.yaml': `${withNode('')}  inputs: {a: {type: string}}` });
    const inputs = [{ kind: 'file', name: 'inputs.yaml', content: Buffer.from('- a') }] as const;
    expect(await codesOf(() => loadIn(folder, { inputs }))).toEqual(['bad-inputs']);
  });
});
