import { refuseOtherEnvironment } from '../engine/config/keep-apart.js';
import { openState, readState, type LockedState } from '../engine/open-state.js';
import { openNamedStore, withLock, withStore } from '../engine/open-store.js';
import { warn, type TemplateOptions, type WriteOptions } from '../engine/options.js';
import { planRepair } from '../engine/plan-repair.js';
import { requireState } from '../engine/require-state.js';
import { keepEdits, lostFiles, restoreFiles } from '../engine/restore.js';
import { logOfBlob } from '../storage/blob-names.js';
import { KEYS } from '../storage/documents.js';

/** The template and inputs are used only to rebuild what is lost, and should be those that are deployed. */
export interface RepairOptions extends WriteOptions, TemplateOptions {
  /** Attribute values that were edited in instance files are stored, where they would be taken back. */
  readonly keepEdits?: boolean;
}

/** Rebuilds what is damaged, and warns of what is lost. `backup` is absent if nothing was damaged. */
export function repairState(options: RepairOptions = {}): Promise<{ repaired: string[]; backup?: string }> {
  return withStore(openNamedStore(options), (store) =>
    withLock(store, 'state repair', options, async (storeWriter) => {
      const open = async (): Promise<LockedState> => ({
        ...(await openState(await readState(store, options), options)),
        storeWriter,
      });
      const found = await store.read();
      const { reader, changes, warnings } = await planRepair(store, found, options);
      refuseOtherEnvironment(reader, options);
      const repaired = found.damage.map(({ file }) => file);
      if (repaired.length === 0 && changes.size > 0) repaired.push(store.location);
      let backup = repaired.length > 0 ? await storeWriter.backup() : undefined;
      if (backup) {
        await storeWriter.repair(changes);
        // The next run would take these for its own.
        const isOfLostRun = (name: string): boolean => {
          const log = logOfBlob(reader.cipher, name);
          return log !== undefined && !reader.documents.has(KEYS.run + log.run);
        };
        await storeWriter.deleteBlobs((await storeWriter.listBlobs()).filter(isOfLostRun));
      }
      warn(options, warnings);
      const state = await open();
      if (found.documents.size === 0 && !backup) await requireState(state);

      const lost = await lostFiles(state);
      if (lost.length > 0) {
        backup ??= await storeWriter.backup();
        await restoreFiles(lost, state, options);
      }
      if (options.keepEdits) await keepEdits(found.damage, await open(), options);
      return { repaired: [...repaired, ...lost.map((digest) => `the stored file ${digest}`)], backup };
    }),
  );
}
