/** xOpera's files: `root_file`, `inputs` and `instances/<id>`. */
import fs from 'node:fs';
import { parseInstanceId } from '../../model/instance-id.js';
import type { Damage } from '../../storage/store.js';
import { flushAll, makeFolder, remove, tolerating, writePrivate, type Staging } from './files.js';
import type { Change } from './journal-writer.js';
import { INSTANCES, plainFileOf, TOP_FILES, type Folder } from './layout.js';

const NO_SUCH_FILE = ['ENOENT', 'ENOTDIR', 'EISDIR', 'ELOOP'];
/** Node copies its default options on each call that names only an encoding. */
const AS_TEXT = { encoding: 'utf8' } as const;

/** A plain file's next content, waiting at `staged`; without that the file is to go. */
export interface StagedFile {
  readonly name: string;
  readonly staged?: string;
}

function readPlain(folder: Folder, name: string): string | undefined {
  return tolerating(NO_SUCH_FILE, () => fs.readFileSync(folder.path(name), AS_TEXT));
}

/** The documents of a folder that has no journal. */
export function readXOperaFiles(folder: Folder): Map<string, string> {
  const ids = tolerating(NO_SUCH_FILE, () => fs.readdirSync(folder.path(INSTANCES))) ?? [];
  const documents = new Map<string, string>();
  // Every id that xOpera makes ends in an index, which tells it from an editor's backup or a `.DS_Store`.
  for (const name of [...TOP_FILES, ...ids.filter(parseInstanceId).map((id) => `${INSTANCES}/${id}`)]) {
    const text = readPlain(folder, name);
    if (text !== undefined) documents.set(name, text);
  }
  return documents;
}

export function plainFileDamage(folder: Folder, key: string, text: string): Damage | undefined {
  const name = plainFileOf(key);
  if (name === undefined) return undefined;
  const found = readPlain(folder, name);
  if (found === undefined) return { file: folder.display(name), problem: 'it is missing', key };
  if (found === text.toWellFormed()) return undefined;
  if (key !== 'root_file' && isSameJson(found, text)) return undefined;
  const problem = found === '' ? 'it is empty' : 'it differs from what was last recorded';
  return { file: folder.display(name), problem, key, found };
}

/** Compares the texts, since parsed numbers would lose their form. */
function isSameJson(a: string, b: string): boolean {
  try {
    JSON.parse(a);
    JSON.parse(b);
  } catch {
    return false;
  }
  return withoutSpace(a) === withoutSpace(b);
}

function withoutSpace(json: string): string {
  let inString = false;
  return json.replace(/\\.|"|\s+/g, (token) => {
    if (token === '"') inString = !inString;
    return inString || token === '"' ? token : '';
  });
}

/** Does the part of showing that needs disk space, and changes nothing yet. */
export function stagePlainFiles(staging: Staging, changes: Iterable<Change>): StagedFile[] {
  const files: StagedFile[] = [];
  for (const [key, text] of changes) {
    const name = plainFileOf(key);
    if (name === undefined) continue;
    const staged = text === null ? undefined : staging.newPath();
    if (staged !== undefined) writePrivate(staged, text!);
    files.push({ name, staged });
  }
  return files;
}

export function showPlainFiles(folder: Folder, files: readonly StagedFile[]): void {
  // Removals go first, for file systems on which an id and its successor differ only in case.
  for (const { name, staged } of files) {
    if (staged === undefined) tolerating(NO_SUCH_FILE, () => remove(folder.path(name)));
  }
  for (const { name, staged } of files) {
    if (staged === undefined) continue;
    const move = (): true => (fs.renameSync(staged, folder.path(name)), true);
    if (tolerating(NO_SUCH_FILE, move)) continue;
    makeRoomFor(folder, name);
    move();
  }
}

function makeRoomFor(folder: Folder, name: string): void {
  const instances = folder.path(INSTANCES);
  if (!TOP_FILES.includes(name) && !fs.statSync(instances, { throwIfNoEntry: false })?.isDirectory()) {
    remove(instances);
    makeFolder(instances);
  }
  remove(folder.path(name));
}

/** Rewrites those plain files that do not show their document. */
export function mendPlainFiles(folder: Folder, staging: Staging, documents: Iterable<Change>): void {
  const wrong: Change[] = [];
  for (const [key, text] of documents) {
    if (text === null || plainFileDamage(folder, key, text)) wrong.push([key, text]);
  }
  showPlainFiles(folder, stagePlainFiles(staging, wrong));
}

export function flushPlainFiles(folder: Folder, keys: Iterable<string>): void {
  const names = [...keys].flatMap((key) => plainFileOf(key) ?? []);
  if (names.length > 0) flushAll([...names, INSTANCES].map((name) => folder.path(name)));
}
