import { expect, it } from 'vitest';
import { KnownSecrets } from '../../src/secrets/known-secrets.js';
import { markSensitive, string } from '../../src/values/value.js';

it.each([
  ["Bash's set -x", String.raw`it'\''s a/p@ss!(*)~`],
  ['shlex.quote', `it'"'"'s a/p@ss!(*)~`],
  ['encodeURIComponent', "it's%20a%2Fp%40ss!(*)~"],
  ['quote', 'it%27s%20a/p%40ss%21%28%2A%29~'],
  ['quote with nothing safe', 'it%27s%20a%2Fp%40ss%21%28%2A%29~'],
  ['quote_plus', 'it%27s+a%2Fp%40ss%21%28%2A%29~'],
])('a secret is scrubbed as %s spells it', (_, spelling) => {
  const secrets = new KnownSecrets();
  secrets.learn(markSensitive(string("it's a/p@ss!(*)~")));
  expect(secrets.redact(`<${spelling}>`)).toBe('<(sensitive)>');
});

function knowing(...texts: string[]): KnownSecrets {
  const secrets = new KnownSecrets();
  for (const text of texts) secrets.learn(markSensitive(string(text)));
  return secrets;
}

it.each([
  ["Python's repr", String.raw`caf${'é'} au\x1blait\u200b${'😀'}`],
  ["Python's repr of bytes", String.raw`caf\xc3\xa9 au\x1blait\xe2\x80\x8b\xf0\x9f\x98\x80`],
  ['folded YAML', 'caf\\xE9\\\n    \\ au\\elait\\u200B\\U0001F600'],
  ['a YAML block, which drops controls', 'café aulait\u200b😀'],
  ['a wrapped warning in colour', 'café\x1b[0m\n\x1b[1;35mau\x1blait\u200b😀'],
])('a secret beyond ASCII is scrubbed as %s spells it', (_, spelling) => {
  expect(knowing('café au\x1blait\u200b😀').redact(`<${spelling}>`)).toBe('<(sensitive)>');
});

it('scrubs a secret of a megabyte with one mask, and also a long cut of it', () => {
  const long = Array.from({ length: 150_000 }, (_, index) => index).join('x');
  const secrets = knowing(long);
  expect(secrets.redact(`<${long}>`)).toBe('<(sensitive)>');
  expect(secrets.redact(long.slice(1000, 3000))).toMatch(/^.{0,31}\(sensitive\).{0,31}$/);
});

it('gives secrets that overlap one mask, and neighbours one each', () => {
  expect(knowing('otter-plum', 'plum-tree').redact('otter-plum-tree otter-plum')).toBe('(sensitive) (sensitive)');
});

it('finds a short secret only as a word, and never across the gaps of other words', () => {
  expect(knowing('ab', 'admin').redact('ab, about load minutes')).toBe('(sensitive), about load minutes');
});

it.each([
  ['JSON', '{"kind": "robot", "private_key": "otter-plum", "port": 123456789}'],
  ['YAML', 'kind: robot\nport: 123456789\n---\nprivate_key:\n  - otter-plum\n'],
  ['variables', 'KIND=robot\nexport PRIVATE_KEY="otter-plum"\n'],
  ['JSON in JSON', JSON.stringify({ kind: 'robot', inner: '{"private_key": "otter-plum"}' })],
])('knows a secret that holds %s by its longer string leaves', (_, text) => {
  expect(knowing(text).redact('robot private_key otter-plum 123456789')).toBe(
    'robot private_key (sensitive) 123456789',
  );
});
