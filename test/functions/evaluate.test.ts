import { expect, it } from 'vitest';
import { evaluate } from '../../src/functions/evaluate.js';
import { EvaluationError, callFunction } from '../../src/functions/table.js';
import { UNSET, literal, type Call } from '../../src/model/expression.js';
import { formatJson, parseJson } from '../../src/values/json.js';
import { UNKNOWN, children, map, markSensitive, string } from '../../src/values/value.js';

const call = (name: Call['name'], args: string) => callFunction(name, children(parseJson(args)));

it.each<[Call['name'], string, string | undefined]>([
  ['concat', '["a", 1, 2.0, true]', '"a12.0true"'],
  ['concat', '["a", null]', undefined],
  ['join', '[["a", 1], "-"]', '"a-1"'],
  ['join', '[["a", "b"]]', '"ab"'],
  ['token', '["a::b:c", "::", 1]', '"b:c"'],
  ['token', '["a.b:c", ":.", 2]', '"c"'],
  ['pick', '[{"a": [1, 2]}, "a", 1]', '2'],
  ['pick', '[{"a": 1}, "b"]', undefined],
])('%s of %s is %s', (name, args, expected) => {
  const value = call(name, args);
  expect(value && formatJson(value)).toBe(expected);
});

it.each<[Call['name'], string]>([
  ['concat', '[[1]]'],
  ['join', '["a", "-"]'],
  ['token', '["a.b", ".", 2]'],
  ['token', '["a.b", "", 0]'],
  ['token', '["a.b", ".", -1]'],
])('%s cannot use %s', (name, args) => {
  expect(() => call(name, args)).toThrow(EvaluationError);
});

it('keeps a secret a secret, also while its value is unknown', () => {
  const secret = markSensitive(string('s'));
  expect(callFunction('concat', [string('a'), secret])?.sensitive).toBe(true);
  expect(callFunction('concat', [UNKNOWN, secret])).toEqual({ kind: 'unknown', sensitive: true });
  expect(callFunction('pick', [markSensitive(map([['a', string('b')]])), string('a')])?.sensitive).toBe(true);
});

it('calls text authored only if all its parts are', () => {
  const written = { ...string('{{ a }}'), authored: true as const };
  expect(callFunction('concat', [written, written])?.authored).toBe(true);
  expect(callFunction('concat', [written, string('b')])?.authored).toBeUndefined();
});

it('leaves an unset value out of a map, and makes it null in a list', () => {
  const entries = [
    ['gone', UNSET],
    [
      'items',
      { kind: 'list', items: [UNSET, literal(string('a')), { kind: 'attribute', instance: 'n_0', name: 'x' }] },
    ],
  ] as const;
  const value = evaluate({ kind: 'map', entries }, { read: ({ name }) => string(name) });
  expect(formatJson(value!)).toBe('{"items": [null, "a", "x"]}');
});
