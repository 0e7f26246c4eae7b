import { chmodSync, linkSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import { expect, test } from 'vitest';
import { load } from '../../src/loader/load.js';
import { openRoot } from '../../src/source/disk.js';
import { codesOf, folderWith, requestFor, tarOf } from '../loader/support.js';

const SERVICE =
  'tosca_definitions_version: tosca_2_0\nnode_types: { Box: {} }\nservice_template: { node_templates: { box: { type: Box } } }\n';
const saved = (content: Buffer) => join(folderWith({ 'app.tgz': content }), 'app.tgz');
const loaded = async (content: Buffer) => (await load(requestFor(saved(content)))).topology.nodes.map(({ id }) => id);

test.each([['--format=gnu'], ['--format=pax'], ['--format=ustar'], ['--gzip']])(
  'a tar made with %s is a CSAR',
  async (flag) => {
    expect(await loaded(tarOf({ 'service.yaml': SERVICE }, [flag]))).toEqual(['box_0']);
  },
);

test('TOSCA.meta may be in the root, and a path may be long', async () => {
  const entry = `${'deep/'.repeat(30)}é.yaml`;
  const meta = `CSAR-Version: 2.0\nCreated-By: Tests\nEntry-Definitions: ${entry}\n`;
  expect(await loaded(tarOf({ 'TOSCA.meta': meta, [entry]: SERVICE }))).toEqual(['box_0']);
});

test('a hard link is its file, with its mode', async () => {
  const folder = folderWith({ 'a.sh': 'true' });
  chmodSync(join(folder, 'a.sh'), 0o755);
  linkSync(join(folder, 'a.sh'), join(folder, 'b.sh'));
  const [file] = (await openRoot(saved(tarOf({}, [], folder)))).find('b.sh');
  expect([file!.executable, String(await file!.read(10))]).toEqual([true, 'true']);
});

test('links, paths that lead out, cut files and second layers of gzip are refused', async () => {
  const folder = folderWith({});
  symlinkSync('elsewhere', join(folder, 'link'));
  const whole = tarOf({ 'service.yaml': SERVICE });
  const archives = [
    tarOf({}, [], folder),
    tarOf({ 'a.yaml': '' }, ['-P', '--transform=s,a.yaml,../a.yaml,']),
    whole.subarray(0, 1030),
    gzipSync(whole).subarray(0, 60),
    gzipSync(gzipSync(whole)),
  ];
  const codes = await Promise.all(archives.map((each) => codesOf(() => openRoot(saved(each)))));
  expect(codes.flat()).toEqual(['symbolic-link', 'outside-root', 'bad-csar', 'bad-csar', 'bad-csar']);
});
