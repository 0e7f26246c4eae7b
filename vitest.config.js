import { availableParallelism } from 'node:os';
import { fileURLToPath } from 'node:url';
import { defineConfig } from 'vitest/config';

/** These build the source, or run the built command, Ansible, sshd or PostgreSQL. */
const SYSTEM = [
  'test/{cli,e2e,runners}/**/*.test.ts',
  'test/histories/mutants.test.ts',
  'test/package.test.ts',
  'test/storage/formats.test.ts',
  'test/stores/postgres*.test.ts',
];
/** These need none of them, though their neighbours do. */
const UNIT_AMONG_SYSTEM = ['test/cli/docs.test.ts', 'test/runners/vanishing-files.test.ts'];
/** These mock a module, or their harness makes and removes a folder for each file, so each must load its modules anew. */
const STORES = ['test/stores/**/*.test.ts', 'test/storage/rewrites.test.ts'];

export default defineConfig({
  resolve: {
    // The build of yaml that scripts/build.js bundles.
    alias: { yaml: fileURLToPath(new URL('node_modules/yaml/browser/index.js', import.meta.url)) },
  },
  test: {
    maxWorkers: availableParallelism(),
    // Many tests run real Ansible, sshd and PostgreSQL, often on small CI machines.
    testTimeout: 240_000,
    hookTimeout: 240_000,
    tags: [{ name: 'postgres', description: 'The PostgreSQL variant of a unit test.' }],
    projects: [
      { name: 'unit', include: ['test/**/*.test.ts'], exclude: [...SYSTEM, ...STORES], isolate: false },
      { name: 'unit-isolated', include: [...STORES, ...UNIT_AMONG_SYSTEM], exclude: ['**/postgres*.test.ts'] },
      { name: 'system', include: SYSTEM, exclude: UNIT_AMONG_SYSTEM },
    ].map((test) => ({ extends: true, test })),
  },
});
