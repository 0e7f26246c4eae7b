import { afterAll, beforeAll, describe } from 'vitest';
import type { StoreAddress } from '../../src/stores/open.js';
import type { Rig } from '../planner/rig.js';
import { TestPostgres, skipPostgres } from '../support/postgres.js';

/** Declares the same tests for both real stores. Each call of `addressFor` gives an empty place. */
export function onBothStores(tests: (addressFor: (rig: Rig) => StoreAddress) => void): void {
  describe('in a folder', () => tests((rig) => ({ folder: `${rig.folder}/.opera` })));

  describe.skipIf(skipPostgres)('in PostgreSQL', { tags: 'postgres' }, () => {
    let server: TestPostgres;
    let deployments = 0;
    beforeAll(async () => void (server = await TestPostgres.start()));
    afterAll(() => server?.destroy());
    tests(() => ({ url: server.url, deployment: `d${deployments++}` }));
  });
}
