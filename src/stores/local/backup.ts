import fs from 'node:fs';
import { join } from 'node:path';
import { BACKUPS_KEPT } from '../../storage/store.js';
import { flush, flushAll, makeFolder, namesIn, PRIVATE_FILE, remove, tolerating, type Staging } from './files.js';
import { BACKUPS, BLOBS, INSTANCES, JOURNAL, TOP_FILES, type Folder } from './layout.js';

const BACKUP_NAME = /^\d{6,}-/;

/** Copies the state into a folder that is a state folder itself, and returns its name. */
export function backUp(folder: Folder, staging: Staging): string {
  const staged = staging.newPath();
  const copies: string[] = [];
  makeFolder(staged);
  for (const name of [JOURNAL, ...TOP_FILES, INSTANCES]) copyTree(folder.path(name), join(staged, name), copy, copies);
  // Blobs alone are never changed in place, by this store or by an editor, so they alone can be shared.
  copyTree(folder.path(BLOBS), join(staged, BLOBS), link, copies);
  flushAll(copies);

  const earlier = namesIn(folder.path(BACKUPS))
    .filter((name) => BACKUP_NAME.test(name))
    .sort();
  const number = String(parseInt(earlier.at(-1) ?? '0', 10) + 1).padStart(6, '0');
  const name = join(BACKUPS, `${number}-${new Date().toISOString().replace(/[-:]|\.\d+/g, '')}`);
  makeFolder(folder.path(BACKUPS));
  fs.renameSync(staged, folder.path(name));
  flush(folder.path(BACKUPS));
  for (const old of earlier.slice(0, 1 - BACKUPS_KEPT)) discard(folder.path(join(BACKUPS, old)), staging);
  return name;
}

/** Removes a folder without ever leaving part of it under its name. */
export function discard(path: string, staging: Staging): void {
  if (!fs.existsSync(path)) return;
  const aside = staging.newPath();
  fs.renameSync(path, aside);
  remove(aside);
}

function copyTree(from: string, to: string, copyFile: typeof copy, copies: string[]): void {
  const stats = tolerating(['ENOENT', 'ELOOP'], () => fs.statSync(from));
  if (stats?.isFile()) {
    copyFile(from, to);
    copies.push(to);
  } else if (stats?.isDirectory()) {
    makeFolder(to);
    for (const name of namesIn(from)) copyTree(join(from, name), join(to, name), copyFile, copies);
  }
}

function copy(from: string, to: string): void {
  fs.copyFileSync(from, to, fs.constants.COPYFILE_FICLONE);
  fs.chmodSync(to, PRIVATE_FILE);
}

function link(from: string, to: string): void {
  try {
    fs.linkSync(from, to);
  } catch {
    copy(from, to);
  }
}
