import { expect, it } from 'vitest';
import {
  enclosingIds,
  parseInstanceId,
  relationshipId,
  renameInstance,
  withEnds,
} from '../../src/model/instance-id.js';

it.each([
  ['web_0', { base: 'web', index: 0 }],
  ['web_1_12', { base: 'web_1', index: 12 }],
  ['shop_0/db_1', { base: 'shop_0/db', index: 1 }],
  ['web_0~', undefined],
  ['web', undefined],
])('parses %s', (id, parts) => {
  expect(parseInstanceId(id)).toEqual(parts);
});

it('finds the substituted nodes around an instance, and takes no slash in a name for one', () => {
  expect(enclosingIds('shop_0/a/b_2/db_1')).toEqual(['shop_0/a/b_2/db_1', 'shop_0', 'shop_0/a/b_2']);
});

it('renames a template in one topology only', () => {
  const renames = new Map([['db', 'store']]);
  expect(renameInstance('db_1/db_0', '', renames)).toBe('store_1/db_0');
  expect(renameInstance('db_1/db_0', 'db_1/', renames)).toBe('db_1/store_0');
  expect(renameInstance('db_0', 'shop_0/', renames)).toBe('db_0');
});

it('numbers further relationships between two instances, and keeps the number when an end is renamed', () => {
  const id = relationshipId('a_0', 'b_0', new Set(['a_0--b_0']));
  expect(id).toBe('a_0--b_0--2');
  expect(withEnds({ id, source: 'a_0', requirement: 'r', target: 'b_0' }, 'c_0', 'b_0').id).toBe('c_0--b_0--2');
});
