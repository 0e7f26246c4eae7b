import { expect, test } from 'vitest';
import { LIMITS } from '../../src/diagnostics/limits.js';
import { zipRoot } from '../../src/source/zip.js';
import { codesOf, zipOf } from '../loader/support.js';

const readAll = async (zip: Buffer) =>
  Promise.all((await zipRoot('app.zip', zip)).find('.').map((file) => file.read(Infinity)));

/** Overwrites one field of each entry in a zip's directory. */
function claiming(zip: Buffer, fieldOffset: number, value: number): Buffer {
  for (let at = zip.indexOf('PK\x01\x02'); at >= 0; at = zip.indexOf('PK\x01\x02', at + 1)) {
    zip.writeUInt32LE(value, at + fieldOffset);
  }
  return zip;
}
const [CRC, SIZE] = [16, 24];
const manyFiles = (count: number) => zipOf(Object.fromEntries(Array.from({ length: count }, (_, n) => [`f${n}`, ''])));

test('files are found by their normalised path, or under their folder', async () => {
  const root = await zipRoot('app.zip', zipOf({ './a/b.txt': 'one', 'a\\c.txt': 'two', 'ab.txt': '' }));
  expect(root.find('a').map(({ path }) => path)).toEqual(['a/b.txt', 'a/c.txt']);
  expect(String(await root.find('a/c.txt')[0]!.read(10))).toBe('two');
});

test('a name without the UTF-8 flag is code page 437, unless it is UTF-8', async () => {
  const packed = zipOf({ grXn: '', grYYn: '' }).toString('latin1');
  const zip = Buffer.from(packed.replaceAll('grXn', 'gr\x94n').replaceAll('grYYn', 'gr\xc3\xbcn'), 'latin1');
  expect((await zipRoot('app.zip', zip)).namesIn('.')).toEqual(['grön', 'grün']);
});

test('an empty folder exists', async () => {
  const root = await zipRoot('app.zip', zipOf({ 'a/': '', 'a/spool/': '', 'b/': '', 'b/c': '' }));
  expect(root.find('.').map(({ path }) => path)).toEqual(['b/c', 'a/spool/.keep']);
});

test('attributes from a system without file modes make no link', async () => {
  const zip = zipOf({ a: [Buffer.from('one'), { os: 0, attrs: 0o120777 * 2 ** 16 }] });
  expect((await readAll(zip)).map(String)).toEqual(['one']);
});

test('padding after the end of a zip is ignored', async () => {
  const padded = Buffer.concat([zipOf({ a: 'one' }), Buffer.alloc(10_240)]);
  expect((await readAll(padded)).map(String)).toEqual(['one']);
});

test.each<[string, () => Buffer, string]>([
  ['an entry above the root', () => zipOf({ 'a/../../b': '' }), 'outside-root'],
  ['an absolute entry', () => zipOf({ '/b': '' }), 'outside-root'],
  ['a link', () => zipOf({ a: [Buffer.from('b'), { os: 3, attrs: 0o120777 * 2 ** 16 }] }), 'symbolic-link'],
  ['a file where a folder is', () => zipOf({ a: '', 'a/b/c': '' }), 'bad-zip'],
  ['too many entries', () => manyFiles(LIMITS.csarEntries + 1), 'too-many-files'],
  ['too large an entry', () => claiming(manyFiles(1), SIZE, LIMITS.artifactBytes + 1), 'file-too-large'],
  ['too large a total', () => claiming(manyFiles(5), SIZE, LIMITS.artifactBytes), 'file-too-large'],
  ['an entry larger than it claims', () => claiming(zipOf({ a: 'x'.repeat(100_000) }), SIZE, 10), 'bad-zip'],
  ['a wrong checksum', () => claiming(zipOf({ a: 'x' }), CRC, 1), 'bad-zip'],
  ['a missing end', () => zipOf({ a: 'x' }).subarray(0, 40), 'bad-zip'],
])('a zip with %s is refused', async (_, zip, code) => expect(await codesOf(() => readAll(zip()))).toEqual([code]));
