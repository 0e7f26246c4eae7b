import {
  closeSync,
  existsSync,
  lstatSync,
  openSync,
  readFileSync,
  readSync,
  readdirSync,
  realpathSync,
  statSync,
} from 'node:fs';
import { basename, dirname, join, posix, relative, resolve } from 'node:path';
import { OperaError, messageOf, refusal } from '../diagnostics/diagnostic.js';
import { LIMITS } from '../diagnostics/limits.js';
import { isLitter } from '../model/litter.js';
import { CONFIG_FILE } from '../support/file-names.js';
import { climbOf, leavesRoot } from './address.js';
import {
  linkRefusal,
  placeholderIn,
  startsAsGzip,
  startsAsTar,
  startsAsZip,
  type PathFilter,
  type Root,
  type RootFile,
} from './root.js';
import { tooLarge } from './text.js';

/** Opens a template, a folder, or a zip or tar, which is recognised by its content. */
export async function openRoot(path: string): Promise<Root> {
  const stats = onDisk('read', path, () => statSync(path));
  if (stats.isDirectory()) return folderRoot(path);
  if (basename(path) === CONFIG_FILE)
    throw refusal(
      'no-template',
      `${path} holds settings, and is no template.`,
      'Leave it out: opera reads it from the working folder.',
    );
  const start = stats.isFile() ? onDisk('read', path, () => startOf(path)) : Buffer.of();
  const readWhole = (): Buffer => readLimited(path, LIMITS.csarUnpackedBytes);
  if (startsAsZip(start)) return (await import('./zip.js')).zipRoot(path, readWhole());
  if (startsAsTar(start) || startsAsGzip(start))
    return (await import('./tar.js')).tarRoot(path, readWhole(), startsAsGzip(start));
  return folderRoot(dirname(path), basename(path));
}

/** Turns a failure of the file system into a refusal that names the file. */
export function onDisk<Result>(verb: 'read' | 'write', name: string, action: () => Result): Result {
  try {
    return action();
  } catch (thrown) {
    if (thrown instanceof OperaError) throw thrown;
    const cause = /^[A-Z]+: ([^,]+)/.exec(messageOf(thrown))?.[1] ?? messageOf(thrown);
    throw refusal(`cannot-${verb}`, `Cannot ${verb} ${name}: ${cause}.`);
  }
}

function startOf(path: string): Buffer {
  const descriptor = openSync(path, 'r');
  try {
    const start = Buffer.alloc(512);
    readSync(descriptor, start);
    return start;
  } finally {
    closeSync(descriptor);
  }
}

function readLimited(path: string, maxBytes: number): Buffer {
  return onDisk('read', path, () => {
    const stats = statSync(path);
    if (!stats.isFile()) throw refusal('cannot-read', `Cannot read ${path}: it is not a regular file.`);
    if (stats.size > maxBytes) throw tooLarge(path, maxBytes);
    return readFileSync(path);
  });
}

/** State holds inputs, so it is never taken for part of a template, whatever its folder is called. */
function isStateFolder(path: string): boolean {
  const names = readdirSync(path);
  const isOurs = names.some((name) => /^opera\.(journal$|lock-)/.test(name));
  const isXoperas = names.includes('root_file') && (names.includes('inputs') || names.includes('instances'));
  return basename(path) === '.opera' || isOurs || isXoperas;
}

export function folderRoot(folder: string, entry?: string): Root {
  const name = (path: string): string => join(folder, path);
  const real = (path: string): string => realpathSync.native(name(path));
  const staysInside = (path: string): boolean => !leavesRoot(relative(real(climbOf(path)), real(path)));
  const fileAt = (path: string): RootFile => {
    const { mode, size } = statSync(name(path));
    return {
      path,
      size,
      executable: (mode & 0o100) !== 0,
      private: (mode & 0o077) === 0,
      read: async (maxBytes) => readLimited(name(path), maxBytes),
    };
  };

  // As in xOpera, a plain template may use a shared library through links. A CSAR has to hold all its files.
  const followsLinks = entry !== undefined;

  const leadsNowhere = (link: string, above: readonly string[]): boolean =>
    !existsSync(name(link)) || above.includes(real(link));

  const collect = (path: string, found: RootFile[], above: readonly string[], skips?: PathFilter): RootFile[] => {
    const here = real(path);
    if (above.includes(here)) throw refusal('symbolic-link', `${name(path)} is a link to a folder that holds it.`);
    const children = readdirSync(name(path), { withFileTypes: true }).filter((item) => !isLitter(item.name));
    if (children.length === 0) found.push(placeholderIn(path));
    for (const item of children.sort((a, b) => (a.name < b.name ? -1 : 1))) {
      const itemPath = posix.join(path, item.name);
      if (skips?.(itemPath, !item.isFile())) continue;
      // A project, which comes with a filter, is taken whole unasked. A link that it does not use must not refuse it.
      if (skips && item.isSymbolicLink() && leadsNowhere(itemPath, [...above, here])) continue;
      const target = item.isSymbolicLink() ? onDisk('read', name(itemPath), () => statSync(name(itemPath))) : item;
      if (item.isSymbolicLink() && !followsLinks && !(staysInside(itemPath) && target.isFile())) {
        throw linkRefusal(name(itemPath));
      }
      if (target.isFile()) found.push(fileAt(itemPath));
      else if (target.isDirectory() && !isStateFolder(name(itemPath)))
        collect(itemPath, found, [...above, here], skips);
      if (found.length > LIMITS.csarEntries) {
        throw refusal('too-many-files', `${folder} holds more than the limit of ${LIMITS.csarEntries} files.`);
      }
    }
    return found;
  };

  const find = (path: string, skips?: PathFilter): RootFile[] => {
    // The user named the entry, so it may be a link.
    if (path === entry) return [fileAt(path)];
    if (!existsSync(name(path))) return [];
    if (path === '.') return collect(path, [], [], skips);
    const isFolder = statSync(name(path)).isDirectory();
    if (lstatSync(name(path)).isSymbolicLink() && !(followsLinks && isFolder)) throw linkRefusal(name(path));
    if (!followsLinks && !staysInside(path)) {
      throw refusal('outside-root', `${name(path)} leaves the CSAR through a symbolic link.`);
    }
    return isFolder ? collect(path, [], [], skips) : [fileAt(path)];
  };

  const search = (path: string, wanted: string): string[] =>
    readdirSync(name(path), { withFileTypes: true }).flatMap((item) => {
      if (item.isDirectory()) return item.name.startsWith('.') ? [] : search(posix.join(path, item.name), wanted);
      return item.name === wanted ? [posix.join(path, wanted)] : [];
    });

  return {
    kind: entry === undefined ? 'folder' : 'file',
    origin: resolve(folder, entry ?? '.'),
    entry,
    name,
    find: (path, skips) => onDisk('read', name(path), () => find(path, skips)),
    search: (path, wanted) =>
      onDisk('read', name(path), () => (existsSync(`${name(path)}/.`) ? search(path, wanted) : [])),
    namesIn: (path) => onDisk('read', name(path), () => (existsSync(`${name(path)}/.`) ? readdirSync(name(path)) : [])),
  };
}
