import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { parseJson } from '../../src/values/json.js';
import { compareValues, sameValue } from '../../src/values/meaning.js';
import { parseScalarUnit } from '../../src/values/scalar-unit.js';
import type { Schema, SchemaType } from '../../src/values/schema.js';
import { parseTimestamp } from '../../src/values/timestamp.js';
import { UNKNOWN, markSensitive, string } from '../../src/values/value.js';
import { parseVersion } from '../../src/values/version.js';

const SEEDED = { seed: 13, numRuns: 300 };

describe('sameValue', () => {
  it.each<[SchemaType, string, string, boolean]>([
    ['scalar-unit.size', '"2 GB"', '"2000mb"', true],
    ['scalar-unit.size', '"1 GB"', '"1 GiB"', false],
    ['scalar-unit.time', '"0.1 h"', '"6 m"', true],
    ['scalar-unit.bitrate', '"1 KBps"', '"8 kbps"', true],
    ['scalar-unit.bitrate', '"1 KBps"', '"1 Kbps"', false],
    ['version', '"1.0"', '"1.0.0"', true],
    ['version', '"1.10"', '"1.1"', false],
    ['timestamp', '"2020-01-02"', '"2020-01-02T01:00:00.0+01:00"', true],
    ['float', '1', '1.0', true],
    ['any', '1', '1.0', false],
    ['any', '1', '"1"', false],
    ['integer', '9007199254740993', '9007199254740992', false],
    ['map', '{"a": 1, "b": 2}', '{"b": 2, "a": 1, "c": null, "d": []}', true],
    ['list', '[1, 2]', '[2, 1]', false],
    ['list', '[null]', '[]', false],
    ['string', '""', 'null', false],
  ])('for a %s, %s against %s is %s', (type, a, b, same) => {
    expect(sameValue(parseJson(a), parseJson(b), { type })).toBe(same);
  });

  it('compares an unordered list as a set of meanings', () => {
    const schema: Schema = { type: 'list', unordered: true, entry: { type: 'scalar-unit.size' } };
    expect(sameValue(parseJson('["1 kB", "2 B"]'), parseJson('["2 B", "1000 B", "2 b"]'), schema)).toBe(true);
  });

  it('ignores marks and absence, and equates nothing with an unknown', () => {
    expect(sameValue(string('a'), markSensitive(string('a')), { type: 'string' })).toBe(true);
    expect(sameValue(undefined, parseJson('{}'), { type: 'map' })).toBe(true);
    expect(sameValue(UNKNOWN, UNKNOWN, { type: 'any' })).toBe(false);
  });
});

describe('scalar units', () => {
  it('order as their exact amounts do', () => {
    const units = { B: 1n, kB: 1000n, KiB: 1024n, MB: 1_000_000n, gib: 1n << 30n, TB: 10n ** 12n };
    const size = fc.tuple(fc.bigInt(0n, 10n ** 20n), fc.constantFrom(...Object.entries(units)));
    fc.assert(
      fc.property(size, size, ([a, [aUnit, aFactor]], [b, [bUnit, bFactor]]) => {
        const order = compareValues(string(`${a} ${aUnit}`), string(`${b}${bUnit}`), { type: 'scalar-unit.size' });
        expect(order).toBe(Math.sign(Number(a * aFactor - b * bFactor)));
      }),
      SEEDED,
    );
  });

  it.each(['10', 'GB', '1 G', '1 s', '1.2.3 GB', '1e99999 GB', '. GB'])('do not include the size %s', (text) => {
    expect(parseScalarUnit(text, 'scalar-unit.size')).toBeUndefined();
  });
});

describe('versions', () => {
  const order = (a: string, b: string) => compareValues(string(a), string(b), { type: 'version' });

  it('order by their numbers, not their text', () => {
    const numbers = fc.tuple(fc.nat(12), fc.nat(12), fc.nat(12));
    const rank = ([major, minor, fix]: [number, number, number]) => (major * 13 + minor) * 13 + fix;
    fc.assert(
      fc.property(
        numbers,
        numbers,
        (a, b) => void expect(order(a.join('.'), b.join('.'))).toBe(Math.sign(rank(a) - rank(b))),
      ),
      SEEDED,
    );
  });

  it('put a qualified version first, and leave branches unordered', () => {
    expect([order('1.0.0.rc', '1.0.0'), order('1.0.0.rc-10', '1.0.0.rc-9'), order('1.0.0.a', '1.0.0.b')]).toEqual([
      -1,
      1,
      NaN,
    ]);
  });

  it.each(['latest', '1.', '1.0-1', 'v1.0'])('do not include %s', (text) => {
    expect(parseVersion(text)).toBeUndefined();
  });
});

it.each(['2021-02-29', '2020-01-02T24:00:00', '2020-13-01', 'today'])('%s is no timestamp', (text) => {
  expect(parseTimestamp(text)).toBeUndefined();
});
