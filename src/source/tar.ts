import { join } from 'node:path';
import { gunzipSync } from 'node:zlib';
import { Parser, type ReadEntry } from 'tar';
import { OperaError, refusal } from '../diagnostics/diagnostic.js';
import { LIMITS } from '../diagnostics/limits.js';
import { archiveRoot, entryPath, linkRefusal, startsAsTar, type Root, type RootFile } from './root.js';
import { tooLarge } from './text.js';

/** Headers and padding come on top of the files' own bytes. */
const MOST_BYTES = LIMITS.csarUnpackedBytes + LIMITS.csarEntries * 2048;

/** Reads a tar, which may be compressed with gzip, under the limits of a zip. */
export function tarRoot(tarPath: string, packed: Buffer, isCompressed: boolean): Root {
  const name = (path: string): string => join(tarPath, path);
  const folders: string[] = [];
  const files = new Map<string, RootFile>();
  let size = 0;
  for (const { entry, chunks } of entriesOf(tarPath, isCompressed ? inflated(tarPath, packed) : packed)) {
    const path = entryPath(tarPath, entry.path);
    if (entry.type === 'Directory') {
      folders.push(path.replace(/\/$/, '') || '.');
      continue;
    }
    // GNU tar stores a file's further names as hard links.
    const original = entry.type === 'Link' ? files.get(entryPath(tarPath, entry.linkpath ?? '')) : undefined;
    if (entry.type === 'SymbolicLink') throw linkRefusal(name(path));
    if (!original && !['File', 'OldFile', 'ContiguousFile'].includes(entry.type))
      throw refusal('bad-csar', `${name(path)} is not a regular file.`);
    const content = Buffer.concat(chunks);
    if (content.length > LIMITS.artifactBytes) throw tooLarge(name(path), LIMITS.artifactBytes);
    if ((size += original?.size ?? content.length) > LIMITS.csarUnpackedBytes)
      throw tooLarge(`Unpacked, ${tarPath}`, LIMITS.csarUnpackedBytes);
    const read = async (maxBytes: number): Promise<Uint8Array> => {
      if (content.length > maxBytes) throw tooLarge(name(path), maxBytes);
      return content;
    };
    files.set(path, { size: content.length, executable: ((entry.mode ?? 0) & 0o100) !== 0, read, ...original, path });
  }
  return archiveRoot(tarPath, [...files.values()], folders);
}

const damaged = (tarPath: string): OperaError =>
  refusal('bad-csar', `${tarPath} is damaged, or is no tar.`, 'Pack the CSAR again.');

function inflated(tarPath: string, packed: Buffer): Buffer {
  try {
    return gunzipSync(packed, { maxOutputLength: MOST_BYTES });
  } catch (thrown) {
    throw thrown instanceof RangeError ? tooLarge(`Unpacked, ${tarPath}`, LIMITS.csarUnpackedBytes) : damaged(tarPath);
  }
}

function entriesOf(tarPath: string, tar: Buffer): { entry: ReadEntry; chunks: Buffer[] }[] {
  // The parser would inflate a second layer by itself, without a limit.
  if (!startsAsTar(tar)) throw damaged(tarPath);
  const entries: { entry: ReadEntry; chunks: Buffer[] }[] = [];
  const onReadEntry = (entry: ReadEntry): void => {
    if (entries.length === LIMITS.csarEntries)
      throw refusal('too-many-files', `${tarPath} holds more than the limit of ${LIMITS.csarEntries} entries.`);
    const chunks: Buffer[] = [];
    entries.push({ entry, chunks });
    entry.on('data', (chunk: Buffer) => chunks.push(chunk));
  };
  let isDamaged = false;
  new Parser({ strict: true, brotli: false, zstd: false, onReadEntry }).on('error', () => (isDamaged = true)).end(tar);
  if (isDamaged) throw damaged(tarPath);
  return entries;
}
