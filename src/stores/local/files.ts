import { spawnSync } from 'node:child_process';
import fs from 'node:fs';
import { dirname } from 'node:path';
import { messageOf, refusal } from '../../diagnostics/diagnostic.js';
import { codeOf } from '../error-code.js';
import { STAGING, type Folder } from './layout.js';

export const PRIVATE_FILE = 0o600;
export const PRIVATE_FOLDER = 0o700;
/** Past this many files, one flush of the file system is cheaper than one for each. */
const FLUSHED_SINGLY = 100;

/** Runs a file system call, and gives `undefined` if it fails with one of `codes`. */
export function tolerating<T>(codes: readonly string[], call: () => T): T | undefined {
  try {
    return call();
  } catch (thrown) {
    if (codes.includes(codeOf(thrown))) return undefined;
    throw thrown;
  }
}

export function ifPresent<T>(call: () => T): T | undefined {
  return tolerating(['ENOENT'], call);
}

export function namesIn(path: string): string[] {
  return ifPresent(() => fs.readdirSync(path)) ?? [];
}

export function makeFolder(path: string): void {
  fs.mkdirSync(path, { recursive: true, mode: PRIVATE_FOLDER });
}

export function remove(path: string): void {
  fs.rmSync(path, { recursive: true, force: true });
}

export function removeIfEmpty(path: string): void {
  tolerating(['ENOENT', 'ENOTEMPTY', 'EEXIST'], () => fs.rmdirSync(path));
}

export function writePrivate(path: string, content: string | Uint8Array): void {
  fs.writeFileSync(path, content, { mode: PRIVATE_FILE });
}

/** Only an owner may change a mode; in a folder of someone else's, the files' own modes protect them. */
export function closeToOthers(path: string, mode: number): void {
  tolerating(['ENOENT', 'EPERM', 'ENOTSUP'], () => fs.chmodSync(path, mode));
}

export function withFile<T>(path: string, flags: string, use: (fd: number) => T): T {
  const fd = fs.openSync(path, flags, PRIVATE_FILE);
  try {
    return use(fd);
  } finally {
    fs.closeSync(fd);
  }
}

/** Whether `path` no longer names the file that is open as `fd`. */
export function wasReplaced(path: string, fd: number): boolean {
  return fs.statSync(path, { bigint: true, throwIfNoEntry: false })?.ino !== fs.fstatSync(fd, { bigint: true }).ino;
}

export function writeAt(fd: number, bytes: Uint8Array, offset: number): void {
  for (let done = 0; done < bytes.length;) done += fs.writeSync(fd, bytes, done, bytes.length - done, offset + done);
}

/** Makes a file's content, or a folder's names, survive a power cut. Some file systems cannot flush a folder. */
export function flush(path: string): void {
  tolerating(['ENOENT', 'EINVAL'], () => withFile(path, 'r', fs.fsyncSync));
}

/** Flushes files of one file system, and the folders that name them. */
export function flushAll(paths: readonly string[]): void {
  const folders = new Set(paths.map((path) => dirname(path)));
  // Node has no syncfs(2).
  if (paths.length > FLUSHED_SINGLY && spawnSync('sync', ['-f', dirname(paths[0]!)]).status === 0) return;
  for (const path of [...paths, ...folders]) flush(path);
}

/** Where the writer builds files that it then renames into place. */
export class Staging {
  private readonly root: string;
  private used = 0;

  constructor(folder: Folder) {
    this.root = folder.path(STAGING);
  }

  newPath(): string {
    if (this.used === 0) {
      this.clear();
      fs.mkdirSync(this.root, PRIVATE_FOLDER);
    }
    return `${this.root}/${this.used++}`;
  }

  clear(): void {
    this.used = 0;
    remove(this.root);
  }
}

/** Turns a failed system call into a refusal. Anything else is returned as it is. */
export function explained(thrown: unknown, verb: 'read' | 'write' | 'lock', folder: Folder): unknown {
  if (!(thrown instanceof Error && 'syscall' in thrown)) return thrown;
  const failure = `Cannot ${verb} the state in ${folder.location}`;
  const noSpace = { ENOSPC: 'the disk is full', EDQUOT: 'the disk quota is used up', EFBIG: 'a file is too large' };
  const cause = (noSpace as Record<string, string | undefined>)[codeOf(thrown)];
  if (cause !== undefined) {
    const hint = 'Everything recorded so far is intact. Make space, then run the command again.';
    return refusal('disk-full', `${failure}: ${cause} (no space left).`, hint);
  }
  const hint =
    thrown.syscall === 'listen'
      ? 'The lock is a Unix socket. Choose a writable folder on a local disk with --instance-path, or use --state-url.'
      : 'Check that it is a folder and that this user owns it.';
  return refusal('state-io', `${failure}: ${messageOf(thrown)}.`, hint);
}
