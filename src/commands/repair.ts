import { readDeployment, sessionOn, type LockedState } from '../engine/open-state.js';
import { locked, openState, using } from '../engine/open-store.js';
import { warn, type TemplateOptions, type WriteOptions } from '../engine/options.js';
import { rebuild } from '../engine/rebuild.js';
import { requireState } from '../engine/require-state.js';
import { keepEdits, lostFiles, restoreFiles } from '../engine/restore.js';
import { KEYS, runOfBlob } from '../storage/documents.js';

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
