import { copyState, withBothStores, type Transfer } from '../engine/copy-state.js';
import type { WriteOptions } from '../engine/options.js';

/** Copies the local deployment, with its history, to the database. */
export const pushState = (options: WriteOptions): Promise<Transfer> =>
  withBothStores(options, (local, shared) => copyState(local, shared, 'state push', options));
