// Validates examples, so that V8 has compiled all that this takes, and stores that code beside the bundle.
import { renameSync, writeFileSync } from 'node:fs';
import { setFlagsFromString } from 'node:v8';
import { CACHE, loadCli } from '../bin/load.js';

const { main, script } = loadCli();
// The cache would remember which functions got machine code, and every later run would compile them at their first call.
setFlagsFromString('--no-sparkplug');
for (const example of ['hello', 'multi-tier']) await main(['validate', `examples/${example}/service.yaml`]);
// V8 rejects a cache that was made with other flags.
setFlagsFromString('--sparkplug');
writeFileSync(`${CACHE}.new`, script.createCachedData());
renameSync(`${CACHE}.new`, CACHE);
