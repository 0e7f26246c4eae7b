import { FOLDER_MARKER, isLitter } from '../../model/litter.js';
import type { FileRef } from '../../model/sources.js';
import type { Subject } from '../../model/subject.js';
import { sha256 } from '../../support/sha256.js';
import { string, type Value } from '../../values/value.js';
import type { FileEdit, FileVersion } from '../change.js';
import { edited, type Leaf } from './leaf.js';

const EMPTY = sha256('');

/** One leaf for a file that differs, or for each such file of a folder. Only content counts, so a move is no edit. */
export function compareFiles(subject: Subject, before: FileRef | undefined, after: FileRef | undefined): Leaf[] {
  return editedFiles(before, after).map((edit) => ({ ...edited(subject, edit.before, edit.after), file: edit.file }));
}

export function editedFiles(
  before: FileRef | undefined,
  after: FileRef | undefined,
): Pick<Leaf, 'before' | 'after' | 'file'>[] {
  return fileEdits(before, after).map((file) => ({ before: describe(file.before), after: describe(file.after), file }));
}

/** A playbook finds its dependencies by name, so two that exchange their contents both differ. */
export function compareFileLists(subject: Subject, before: readonly FileRef[], after: readonly FileRef[]): Leaf[] {
  const [old, now] = [new Set(before), new Set(after)];
  const sameName = (a: FileRef, b: FileRef): boolean => a.name === b.name;
  const sameContent = (a: FileRef, b: FileRef): boolean => fileEdits(a, b).length === 0;
  const pairUp = (belong: (a: FileRef, b: FileRef) => boolean): Leaf[] =>
    [...now].flatMap((file) => {
      const former = [...old].find((other) => belong(other, file));
      if (!former) return [];
      old.delete(former);
      now.delete(file);
      return compareFiles(subject, former, file);
    });
  return [
    ...pairUp((a, b) => sameName(a, b) && sameContent(a, b)),
    ...pairUp(sameName),
    ...pairUp(sameContent),
    ...[...old].flatMap((file) => compareFiles(subject, file, undefined)),
    ...[...now].flatMap((file) => compareFiles(subject, undefined, file)),
  ];
}

function fileEdits(before: FileRef | undefined, after: FileRef | undefined): FileEdit[] {
  if (before?.digest === after?.digest) return [];
  const [old, now] = [versionsIn(before), versionsIn(after)];
  return [...new Set([...old.keys(), ...now.keys()])]
    .filter((path) => old.get(path)?.digest !== now.get(path)?.digest)
    .sort()
    .map((path) => ({ before: old.get(path), after: now.get(path) }));
}

/** By their paths inside a folder. A zip, or a record of an earlier release, may hold litter. */
function versionsIn(file: FileRef | undefined): Map<string, FileVersion> {
  if (!file) return new Map();
  if (!file.tree[0]?.path) return new Map([['', { path: file.path, digest: file.digest }]]);
  return new Map(
    file.tree
      .filter(({ path, digest }) => !isLitter(path) && !(digest === EMPTY && `/${path}`.endsWith(`/${FOLDER_MARKER}`)))
      .map(({ path, digest }) => [path, { path: file.path === '.' ? path : `${file.path}/${path}`, digest }]),
  );
}

function describe(version: FileVersion | undefined): Value | undefined {
  return version && string(`${version.path} (${version.digest.slice(0, 8)})`);
}
