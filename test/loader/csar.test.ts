import { chmodSync, mkdirSync, readFileSync, readdirSync, statSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { unzipSync } from 'fflate';
import { describe, expect, test } from 'vitest';
import { inspectCsar, packageCsar, unpackageCsar } from '../../src/loader/csar.js';
import { META_PATH } from '../../src/source/csar-meta.js';
import { NULL, string } from '../../src/values/value.js';
import { HEADER, META, codesOf, folderWith, zipOf } from './support.js';

const NAMED = `${HEADER}metadata: {template_name: app, template_version: v1}`;

describe('package', () => {
  test('adds TOSCA.meta, and leaves out state and its own output', async () => {
    const folder = folderWith({
      'a.yaml': HEADER,
      '.opera/inputs': '',
      'prod/root_file': '',
      'prod/inputs': '',
      'a.csar.zip': '',
    });
    const zip = await packageCsar({ folder, output: join(folder, 'a.csar') });
    expect(zip).toBe(join(folder, 'a.csar.zip'));
    expect(Object.keys(unzipSync(readFileSync(zip)))).toEqual([META_PATH, 'a.yaml']);
    expect(await inspectCsar(zip)).toMatchObject({ valid: true, entry: 'a.yaml' });
  });

  test("leaves out a vault's password", async () => {
    const folder = folderWith({
      'a.yaml': HEADER,
      'site/ansible.cfg': '[defaults]\nvault_password_file = key',
      'site/key': 'x',
    });
    const zip = await packageCsar({ folder, output: join(folder, 'out') });
    expect(Object.keys(unzipSync(readFileSync(zip)))).toEqual([META_PATH, 'a.yaml', 'site/ansible.cfg']);
  });

  test('takes an entry that agrees with TOSCA.meta, and no other', async () => {
    const folder = folderWith({ 'a.yaml': '', 'b.yaml': '', [META_PATH]: `${META}Entry-Definitions: b.yaml` });
    const pack = (entry: string) => codesOf(() => packageCsar({ folder, entry, output: join(folder, 'out') }));
    expect([await pack('./b.yaml'), await pack('a.yaml'), await pack('c.yaml')]).toEqual([
      [],
      ['bad-csar'],
      ['bad-csar'],
    ]);
  });

  test('needs an entry when there are several YAML files', async () => {
    await expect(packageCsar({ folder: folderWith({ 'a.yaml': '', 'b.yml': '' }) })).rejects.toThrow('a.yaml, b.yml');
  });
});

describe('unpackage', () => {
  test('restores content and the executable bit', async () => {
    const folder = folderWith({ 'app/a.yaml': HEADER, 'app/bin/run.sh': 'true' });
    chmodSync(join(folder, 'app/bin/run.sh'), 0o755);
    const zip = await packageCsar({ folder: join(folder, 'app'), output: join(folder, 'app.zip') });
    const script = join(await unpackageCsar({ zip, destination: join(folder, 'copy') }), 'bin/run.sh');
    expect([readFileSync(script, 'utf8'), statSync(script).mode & 0o100]).toEqual(['true', 0o100]);
  });

  test('writes nothing through a link in the destination', async () => {
    const folder = folderWith({ 'app.zip': zipOf({ 'a.yaml': NAMED, 'files/b': '' }), 'copy/kept': '' });
    mkdirSync(join(folder, 'elsewhere'));
    symlinkSync('../elsewhere', join(folder, 'copy/files'));
    const unpack = () => unpackageCsar({ zip: join(folder, 'app.zip'), destination: join(folder, 'copy') });
    expect(await codesOf(unpack)).toEqual(['symbolic-link']);
    expect(readdirSync(join(folder, 'elsewhere'))).toEqual([]);
  });
});

describe('inspect', () => {
  test('gives both kinds of metadata', async () => {
    const meta = `\ufeffCSAR-Version: "2.0" # draft\r\nCreated-By: One\r\n two\r\n\r\nName: b\r\nName: c`;
    const info = await inspectCsar(folderWith({ 'a.yaml': NAMED, [META_PATH]: meta }));
    expect(Object.fromEntries(info.csarMetadata!)).toMatchObject({
      Name: string('b'),
      'CSAR-Version': string('2.0'),
      'Created-By': string('One two'),
      'Entry-Definitions': NULL,
    });
    expect(info.templateMetadata!.map(([, value]) => value)).toEqual([string('app'), NULL, string('v1')]);
  });

  test.each<[string, Record<string, string>]>([
    ['no YAML file', { 'a.txt': '' }],
    ['two YAML files', { 'a.yaml': NAMED, 'b.yaml': NAMED }],
    ['no template metadata', { 'a.yaml': HEADER }],
    ['no creator', { 'a.yaml': NAMED, [META_PATH]: META.replace('Created', 'Made') }],
    ['an unknown version', { 'a.yaml': NAMED, [META_PATH]: META.replace('1.1', '7') }],
    ['a missing entry', { 'a.yaml': NAMED, [META_PATH]: `${META}Entry-Definitions: b.yaml` }],
  ])('finds a folder with %s invalid', async (_, files) => {
    expect(await inspectCsar(folderWith(files))).toEqual({ valid: false });
  });
});
