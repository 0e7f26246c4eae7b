import type { StateStore } from '../storage/store.js';
import { LocalStore } from './local/store.js';

export type StoreAddress = { readonly folder: string } | { readonly url: string; readonly deployment: string };

/** Opening touches neither disk nor network; the first call on the store does. */
export async function openStore(where: StoreAddress): Promise<StateStore> {
  if ('folder' in where) return new LocalStore(where.folder);
  const { PostgresStore } = await import('./postgres/store.js');
  return new PostgresStore(where.url, where.deployment);
}
