import { join, posix, resolve } from 'node:path';
import { refusal, type OperaError } from '../diagnostics/diagnostic.js';
import { FOLDER_MARKER } from '../model/litter.js';
import type { ContentReader, SourceSet } from '../model/sources.js';
import { leavesRoot } from './address.js';

export interface RootFile {
  /** From the root, with forward slashes. */
  readonly path: string;
  readonly executable: boolean;
  readonly private?: boolean;
  /** Unset if it needs no weighing: a stored file, or one of a zip, which is weighed as a whole. */
  readonly size?: number;
  /** Known without reading, for a stored file. */
  readonly digest?: string;
  /** Throws an `OperaError` if it cannot be read or is larger than `maxBytes`. */
  read(maxBytes: number): Promise<Uint8Array>;
}

/** Says whether a file, or a folder with all that it holds, is passed over. */
export type PathFilter = (path: string, isFolder: boolean) => boolean;

/** Where a template's files come from. Paths are normalised, and the root itself is `.`. */
export interface Root {
  readonly kind: SourceSet['kind'];
  /** The absolute path of the template, folder or zip. */
  readonly origin: string;
  /** Unset for a CSAR, whose content says which file it is. */
  readonly entry?: string;
  /** A path as a user would type it. */
  name(path: string): string;
  /** The file at a path, or all files below it that `skips` lets through. Throws an `OperaError` for a link. */
  find(path: string, skips?: PathFilter): RootFile[];
  /** The names directly in a folder; none if there is no such folder. */
  namesIn(folder: string): string[];
  /** The paths of the files of one name, at any depth below a folder. */
  search(folder: string, name: string): string[];
}

export function linkRefusal(name: string): OperaError {
  return refusal('symbolic-link', `${name} is a symbolic link.`, 'Put the file itself there.');
}

/** A root whose files are all known in advance. */
export function listedRoot(
  identity: Pick<Root, 'kind' | 'origin' | 'entry' | 'name'>,
  files: readonly RootFile[],
): Root {
  const byPath = new Map(files.map((file) => [file.path, file]));
  return {
    ...identity,
    find(path, skips) {
      const file = byPath.get(path);
      const isBelow = (other: string): boolean => (path === '.' ? !leavesRoot(other) : other.startsWith(`${path}/`));
      return file ? [file] : [...byPath.values()].filter((other) => isBelow(other.path) && !skips?.(other.path, false));
    },
    search: (folder, name) =>
      [...byPath.keys()].filter(
        (path) => posix.basename(path) === name && (folder === '.' || path.startsWith(`${folder}/`)),
      ),
    namesIn: (folder) =>
      [...byPath.keys()].filter((path) => posix.dirname(path) === folder).map((path) => posix.basename(path)),
  };
}

const startsWith = (bytes: Buffer, magic: string, at = 0): boolean =>
  bytes.toString('latin1', at, at + magic.length) === magic;

export const startsAsZip = (bytes: Buffer): boolean =>
  startsWith(bytes, 'PK\x03\x04') || startsWith(bytes, 'PK\x05\x06');
export const startsAsGzip = (bytes: Buffer): boolean => startsWith(bytes, '\x1f\x8b');
export const startsAsTar = (bytes: Buffer): boolean =>
  !startsAsGzip(bytes) && ['ustar\0', 'ustar  \0'].some((magic) => startsWith(bytes, magic, 257));

/** The normalised path of an archive's entry. Throws an `OperaError` if it leads out of the archive. */
export function entryPath(archive: string, written: string): string {
  const path = posix.normalize(written);
  if (!leavesRoot(path) && !/^\/.|^[a-z]:\/|\0/i.test(path)) return path;
  throw refusal('outside-root', `The entry ${JSON.stringify(written)} of ${archive} is outside the archive's root.`);
}

/** The root of an archive, whose `folders` exist even if they hold nothing. */
export function archiveRoot(archive: string, files: readonly RootFile[], folders: readonly string[]): Root {
  const name = (path: string): string => join(archive, path);
  const parents = new Set(['.']);
  for (const path of [...files.map((file) => file.path), ...folders]) {
    for (let parent = posix.dirname(path); !parents.has(parent); parent = posix.dirname(parent)) parents.add(parent);
  }
  const named = new Set(folders);
  const both = files.find(({ path }) => parents.has(path) || named.has(path));
  if (both) throw refusal('bad-zip', `${name(both.path)} is both a file and a folder.`, 'Pack the CSAR again.');
  const placeholders = folders.filter((folder) => !parents.has(folder)).map(placeholderIn);
  return listedRoot({ kind: 'zip', origin: resolve(archive), name }, [...files, ...placeholders]);
}

export function placeholderIn(folder: string): RootFile {
  return { path: posix.join(folder, FOLDER_MARKER), executable: false, read: async () => Buffer.of() };
}

export function storedRoot({ kind, origin, entry, files }: SourceSet, read: ContentReader): Root {
  const folder = kind === 'file' ? join(origin, '..') : origin;
  return listedRoot(
    { kind, origin, entry, name: (path) => join(folder, path) },
    files.map((file) => ({ executable: false, ...file, read: () => read(file.digest) })),
  );
}
