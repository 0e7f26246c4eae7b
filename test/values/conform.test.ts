import { describe, expect, it } from 'vitest';
import { conform, violation } from '../../src/functions/constraints.js';
import { constraint } from '../../src/model/clauses.js';
import { markBySchema } from '../../src/values/conform.js';
import type { ComparisonName } from '../../src/values/expression.js';
import { formatJson, parseJson } from '../../src/values/json.js';
import type { Schema, SchemaType } from '../../src/values/schema.js';
import { UNKNOWN, children, markSensitive, string } from '../../src/values/value.js';

describe('conform', () => {
  it.each<[SchemaType, string, string]>([
    ['integer', '"2"', '2'],
    ['integer', '2.0', '2'],
    ['float', '2', '2.0'],
    ['float', '"2.5"', '2.5'],
    ['boolean', '"True"', 'true'],
    ['string', '1.0', '"1.0"'],
    ['version', '1.1', '"1.1"'],
    ['list', '"[1, 2.0]"', '[1, 2.0]'],
    ['integer', 'null', 'null'],
  ])('converts to a %s: %s becomes %s', (type, given, expected) => {
    const { value, problems } = conform(parseJson(given), { type });
    expect([formatJson(value), problems]).toEqual([expected, []]);
  });

  it.each<[SchemaType, string]>([
    ['integer', '2.5'],
    ['integer', '"0755"'],
    ['boolean', '1'],
    ['string', '[]'],
    ['map', '"[]"'],
    ['float', '"true"'],
  ])('leaves a %s of %s as it is, with a problem', (type, given) => {
    const { value, problems } = conform(parseJson(given), { type });
    expect([formatJson(value), problems.length]).toEqual([given, 1]);
  });

  const login: Schema = {
    type: 'record',
    fields: [
      { name: 'user', schema: { type: 'string' }, required: true },
      { name: 'pin', schema: { type: 'integer', sensitive: true }, required: true },
    ],
  };

  it('marks only the secret leaf, and gives the path of a problem without quoting it', () => {
    const given = parseJson('[{"user": "me", "pin": "hunter2"}]');
    const schema: Schema = { type: 'list', entry: login };
    const { value, problems } = conform(given, schema);
    expect(problems).toEqual([{ path: [0, 'pin'], message: 'must be an integer, but is (sensitive)' }]);
    expect(children(children(value)[0]!).map(({ sensitive }) => sensitive)).toEqual([undefined, true]);
    expect(markBySchema(given, schema)).toEqual(value);
  });

  it('skips an unknown, and treats text in place of a record with secrets as one', () => {
    expect(conform(UNKNOWN, { type: 'integer' })).toEqual({ value: UNKNOWN, problems: [] });
    expect(conform(string('me:1234'), login).value.sensitive).toBe(true);
  });
});

describe('violation', () => {
  it.each<[SchemaType, ComparisonName, string, string, string]>([
    ['integer', 'equal', '1', '1', '2'],
    ['float', 'greater_than', '1', '1.5', '1.0'],
    ['version', 'greater_or_equal', '"1.9"', '"1.10"', '"1.8"'],
    ['scalar-unit.time', 'less_than', '"1 h"', '"59 m"', '"3600 s"'],
    ['timestamp', 'less_or_equal', '"2020-01-01"', '"2019-12-31"', '"2020-01-01T00:00:01Z"'],
    ['integer', 'in_range', '[1, "UNBOUNDED"]', '99', '0'],
    ['range', 'in_range', '[1, 10]', '[2, 10]', '[2, "UNBOUNDED"]'],
    ['string', 'valid_values', '["a", "b"]', '"b"', '"c"'],
    ['string', 'length', '1', '"😀"', '"ab"'],
    ['list', 'min_length', '1', '[1]', '[]'],
    ['map', 'max_length', '0', '{}', '{"a": 1}'],
    ['string', 'pattern', '"a|b"', '"a"', '"ab"'],
    ['string', 'pattern', '"(?i)\\\\A(?P<x>[a-z]{,2})-(?P=x)\\\\Z"', '"Ab-aB"', '"ab-cd"'],
    ['string', 'pattern', '"(?x) a + # many"', '"aa"', '"a a"'],
    ['string', 'pattern', '"[]#]+"', '"]#"', '"a"'],
  ])('for a %s, %s %s takes %s but not %s', (type, operator, operand, good, bad) => {
    const check = (text: string) =>
      violation(parseJson(text), { type }, constraint({ operator, operand: parseJson(operand) }));
    expect(check(good)).toBeUndefined();
    expect(check(bad)).toMatch(/^must .*, but is /);
  });

  it('quotes neither a secret nor what it should equal', () => {
    const message = violation(
      markSensitive(string('hunter2')),
      { type: 'string' },
      constraint({ operator: 'equal', operand: string('hunter3') }),
    );
    expect(message).toBe('must be an allowed value');
  });

  it('gives up on a pattern that would never finish', () => {
    const message = violation(
      string(`${'a'.repeat(60)}!`),
      { type: 'string' },
      constraint({ operator: 'pattern', operand: string('(a+)+') }),
    );
    expect(message).toMatch(/within \d+ ms/);
  });
});
