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
