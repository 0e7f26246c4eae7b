import { expect, test } from 'vitest';
import { withStateFlags } from '../../src/cli/hints.js';
import { error } from '../../src/diagnostics/diagnostic.js';

test.each([
  [{}, 'opera update', 'opera update'],
  [{ instancePath: 'my state' }, 'opera update', 'opera update --instance-path "my state"'],
  [
    { stateUrl: 'postgres://ci@db/o', deployment: 'a' },
    'opera plan',
    'opera plan --state-url postgres://ci@db/o --deployment a',
  ],
  [{ stateUrl: 'postgres://ci:secret@db/o' }, 'opera plan', 'opera plan --state-url URL'],
  [{ env: 'prod' }, 'opera plan --env test', 'opera plan --env test'],
  [{ env: 'prod' }, 'opera init', 'opera init'],
])('after %j, a hint of %s says %s', (flags, command, completed) => {
  expect(withStateFlags(error('unfinished', '', `Run '${command}'.`), flags).hint).toBe(`Run '${completed}'.`);
});
