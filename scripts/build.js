// Bundles the source into dist/: the API as ES modules, and the command line as one script with its compiled code.
import { isAscii } from 'node:buffer';
import { execFileSync } from 'node:child_process';
import crypto from 'node:crypto';
import { readFileSync, readdirSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { parse } from 'node:path';
import { fileURLToPath } from 'node:url';
import { build } from 'esbuild';
import { generate } from './generate.js';

process.chdir(fileURLToPath(new URL('..', import.meta.url)));
generate();

/** @type {import('esbuild').BuildOptions & { metafile: true }} */
const common = {
  bundle: true,
  platform: 'node',
  target: 'node20',
  // The other libraries are bundled, as finding their many files costs more than running them.
  external: ['pg', 'pino'],
  // This build of yaml is the same code without a look at process.env for every token.
  alias: { yaml: './node_modules/yaml/browser/index.js' },
  metafile: true,
  logLevel: 'warning',
};

/** Few commands need these, so they stay out of the script that every command reads. */
const LATE_LIBRARIES = ['execa', 'fflate', 'tar', 'undici', 'yauzl'];
/** So are our own large tables that few commands need. They import nothing, so no module exists twice. */
const LATE_TABLES = [
  'src/parser/generated/grammar-2.js',
  'src/parser/generated/config.js',
  'src/engine/starter-versions.ts',
];
/** @param {string} path */
const stemOf = (path) => parse(path).name;

rmSync('dist/api', { recursive: true, force: true });
await build({
  ...common,
  entryPoints: ['src/index.ts'],
  outdir: 'dist/api',
  splitting: true,
  format: 'esm',
  banner: {
    js: "import { createRequire as requireFrom } from 'node:module';\nconst require = requireFrom(import.meta.url);",
  },
});

const late = await build({
  ...common,
  entryPoints: [...LATE_LIBRARIES, ...LATE_TABLES].map((name) => ({ in: name, out: stemOf(name) })),
  outdir: 'dist',
  outExtension: { '.js': '.cjs' },
  format: 'cjs',
  minify: true,
  legalComments: 'none',
});

// Only a script can use V8's code cache on Node 20. A module behind `import()` still runs only when it is asked for.
const { metafile } = await build({
  ...common,
  entryPoints: ['src/cli/main.ts'],
  outfile: 'dist/cli.cjs.new',
  format: 'cjs',
  banner: { js: '(function (module, require, bundleUrl) {' },
  footer: { js: '})' },
  minify: true,
  legalComments: 'none',
  supported: { 'dynamic-import': false },
  define: { 'import.meta.url': 'bundleUrl' },
  plugins: [{ name: 'script', setup: fitForScript }],
});
if (!isAscii(readFileSync('dist/cli.cjs.new')))
  throw new Error('The script must be ASCII, as bin/load.js reads it so.');
rmSync('dist/cli.cache', { force: true });
renameSync('dist/cli.cjs.new', 'dist/cli.cjs');
execFileSync(process.execPath, ['scripts/write-code-cache.js'], { stdio: ['ignore', 'ignore', 'inherit'] });
writeFileSync(
  'dist/THIRD-PARTY-LICENSES.txt',
  licensesOf(Object.keys({ ...metafile.inputs, ...late.metafile.inputs })),
);

if (process.argv.includes('--package')) {
  rmSync('dist/types', { recursive: true, force: true });
  const tsc = createRequire(import.meta.url).resolve('typescript/bin/tsc');
  execFileSync(process.execPath, [tsc, '--project', 'tsconfig.types.json'], { stdio: 'inherit' });
}

/** @param {import('esbuild').PluginBuild} bundler */
function fitForScript(bundler) {
  bundler.onResolve({ filter: /wasm-graphviz$/ }, () => ({ path: '../bin/graphviz.js', external: true }));
  bundler.onResolve({ filter: new RegExp(`^(${LATE_LIBRARIES.join('|')})$`) }, ({ path }) => ({
    path: `./${path}.cjs`,
    external: true,
  }));
  bundler.onResolve({ filter: /(generated\/(grammar-2|config)|starter-versions)\.js$/ }, ({ path }) => ({
    path: `./${stemOf(path)}.cjs`,
    external: true,
  }));
  // Commander wants this only for subcommands that are programs of their own, and it is slow to load.
  bundler.onResolve({ filter: /^node:child_process$/ }, ({ path, importer }) =>
    importer.includes('node_modules/commander/') ? { path, namespace: 'unused' } : undefined,
  );
  bundler.onLoad({ filter: /./, namespace: 'unused' }, () => ({ contents: '' }));
  // Node's crypto is slow to load too, so that waits for the first call. Only its functions can be used so.
  bundler.onResolve({ filter: /^node:crypto$/ }, ({ path, namespace }) =>
    namespace === 'late' ? { path, external: true } : { path, namespace: 'late' },
  );
  bundler.onLoad({ filter: /./, namespace: 'late' }, ({ path }) => ({
    contents: Object.entries(Object.getOwnPropertyDescriptors(crypto))
      .filter(([name, { value }]) => typeof value === 'function' && /^[a-z]/.test(name))
      .map(([name]) => `export const ${name} = (...args) => require('${path}').${name}(...args);`)
      .join('\n'),
  }));
}

/** @param {string[]} inputs */
function licensesOf(inputs) {
  const folders = new Set(inputs.flatMap((path) => /^.*node_modules\/(@[^/]+\/)?[^/]+/.exec(path)?.[0] ?? []));
  return [...folders]
    .flatMap((folder) =>
      readdirSync(folder)
        .filter((name) => /^licen[cs]e/i.test(name))
        .map((name) => `${folder.replace(/^.*node_modules\//, '')}\n\n${readFileSync(`${folder}/${name}`, 'utf8')}`),
    )
    .join('\n\n----\n\n');
}
