import { expect, test } from 'vitest';
import { findBrokenHistory } from './search.js';

test.each([1, 2])('the promises hold over 100 random histories of seed %i', async (seed) => {
  expect(await findBrokenHistory({ runs: 100, seed })).toBeUndefined();
});
