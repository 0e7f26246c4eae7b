import { refusal } from '../diagnostics/diagnostic.js';
import type { StateReader } from '../storage/reader.js';
import { StagedWriter } from '../storage/staged-writer.js';
import { changesBetween, type StateStore, type StoreWriter } from '../storage/store.js';
import { requireEnvironment } from './config/keep-apart.js';
import { beginWriting, openState, readState } from './open-state.js';
import { openLocalStore, openSharedStore, stateUrlOf, withLock, withStore } from './open-store.js';
import type { WriteOptions } from './options.js';
import { requireState } from './require-state.js';

export interface Transfer {
  readonly from: string;
  readonly to: string;
  /** Set if an older copy was replaced. */
  readonly backup?: string;
}

export async function withBothStores(
  options: WriteOptions,
  use: (local: StateStore, shared: StateStore) => Promise<Transfer>,
): Promise<Transfer> {
  requireEnvironment(options);
  const url = stateUrlOf(options);
  if (!url) throw refusal('no-state-url', 'No database is named', 'Give --state-url, or set OPERA_STATE_URL.');
  return withStore(openLocalStore(options), (local) =>
    withStore(openSharedStore(options, url), (shared) => use(local, shared)),
  );
}

export function copyState(from: StateStore, to: StateStore, command: string, options: WriteOptions): Promise<Transfer> {
  return withLock(from, command, options, (sourceLock) =>
    withLock(to, command, options, async (storeWriter) => {
      const state = await openState(await readState(from, options), options);
      await requireState(state);
      const target = await readState(to, options);
      refuseOverwriting(state.reader, target);

      // Taking over from xOpera, an upgrade and a new passphrase, are for the copy alone.
      const source = state.reader;
      const staged = new StagedWriter(from, source.documents, await sourceLock.listBlobs());
      const stateWriter = await beginWriting({ ...state, storeWriter: staged }, { ...options, onEvent: undefined });
      // Encrypting is no run, so the next copy may still replace this one.
      if (source.header && stateWriter.cipher !== source.cipher) stateWriter.setHeader({ trail: source.header.trail });
      await stateWriter.commit();

      const isReplaced = target.documents.size > 0;
      const wasClear = isReplaced && !!stateWriter.cipher.encryption && !target.cipher.encryption;
      if (wasClear) await storeWriter.deleteBackups();
      const backup = isReplaced && !wasClear ? await storeWriter.backup() : undefined;
      await replaceState(staged, target, storeWriter);
      return { from: from.location, to: to.location, backup };
    }),
  );
}

function refuseOverwriting(source: StateReader, target: StateReader): void {
  if (target.documents.size === 0) return;
  const { location } = target.store;
  if (!target.header || target.header.lineage !== source.header?.lineage) {
    throw refusal(
      'different-deployment',
      `${location} holds a different deployment, which is left as it is`,
      'Choose another --deployment or --instance-path.',
    );
  }
  if (!source.header.trail.includes(target.header.trail.at(-1)!)) {
    throw refusal(
      'diverged',
      `${location} has runs that ${source.store.location} lacks, and is left as it is`,
      'Copy the other way, or to an empty place.',
    );
  }
}

/** Blobs go first and are dropped last, so that the state is whole at every instant. */
async function replaceState(source: StagedWriter, target: StateReader, storeWriter: StoreWriter): Promise<void> {
  const blobs = new Set(await source.listBlobs());
  for (const name of blobs) {
    const content = await source.readBlob(name);
    if (content) await storeWriter.writeBlob(name, content);
  }
  await storeWriter.commit(changesBetween(target.documents, source.documents));
  await storeWriter.deleteBlobs((await storeWriter.listBlobs()).filter((name) => !blobs.has(name)));
}
