import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { stringify } from 'yaml';
import { Budget } from '../../src/diagnostics/budget.js';
import { LIMITS } from '../../src/diagnostics/limits.js';
import { decodeText } from '../../src/source/text.js';
import { parseYaml } from '../../src/source/yaml.js';
import { child, locate, hideInExcerpts, valueOf, yaml11Value } from '../../src/syntax/tree.js';
import { formatJson } from '../../src/values/json.js';
import { codesOf, refusalsOf } from '../loader/support.js';

const read = (text: string | Buffer, role: 'template' | 'inputs' = 'template', batch?: number) =>
  parseYaml(decodeText('file.yaml', Buffer.from(text), role), new Budget(), batch);
const json = (text: string | Buffer, batch?: number) => formatJson(valueOf(read(text, 'template', batch).tree));

describe('the same document', () => {
  const clean = 'a: é\nb:\n  - 1\n';
  test.each<[string, string | Buffer]>([
    ['with a byte order mark', `\ufeff${clean}`],
    ['with CRLF', clean.replaceAll('\n', '\r\n')],
    ['in UTF-16LE', Buffer.from(`\ufeff${clean}`, 'utf16le')],
    ['in UTF-16BE without a mark', Buffer.from(clean, 'utf16le').swap16()],
    ['between document markers', `# note\n---\n${clean}---\n`],
    ['as JSON with tabs', '{\n\t"a": "\\u00e9",\n\t"b": [1]\n}'],
    ['through merge keys', '<<: [{a: é}, {a: x, b: x}]\nb: [1]'],
  ])('%s', (_, text) => expect(json(text)).toBe(json(clean)));
});

test.each([
  ['yes', '"yes"', 'true'],
  ['"yes"', '"yes"', '"yes"'],
  ['0755', '755', '493'],
  ['0o755', '493', '"0o755"'],
  ['1.0', '1.0', '1.0'],
  ['1e3', '1000.0', '"1e3"'],
  ['1_000', '"1_000"', '1000'],
  ['22:22', '"22:22"', '1342'],
  ['-.inf', '-Infinity', '-Infinity'],
  ['9007199254740993', '9007199254740993', '9007199254740993'],
  ['!!str 12', '"12"', '"12"'],
  ['2020-01-02', '"2020-01-02"', '"2020-01-02"'],
])('%s is %s in YAML 1.2 and %s in YAML 1.1', (text, core, older) => {
  expect([json(text), formatJson(valueOf(read(text).tree, yaml11Value))]).toEqual([core, older]);
});

test('a duplicate key is an error in a template, and the last wins in inputs', () => {
  expect(read('a: 1\na: 2').diagnostics).toMatchObject([{ code: 'duplicate-key', location: { line: 2, column: 1 } }]);
  const { tree, diagnostics } = read('a: 1\na: 2', 'inputs');
  expect([formatJson(valueOf(tree)), diagnostics]).toEqual(['{"a": 2}', []]);
});

test('converting in batches changes nothing, anchors included', () => {
  const styles = fc.constantFrom('block' as const, 'flow' as const);
  fc.assert(
    fc.property(
      fc.jsonValue(),
      fc.jsonValue(),
      styles,
      fc.integer({ min: 1, max: 9 }),
      (a, b, collectionStyle, batch) => {
        const text = stringify({ a, b: [b, a, { a, b }], c: b }, { collectionStyle });
        expect(json(text, batch)).toBe(json(text, Infinity));
      },
    ),
    { seed: 1, numRuns: 200 },
  );
  expect(json('&k a:\n  b: *k\n  c: 1\n  d: 2\n', 1)).toBe('{"a": {"b": "a", "c": 1, "d": 2}}');
});

const aliasBomb = (seed: string, levels: number) =>
  Array.from({ length: levels }, (_, n) => `a${n + 1}: &a${n + 1} [${`*a${n}, `.repeat(10)}]`).reduce(
    (text, line) => `${text}\n${line}`,
    `a0: &a0 ${seed}`,
  );
const aliasTower = Array.from({ length: 101 }, (_, n) => `- &a${n + 1} [*a${n}]`).join('\n');

