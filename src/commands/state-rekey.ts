import { refusal } from '../diagnostics/diagnostic.js';
import { beginWriting, openState, readState } from '../engine/open-state.js';
import { openNamedStore, withLock, withStore } from '../engine/open-store.js';
import { environmentOf, passphraseOf, type WriteOptions } from '../engine/options.js';
import { requireState } from '../engine/require-state.js';
import { newCipher } from '../storage/cipher.js';

/** Seals the whole state under `OPERA_NEW_PASSPHRASE`, and deletes all that the old passphrase opened. */
export async function rekeyState(options: WriteOptions): Promise<{ location: string }> {
  const passphrase = environmentOf(options).OPERA_NEW_PASSPHRASE;
  if (!passphrase || passphrase.normalize('NFC') === passphraseOf(options)?.normalize('NFC')) {
    throw refusal(
      'passphrase',
      passphrase ? 'The new passphrase is the same as the old one' : 'No new passphrase is given',
      'Set OPERA_PASSPHRASE to the old passphrase, and OPERA_NEW_PASSPHRASE to the new one.',
    );
  }
  const withNew = { ...options, passphrase };
  return withStore(openNamedStore(options), (store) =>
    withLock(store, 'state rekey', options, async (storeWriter) => {
      // After a rekey that was killed past its commit, the same command must finish the job.
      const reader = await readState(store, options).catch((refused: unknown) =>
        readState(store, withNew).catch(() => Promise.reject(refused as Error)),
      );
      const state = { ...(await openState(reader, withNew)), storeWriter };
      await requireState(state);
      await beginWriting(state, withNew, newCipher(passphrase));
      return { location: store.location };
    }),
  );
}
