import fs from 'node:fs';
import { dirname, join, sep } from 'node:path';
import { refusal } from '../../diagnostics/diagnostic.js';
import { discard } from './backup.js';
import { makeFolder, removeIfEmpty, writePrivate, type Staging } from './files.js';
import { CSARS, type Folder } from './layout.js';

/** The unpacked archive is only for people to look at, so it is neither flushed nor checked. */
export function showCsar(folder: Folder, staging: Staging, files: ReadonlyMap<string, Uint8Array>): void {
  const shown = folder.path(join(CSARS, 'csar'));
  const staged = staging.newPath();
  for (const [name, content] of files) {
    const path = join(staged, name);
    if (!path.startsWith(staged + sep)) throw refusal('csar-path', `'${name}' lies outside its archive.`);
    makeFolder(dirname(path));
    writePrivate(path, content);
  }
  discard(shown, staging);
  if (files.size === 0) return removeIfEmpty(folder.path(CSARS));
  makeFolder(folder.path(CSARS));
  fs.renameSync(staged, shown);
}
