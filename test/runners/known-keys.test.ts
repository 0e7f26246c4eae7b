import { expect, test } from 'vitest';
import { keysFor, withOwnNameFirst } from '../../src/runners/ssh/known-keys.js';
import { targetOf } from '../../src/runners/ssh/target.js';

const at = (address: string) => targetOf({ address, variables: [], knownHosts: '' }, {});

test.each([
  ['its own key', 'old ed OWN\n', 'new ed OWN\n'],
  ['its own key, and not that of a delegate that was met first', 'db ed DB\nold ed OWN\n', 'new ed OWN\n'],
  ['no key, if only a delegate was met', 'db ed DB\n', ''],
])('a node takes to its new address %s', (_, met, added) => {
  const stored = withOwnNameFirst(at('old'), met);
  expect([keysFor(at('old'), stored), keysFor(at('root@New'), stored)]).toEqual([stored, stored + added]);
});
