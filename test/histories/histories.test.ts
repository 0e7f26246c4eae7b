import { expect, test } from 'vitest';
import { loadSearch } from './bundle.js';
import { findBrokenHistory } from './search.js';

test.each([1, 2])('the promises hold over 100 random histories of seed %i', async (seed) => {
  expect(await findBrokenHistory({ runs: 100, seed })).toBeUndefined();
});

// A history is too small to be planned in parts, unless the threshold is lowered.
test('they hold too when later rounds are planned in parts', async () => {
  const search = await loadSearch({ file: 'planner/parts/backlog.ts', from: 'MANY = 16', to: 'MANY = 1' });
  expect(await search({ runs: 100, seed: 3 })).toBeUndefined();
});
