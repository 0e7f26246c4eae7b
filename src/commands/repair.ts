import { attempt } from '../diagnostics/attempt.js';
import { existsSync } from 'node:fs';
import { refusal } from '../diagnostics/diagnostic.js';
import { loadDesired } from '../engine/load.js';
import {
  locked,
  beginWriting,
  openState,
  readDeployment,
  requireState,
  sessionOn,
  using,
  type LockedState,
} from '../engine/open-state.js';
import { say, warn, type TemplateOptions, type WriteOptions } from '../engine/options.js';
import { digestsOf } from '../model/sources.js';
import { KEYS, runOfBlob } from '../storage/documents.js';
import { withEdits } from '../storage/repair/edits.js';
import { filesOf } from '../storage/retention.js';
import type { Damage } from '../storage/store.js';
import { rebuild } from './rebuild.js';

/** The template and inputs are used only to rebuild what is lost, and should be those that are deployed. */
export interface RepairOptions extends WriteOptions, TemplateOptions {
  /** Attribute values that were edited in instance files are stored, where they would be taken back. */
  readonly keepEdits?: boolean;
}

/** Rebuilds what is damaged, and warns of what is lost. `backup` is absent if nothing was damaged. */
export function repairState(options: RepairOptions = {}): Promise<{ repaired: string[]; backup?: string }> {
  return using(openState(options), (store) =>
    locked(store, 'state repair', options, async (writer) => {
      const open = async (): Promise<LockedState> => ({
        ...(await sessionOn(await readDeployment(store, options), options)),
        writer,
      });
      const found = await store.read();
      const { deployment, changes, warnings } = await rebuild(store, found, options);
      const repaired = found.damage.map(({ file }) => file);
      if (repaired.length === 0 && changes.size > 0) repaired.push(store.location);
      let backup = repaired.length > 0 ? await writer.backup() : undefined;
      if (backup) {
        await writer.repair(changes);
        // The next run would take these for its own.
        const isOfLostRun = (name: string): boolean =>
          runOfBlob(name) > 0 && !deployment.documents.has(KEYS.run + runOfBlob(name));
        await writer.deleteBlobs((await writer.listBlobs()).filter(isOfLostRun));
      }
      warn(options, warnings);
      const session = await open();
      if (found.documents.size === 0 && !backup) await requireState(session);

      const lost = await lostFiles(session);
      if (lost.length > 0) {
        backup ??= await writer.backup();
        await restoreFiles(lost, session, options);
      }
      if (options.keepEdits) await keepEdits(found.damage, await open(), options);
      return { repaired: [...repaired, ...lost.map((digest) => `the stored file ${digest}`)], backup };
    }),
  );
}

async function keepEdits(damage: readonly Damage[], session: LockedState, options: WriteOptions): Promise<void> {
  const ledger = await beginWriting(session, options);
  for (const { key, found } of damage) {
    const before = key?.startsWith(KEYS.instance) ? session.records.get(key.slice(KEYS.instance.length)) : undefined;
    if (!key || !before || found === undefined) continue;
    const { record, names } = withEdits(before, session.deployment.documents.get(key)!, found);
    ledger.put(record);
    if (names.length > 0) say(options, `Kept the edits to ${names.join(', ')} of ${record.spec.id}.`);
  }
  await ledger.commit();
}

async function lostFiles({ records, revision, readContent }: LockedState): Promise<string[]> {
  const lost: string[] = [];
  for (const digest of filesOf(records, revision ? [revision] : [])) {
    const read = await attempt(() => readContent(digest));
    if (!read.ok) lost.push(digest);
  }
  return lost;
}

async function restoreFiles(lost: readonly string[], session: LockedState, options: RepairOptions): Promise<void> {
  const { sources, settings } = (await requireState(session)).recipe;
  const origin = options.template ?? sources.template.origin;
  const desired = existsSync(origin)
    ? await loadDesired({ env: options.env, template: origin, ...settings }, session)
    : undefined;
  const available = new Set(desired ? digestsOf(desired.revision.recipe.sources) : []);
  if (!desired || !lost.every((digest) => available.has(digest))) {
    throw refusal(
      'damaged-state',
      `${lost.length} stored file(s) are lost, and ${origin} no longer has them as they were`,
      'Put the deployed version of the template there, or name it, and repair again.',
    );
  }
  const ledger = await beginWriting(session, options);
  await ledger.storeFiles(lost, desired.readContent, true);
  await ledger.commit();
}
