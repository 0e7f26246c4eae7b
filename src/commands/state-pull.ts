import { copyState, withBothStores, type Transfer } from '../engine/copy-state.js';
import type { WriteOptions } from '../engine/options.js';

/** Copies a deployment in the database to the local folder. */
export const pullState = (options: WriteOptions): Promise<Transfer> =>
  withBothStores(options, (local, shared) => copyState(shared, local, 'state pull', options));
