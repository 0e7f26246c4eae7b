import fs from 'node:fs';
import type { Damage, Snapshot } from '../../storage/store.js';
import { decodeText } from '../text.js';
import { ifPresent, wasReplaced } from './files.js';
import type { Extent } from './journal-format.js';
import { applyCommit, describeUnreadable, JournalReader } from './journal-reader.js';
import { BACKUPS, BLOBS, JOURNAL, type Folder } from './layout.js';
import { plainFileDamage, readXOperaFiles } from './plain-files.js';

export const JOURNAL_MISSING = 'it is missing';

/** Takes no lock. A read that a writer may have disturbed is made again. */
export function readFolder(folder: Folder): Snapshot {
  for (;;) {
    const fd = ifPresent(() => fs.openSync(folder.path(JOURNAL), 'r'));
    try {
      const snapshot = fd === undefined ? readWithoutJournal(folder) : readWithJournal(folder, fd);
      if (snapshot !== undefined) return snapshot;
    } finally {
      if (fd !== undefined) fs.closeSync(fd);
    }
  }
}

/** These are made only after the journal is. */
export function onceHadJournal(folder: Folder): boolean {
  return [BLOBS, BACKUPS].some((name) => fs.existsSync(folder.path(name)));
}

function readWithoutJournal(folder: Folder): Snapshot | undefined {
  const documents = readXOperaFiles(folder);
  const damage = onceHadJournal(folder) ? [{ file: folder.display(JOURNAL), problem: JOURNAL_MISSING }] : [];
  return fs.existsSync(folder.path(JOURNAL)) ? undefined : { documents, damage };
}

function readWithJournal(folder: Folder, fd: number): Snapshot | undefined {
  const reader = new JournalReader(fd, folder.location);
  const extents = new Map<string, Extent>();
  for (const commit of reader.commits()) applyCommit(extents, commit);

  const documents = new Map<string, string>();
  const unreadable: string[] = [];
  for (const [key, extent] of extents) {
    const bytes = reader.text(extent);
    if (bytes === undefined) unreadable.push(key);
    else documents.set(key, decodeText(bytes));
  }
  const problem = reader.problems[0] ?? describeUnreadable(unreadable);
  if (problem !== undefined) {
    if (reader.hasChanged()) return undefined;
    const readable = new Map([...readXOperaFiles(folder), ...documents]);
    const lost = unreadable.filter((key) => !readable.has(key));
    return { documents: readable, damage: [{ file: folder.display(JOURNAL), problem }], lost };
  }

  const suspects = new Map<string, Damage>();
  for (const [key, text] of documents) {
    const damage = plainFileDamage(folder, key, text);
    if (damage !== undefined) suspects.set(key, damage);
  }
  if (suspects.size === 0) return { documents, damage: [] };

  // A writer commits before it touches a plain file, so by now the journal explains all that a writer did.
  for (const key of reader.again().keysChangedFrom(reader.unshownFrom)) suspects.delete(key);
  if (suspects.size > 0 && wasReplaced(folder.path(JOURNAL), fd)) return undefined;
  return { documents, damage: [...suspects.values()] };
}
