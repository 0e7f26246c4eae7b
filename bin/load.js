const { existsSync, readFileSync } = require('node:fs');
const { createRequire } = require('node:module');
const { join } = require('node:path');
const { pathToFileURL } = require('node:url');
const { Script } = require('node:vm');

const BUNDLE = join(__dirname, '..', 'dist', 'cli.cjs');
const CACHE = join(__dirname, '..', 'dist', 'cli.cache');

/**
 * Loads the command line with the code that the build compiled, which halves a short command's time.
 * Another version of V8 ignores that code and compiles for itself.
 * @returns {{ main: (argv: string[]) => Promise<number>, script: import('node:vm').Script }}
 */
function loadCli() {
  const source = readFileSync(BUNDLE, 'latin1');
  const script = new Script(source, {
    filename: BUNDLE,
    cachedData: existsSync(CACHE) ? readFileSync(CACHE) : undefined,
  });
  const bundle = /** @type {{ exports: Pick<ReturnType<typeof loadCli>, 'main'> }} */ ({});
  script.runInThisContext()(bundle, createRequire(BUNDLE), pathToFileURL(BUNDLE).href);
  return { main: bundle.exports.main, script };
}

module.exports = { BUNDLE, CACHE, loadCli };
