// Validates examples, so that V8 has compiled all that this takes, and stores that code beside the bundle.
import { renameSync, writeFileSync } from 'node:fs';
import { CACHE, loadCli } from '../bin/load.js';

const { main, script } = loadCli();
for (const example of ['hello', 'multi-tier']) await main(['validate', `examples/${example}/service.yaml`]);
writeFileSync(`${CACHE}.new`, script.createCachedData());
renameSync(`${CACHE}.new`, CACHE);
