import { existsSync } from 'node:fs';
import { attempt } from '../diagnostics/attempt.js';
import { refusal } from '../diagnostics/diagnostic.js';
import { digestsOf } from '../model/sources.js';
import { KEYS } from '../storage/documents.js';
import { withEdits } from '../storage/repair/edits.js';
import { filesOf } from '../storage/retention.js';
import type { Damage } from '../storage/store.js';
import { loadDesired } from './load.js';
import { beginWriting, type LockedState } from './open-state.js';
import { say, type TemplateOptions, type WriteOptions } from './options.js';
import { requireState } from './require-state.js';

export async function keepEdits(damage: readonly Damage[], state: LockedState, options: WriteOptions): Promise<void> {
  const stateWriter = await beginWriting(state, options);
  for (const { key, found } of damage) {
    const before = key?.startsWith(KEYS.instance) ? state.records.get(key.slice(KEYS.instance.length)) : undefined;
    if (!key || !before || found === undefined) continue;
    const { record, names } = withEdits(before, state.reader.documents.get(key)!, found);
    stateWriter.put(record);
    if (names.length > 0) say(options, `Kept the edits to ${names.join(', ')} of ${record.spec.id}.`);
  }
  await stateWriter.commit();
}

export async function lostFiles({ records, revision, readContent }: LockedState): Promise<string[]> {
  const lost: string[] = [];
  for (const digest of filesOf(records, revision ? [revision] : [])) {
    const read = await attempt(() => readContent(digest));
    if (!read.ok) lost.push(digest);
  }
  return lost;
}

export async function restoreFiles(
  lost: readonly string[],
  state: LockedState,
  options: WriteOptions & TemplateOptions,
): Promise<void> {
  const { sources, settings } = (await requireState(state)).recipe;
  const origin = options.template ?? sources.template.origin;
  const desired = existsSync(origin)
    ? await loadDesired({ env: options.env, template: origin, ...settings }, state)
    : undefined;
  const available = new Set(desired ? digestsOf(desired.revision.recipe.sources) : []);
  if (!desired || !lost.every((digest) => available.has(digest))) {
    throw refusal(
      'damaged-state',
      `${lost.length} stored file(s) are lost, and ${origin} no longer has them as they were`,
      'Put the deployed version of the template there, or name it, and repair again.',
    );
  }
  const stateWriter = await beginWriting(state, options);
  await stateWriter.storeFiles(lost, desired.readContent, true);
  await stateWriter.commit();
}
