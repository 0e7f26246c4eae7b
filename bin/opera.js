#!/usr/bin/env node
const { existsSync } = require('node:fs');
const { delimiter, join } = require('node:path');
const { BUNDLE, loadCli } = require('./load.js');

// In a checkout, set-up installs Ansible here when the machine has none.
const localAnsible = join(__dirname, '..', '.tools', 'ansible', 'bin');
if (existsSync(localAnsible)) process.env.PATH += delimiter + localAnsible;

if (existsSync(BUNDLE)) {
  const { main } = loadCli();
  main(process.argv.slice(2)).then((status) => (process.exitCode = status));
} else {
  process.stderr.write("error: opera is not built. Run 'npm run setup' in its folder.\n");
  process.exitCode = 1;
}
