#!/usr/bin/env node
const { existsSync } = require('node:fs');
const { BUNDLE, loadCli } = require('./load.js');

if (existsSync(BUNDLE)) {
  const { main } = loadCli();
  main(process.argv.slice(2)).then((status) => (process.exitCode = status));
} else {
  process.stderr.write("error: opera is not built. Run 'npm run setup' in its folder.\n");
  process.exitCode = 1;
}
