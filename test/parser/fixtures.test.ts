import { readFileSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { expect, test } from 'vitest';
import { parse } from '../loader/support.js';

// Each folder holds a service.yaml. A line that must be reported ends in `# error: text` or `# warning: text`,
// where the text is part of the message or hint. Nothing else may be reported.

const FIXTURES = fileURLToPath(new URL('fixtures', import.meta.url));

function marksIn(folder: string) {
  const files = readdirSync(folder, { recursive: true, encoding: 'utf8' }).filter((path) => path.endsWith('.yaml'));
  return files.flatMap((path) =>
    readFileSync(join(folder, path), 'utf8')
      .split('\n')
      .flatMap((line, index) => {
        const [, severity, text] = /# (error|warning): (.*)/.exec(line) ?? [];
        return text
          ? [{ place: `${join(folder, path)}:${index + 1}`, severity, text: expect.stringContaining(text) }]
          : [];
      }),
  );
}

const byPlace = (a: { place: string }, b: { place: string }) => a.place.localeCompare(b.place);

test.each(readdirSync(FIXTURES))('%s', async (name) => {
  const { diagnostics } = await parse(join(FIXTURES, name, 'service.yaml'));
  const reported = diagnostics.map(({ location, severity, message, hint }) => ({
    place: `${location?.file}:${location?.line}`,
    severity,
    text: `${message} ${hint}`,
  }));
  expect(reported.sort(byPlace)).toEqual(marksIn(join(FIXTURES, name)).sort(byPlace));
});
