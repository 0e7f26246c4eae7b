import { join, posix, resolve } from 'node:path';
import { gzipSync, inflateRawSync } from 'node:zlib';
import { OperaError, refusal } from '../diagnostics/diagnostic.js';
import { LIMITS } from '../diagnostics/limits.js';
import { leavesRoot } from './address.js';
import { linkRefusal, listedRoot, type Root, type RootFile } from './root.js';
import { tooLarge } from './text.js';

// fflate's reader tells neither links nor modes and cannot stop at a size, so the directory is read here.

const END_OF_DIRECTORY = Buffer.from('PK\x05\x06', 'latin1');
const ZIP64_LOCATOR = 0x07064b50;
const DIRECTORY_ENTRY = 0x02014b50;
const SEE_ZIP64 = 0xffffffff;
const [STORED, DEFLATED] = [0, 8];
const [FILE_TYPE, SYMBOLIC_LINK] = [0o170000, 0o120000];

interface ZipEntry {
  readonly name: string;
  readonly encrypted: boolean;
  readonly method: number;
  readonly crc: number;
  readonly mode: number;
  readonly size: number;
  readonly packedSize: number;
  readonly headerOffset: number;
}

/** Checks every entry's path and size before anything is unpacked. */
export function zipRoot(zipPath: string, zip: Buffer): Root {
  const name = (path: string): string => join(zipPath, path);
  const entries = intact(zipPath, () => readDirectory(zipPath, zip));
  if (entries.reduce((sum, entry) => sum + entry.size, 0) > LIMITS.csarUnpackedBytes) {
    throw tooLarge(`Unpacked, ${zipPath}`, LIMITS.csarUnpackedBytes);
  }
  const files = entries.flatMap((entry): RootFile[] => {
    const path = posix.normalize(entry.name.replaceAll('\\', '/'));
    if (leavesRoot(path) || /^\/.|^[a-z]:\/|\0/i.test(path)) {
      throw refusal(
        'outside-root',
        `The entry ${JSON.stringify(entry.name)} of ${zipPath} is outside the archive's root.`,
      );
    }
    if ((entry.mode & FILE_TYPE) === SYMBOLIC_LINK) throw linkRefusal(name(path));
    if (path.endsWith('/') || path === '.') return [];
    if (entry.size > LIMITS.artifactBytes) throw tooLarge(name(path), LIMITS.artifactBytes);
    if (entry.encrypted || ![STORED, DEFLATED].includes(entry.method)) {
      throw refusal('bad-zip', `${name(path)} is encrypted, or compressed by a method other than deflate.`);
    }
    const read = async (maxBytes: number): Promise<Uint8Array> => {
      if (entry.size > maxBytes) throw tooLarge(name(path), maxBytes);
      return intact(name(path), () => unpack(zip, entry));
    };
    return [{ path, executable: (entry.mode & 0o100) !== 0, read }];
  });
  return listedRoot({ kind: 'zip', origin: resolve(zipPath), name }, files);
}

/** Damage shows as a read outside the buffer, an error from zlib or a failed check. */
function intact<Result>(name: string, read: () => Result): Result {
  try {
    return read();
  } catch (thrown) {
    throw thrown instanceof OperaError ? thrown : refusal('bad-zip', `${name} is damaged.`, 'Pack the CSAR again.');
  }
}

function readDirectory(zipPath: string, zip: Buffer): ZipEntry[] {
  const readLong = (position: number): number => Number(zip.readBigUInt64LE(position));
  const end = zip.lastIndexOf(END_OF_DIRECTORY);
  if (end < 0) throw new Error('no directory');
  const zip64 = end >= 20 && zip.readUInt32LE(end - 20) === ZIP64_LOCATOR ? readLong(end - 12) : undefined;
  const count = zip64 === undefined ? zip.readUInt16LE(end + 10) : readLong(zip64 + 32);
  if (count > LIMITS.csarEntries) {
    throw refusal('too-many-files', `${zipPath} holds more than the limit of ${LIMITS.csarEntries} entries.`);
  }
  let next = zip64 === undefined ? zip.readUInt32LE(end + 16) : readLong(zip64 + 48);
  return Array.from({ length: count }, () => {
    const start = next;
    if (zip.readUInt32LE(start) !== DIRECTORY_ENTRY) throw new Error('no entry');
    const nameEnd = start + 46 + zip.readUInt16LE(start + 28);
    next = nameEnd + zip.readUInt16LE(start + 30) + zip.readUInt16LE(start + 32);

    // Numbers too large for their field follow each other in the extra field with id 1.
    let long = 0;
    const readSize = (position: number): number => {
      if (zip.readUInt32LE(position) !== SEE_ZIP64) return zip.readUInt32LE(position);
      let field = nameEnd;
      while (zip.readUInt16LE(field) !== 1) {
        field += 4 + zip.readUInt16LE(field + 2);
        if (field >= next) throw new Error('no zip64 field');
      }
      return readLong(field + 4 + 8 * long++);
    };
    return {
      name: zip.toString('utf8', start + 46, nameEnd),
      encrypted: (zip.readUInt16LE(start + 8) & 1) !== 0,
      method: zip.readUInt16LE(start + 10),
      crc: zip.readUInt32LE(start + 16),
      mode: zip.readUInt16LE(start + 40),
      size: readSize(start + 24),
      packedSize: readSize(start + 20),
      headerOffset: readSize(start + 42),
    };
  });
}

function unpack(zip: Buffer, { headerOffset, packedSize, method, size, crc }: ZipEntry): Uint8Array {
  const start = headerOffset + 30 + zip.readUInt16LE(headerOffset + 26) + zip.readUInt16LE(headerOffset + 28);
  const packed = zip.subarray(start, start + packedSize);
  const content = method === STORED ? packed : inflateRawSync(packed, { maxOutputLength: size + 1 });
  if (content.length !== size || crc32(content) !== crc) throw new Error('wrong size or checksum');
  return content;
}

/** Early Node 20 has no `zlib.crc32`, but gzip's trailer holds the same number. */
function crc32(content: Uint8Array): number {
  const gzip = gzipSync(content, { level: 0 });
  return gzip.readUInt32LE(gzip.length - 8);
}