test.each<[string, string | Buffer, string]>([
  ['too large a file', Buffer.alloc(LIMITS.yamlFileBytes + 1, 'a'), 'file-too-large'],
  ['deep flow nesting', '['.repeat(100_000), 'too-deep'],
  ['deep block nesting', '- '.repeat(100_000), 'too-deep'],
  ['deep nesting through aliases', `- &a0 x\n${aliasTower}`, 'too-deep'],
  ['an alias bomb', aliasBomb('x', 9), 'too-many-values'],
  ['an alias bomb of long text', aliasBomb('x'.repeat(100_000), 4), 'too-many-values'],
  ['too many items', `[${'1,'.repeat(LIMITS.writtenValues + 1)}]`, 'too-many-values'],
  ['a flood of scraps', `a: ${'"" '.repeat(2_000_000)}`, 'yaml-syntax'],
  ['a flood of tags', `a: ${'!!str '.repeat(2_000_000)}`, 'yaml-syntax'],
  ['an alias inside its anchor', 'a: &a [*a]', 'unknown-alias'],
  ['two documents', 'a: 1\n---\nb: 1', 'yaml-syntax'],
  ['a custom tag', 'a: !vault x', 'yaml-syntax'],
  ['unquoted Jinja', 'a: {{ b }}', 'yaml-syntax'],
  ['Latin-1', Buffer.from('a: é', 'latin1'), 'not-text'],
])('%s is refused', async (_, text, code) => expect(await codesOf(() => read(text))).toEqual([code]));

test.each([
  ['```yaml\na: 1\n```', 'Markdown fence'],
  ['a:\u00a01\nb: 2', 'non-breaking space'],
  ['// note\na: 1', "with '#'"],
])('pasted text gets a hint: %j', async (text, hint) => {
  expect((await refusalsOf(() => read(text)))[0]?.hint).toContain(hint);
});

describe('excerpts', () => {
  test.each([
    'db_password: "hunter2\nb: 1',
    'password: *hunter2',
    'password: |hunter2',
    'token: hunter2: x',
    'url: https://me:hunter2@host: x',
    'secret:\n  type: string\n  default: @hunter2',
  ])('of a syntax error hide a likely secret: %j', async (text) => {
    const problems = await refusalsOf(() => read(text));
    expect(problems).not.toEqual([]);
    expect(JSON.stringify(problems)).not.toContain('hunter2');
  });

  test('hide likely secrets and keep their neighbours', () => {
    const { tree } = read('{user: me, api_key: abc, password: {type: string, defualt: 12}}');
    expect(locate(tree).excerpt).toBe(
      '{user: me, api_key: (sensitive), password: {type: string, defualt: (sensitive)}}',
    );
  });

  test('hide the password in a URL', () => {
    expect(locate(read('url: "https://me:p@ss@host:80/a@b"').tree).excerpt).toBe(
      'url: "https://me:(sensitive)@host:80/a@b"',
    );
  });

  test('honour a mask that is added later', () => {
    const { tree } = read('{pin: [12, 34], b: 1}');
    const location = locate(child(tree, 'b')!);
    hideInExcerpts(child(tree, 'pin')!);
    expect(location).toMatchObject({ column: 20, excerpt: '{pin: [(sensitive), (sensitive)], b: 1}' });
  });

  test('are never taken from an inputs file', () => {
    expect(locate(read('a: b', 'inputs').tree)).toEqual({ file: 'file.yaml', line: 1, column: 1 });
  });
});

describe('a line with too little indentation', () => {
  test.each([
    ['a list', 'a:\n  b: [ x,\n  y, z ]\n  c: 1', '["x", "y", "z"]'],
    ['a nested map', 'a:\n  b: { x: [1,\n2],\n y: 3\n}\n  c: 1', '{"x": [1, 2], "y": 3}'],
    ['quoted text', 'a:\n  b: "x\n y"\n  c: 1', '"x y"'],
    ['an item', 'a:\n  b:\n    - [x,\n    y]\n    - |\n      z\n  c: 1', '[["x", "y"], "z\\n"]'],
  ])('may continue %s', (_, text, value) => {
    for (const batch of [undefined, 1]) expect(json(text, batch)).toBe(`{"a": {"b": ${value}, "c": 1}}`);
  });

  test('still shows where a bracket was left open', async () => {
    const [first] = await refusalsOf(() => read('a: [x, y\nb: 1\nc: 2\nd: 3\ne: 4'));
    expect(first?.location?.line).toBe(2);
  });
});

test('too many keys or brackets are refused before they are parsed', async () => {
  for (const text of ['- a: 1\n'.repeat(LIMITS.writtenValues / 2), '[[[[]]]],'.repeat(LIMITS.writtenValues / 4)]) {
    const [refusal] = await refusalsOf(() => read(text));
    expect([refusal?.code, refusal?.location]).toEqual(['too-many-values', undefined]);
  }
});

test('half a surrogate pair is refused where it is written, and a whole pair is read', async () => {
  expect(await refusalsOf(() => read('a: 1\nb: "x\\ud83d"\n'))).toMatchObject([
    { code: 'not-text', location: { line: 2, column: 4 } },
  ]);
  expect(JSON.parse(json('a: "\\ud83d\\ude00"'))).toEqual({ a: '😀' });
});
