// Usage: npm run soak -- [HISTORIES] [SEED]
import { randomInt } from 'node:crypto';
import { loadSearch } from './bundle.js';

const [runs = 1000, seed = randomInt(2 ** 31)] = process.argv.slice(2).map(Number);
if (![runs, seed].every(Number.isInteger)) {
  console.error('usage: npm run soak -- [HISTORIES] [SEED]');
  process.exit(2);
}
const broken = await (await loadSearch())({ runs, seed });
console.log(broken ?? `${runs} histories of seed ${seed} kept every promise.`);
process.exitCode = broken ? 1 : 0;
