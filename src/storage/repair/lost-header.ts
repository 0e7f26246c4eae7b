import { SPARE_HEADER } from '../blob-names.js';
import { newCipher } from '../cipher.js';
import { KEYS, isXoperaKey, type Header } from '../documents.js';
import { decodeHeader } from '../format/upgrade.js';
import { newHeader } from '../header.js';
import type { Snapshot, StateStore } from '../store.js';

/** A header in place of one that is gone. Nothing if there never was one, as in xOpera's state. */
export async function lostHeader(store: StateStore, found: Snapshot, passphrase = ''): Promise<Header | undefined> {
  const copy = await store.readBlob(SPARE_HEADER);
  const keys = [...found.documents.keys(), ...(found.lost ?? [])].filter((key) => !isXoperaKey(key));
  if (!copy && keys.length === 0) return undefined;
  const spare = decodeHeader(copy && Buffer.from(copy).toString(), store.location);
  const numbers = keys
    .filter((key) => key.startsWith(KEYS.revision))
    .map((key) => Number(key.slice(KEYS.revision.length)));
  const revision = Math.max(spare?.revision ?? 0, ...numbers) || undefined;
  if (spare) return { ...spare, revision, last: undefined };
  // What was sealed is lost with its salt, but what takes its place must be sealed too.
  const wasSealed = keys.some((key) => key !== KEYS.header && /^[\w+/=]+$/.test(found.documents.get(key) ?? ''));
  return { ...newHeader(), revision, encryption: wasSealed ? newCipher(passphrase).encryption : undefined };
}
