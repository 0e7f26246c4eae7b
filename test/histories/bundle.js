import { mkdirSync, mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { createRequire } from 'node:module';
import { fileURLToPath } from 'node:url';
import { build } from 'esbuild';

const ROOT = fileURLToPath(new URL('../..', import.meta.url));

/** Loads the search with the source that it tests, in which `mutation` first replaces one text of one file. */
export async function loadSearch(mutation) {
  mkdirSync(`${ROOT}.tools`, { recursive: true });
  const folder = mkdtempSync(`${ROOT}.tools/histories-`);
  const mutate = ({ path }) => {
    const text = readFileSync(path, 'utf8');
    if (path !== `${ROOT}src/${mutation?.file}`) return undefined;
    if (!text.includes(mutation.from)) throw new Error(`${mutation.file} no longer has: ${mutation.from}`);
    return { contents: text.replace(mutation.from, () => mutation.to), loader: 'ts' };
  };
  try {
    await build({
      absWorkingDir: ROOT,
      entryPoints: ['test/histories/search.ts'],
      outfile: `${folder}/search.cjs`,
      bundle: true,
      platform: 'node',
      external: ['pg', 'pino', 'execa', 'undici'],
      alias: { yaml: './node_modules/yaml/browser/index.js' },
      logLevel: 'error',
      plugins: [{ name: 'mutate', setup: (plugin) => plugin.onLoad({ filter: /\.ts$/ }, mutate) }],
    });
    return createRequire(import.meta.url)(`${folder}/search.cjs`).findBrokenHistory;
  } finally {
    rmSync(folder, { recursive: true });
  }
}
