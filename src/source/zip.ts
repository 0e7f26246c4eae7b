import { isUtf8 } from 'node:buffer';
import { join } from 'node:path';
import { inflateRawSync } from 'node:zlib';
import CRC32 from 'crc-32';
import { fromBufferPromise, getFileNameLowLevel, type Entry, type ZipFile } from 'yauzl';
import { refusal } from '../diagnostics/diagnostic.js';
import { LIMITS } from '../diagnostics/limits.js';
import { archiveRoot, entryPath, linkRefusal, type Root, type RootFile } from './root.js';
import { tooLarge } from './text.js';

const END_OF_DIRECTORY = Buffer.from('PK\x05\x06', 'latin1');
const [STORED, DEFLATED] = [0, 8];
const UTF8_FLAG = 0x800;
/** Only on these systems, Unix and macOS, is the upper half of an entry's attributes a file mode. */
const SYSTEMS_WITH_MODES = [3, 19];
const [FILE_TYPE, SYMBOLIC_LINK] = [0o170000, 0o120000];

/** Names and sizes are checked here, where a refusal can name the entry. */
const OPTIONS = { decodeStrings: false, validateEntrySizes: false };

/** Checks every entry's path and size before anything is unpacked. */
export async function zipRoot(zipPath: string, zip: Buffer): Promise<Root> {
  const name = (path: string): string => join(zipPath, path);
  const archive = await intact(zipPath, () => fromBufferPromise(withoutPadding(zip), OPTIONS));
  if (archive.entryCount > LIMITS.csarEntries) {
    throw refusal('too-many-files', `${zipPath} holds more than the limit of ${LIMITS.csarEntries} entries.`);
  }
  const entries = await intact(zipPath, () => readEntries(archive));
  if (entries.reduce((sum, entry) => sum + entry.uncompressedSize, 0) > LIMITS.csarUnpackedBytes) {
    throw tooLarge(`Unpacked, ${zipPath}`, LIMITS.csarUnpackedBytes);
  }
  const folders: string[] = [];
  const files = entries.flatMap((entry): RootFile[] => {
    const mode = SYSTEMS_WITH_MODES.includes(entry.versionMadeBy >> 8) ? entry.externalFileAttributes >>> 16 : 0;
    const path = entryPath(zipPath, nameOf(entry));
    if ((mode & FILE_TYPE) === SYMBOLIC_LINK) throw linkRefusal(name(path));
    if (path.endsWith('/') || path === '.') {
      folders.push(path.replace(/\/$/, '') || '.');
      return [];
    }
    if (entry.uncompressedSize > LIMITS.artifactBytes) throw tooLarge(name(path), LIMITS.artifactBytes);
    if (entry.isEncrypted() || ![STORED, DEFLATED].includes(entry.compressionMethod)) {
      throw refusal('bad-zip', `${name(path)} is encrypted, or compressed by a method other than deflate.`);
    }
    const read = async (maxBytes: number): Promise<Uint8Array> => {
      if (entry.uncompressedSize > maxBytes) throw tooLarge(name(path), maxBytes);
      return intact(name(path), () => unpack(zip, archive, entry));
    };
    return [{ path, executable: (mode & 0o100) !== 0, read }];
  });
  return archiveRoot(zipPath, files, folders);
}

/** The specification reads a name without the UTF-8 flag as code page 437, but many tools write UTF-8 without it. */
function nameOf({ generalPurposeBitFlag, fileNameRaw, extraFields }: Entry): string {
  const flags = generalPurposeBitFlag | (isUtf8(fileNameRaw) ? UTF8_FLAG : 0);
  return getFileNameLowLevel(flags, fileNameRaw, extraFields, false);
}

/** Damage shows as an error from yauzl or zlib, or as a failed check. */
async function intact<Result>(name: string, read: () => Promise<Result>): Promise<Result> {
  try {
    return await read();
  } catch {
    throw refusal('bad-zip', `${name} is damaged.`, 'Pack the CSAR again.');
  }
}

/** A zip that was written to a pipe may be padded to a whole block, which yauzl refuses. */
function withoutPadding(zip: Buffer): Buffer {
  const end = zip.lastIndexOf(END_OF_DIRECTORY);
  const commentLength = zip.readUInt16LE(end + 20);
  return zip.subarray(0, end + 22 + commentLength);
}

async function readEntries(archive: ZipFile): Promise<Entry[]> {
  const entries: Entry[] = [];
  for await (const entry of archive.eachEntry()) entries.push(entry);
  return entries;
}

async function unpack(zip: Buffer, archive: ZipFile, entry: Entry): Promise<Uint8Array> {
  const { compressedSize, uncompressedSize: size, compressionMethod } = entry;
  const { fileDataStart } = await archive.readLocalFileHeaderPromise(entry, { minimal: true });
  const packed = zip.subarray(fileDataStart, fileDataStart + compressedSize);
  const content = compressionMethod === STORED ? packed : inflateRawSync(packed, { maxOutputLength: size + 1 });
  if (content.length !== size || CRC32.buf(content) >>> 0 !== entry.crc32) throw new Error('wrong size or checksum');
  return content;
}
