import { truncateSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { LIMITS } from '../../src/diagnostics/limits.js';
import { load } from '../../src/loader/load.js';
import { HEADER, folderWith, refusalsOf, requestFor } from './support.js';

test('files that are too large together get one refusal', async () => {
  const names = Array.from({ length: LIMITS.csarUnpackedBytes / LIMITS.artifactBytes + 2 }, (_, n) => `disk${n}.img`);
  const artifacts = names.map((name) => `${name}: ${name}`).join(', ');
  const folder = folderWith({
    ...Object.fromEntries(names.map((name) => [name, ''])),
    'service.yaml': `${HEADER}topology_template: {node_templates: {a: {type: Root, artifacts: {${artifacts}}}}}`,
  });
  for (const name of names) truncateSync(join(folder, name), LIMITS.artifactBytes);
  const refusals = await refusalsOf(() => load(requestFor(join(folder, 'service.yaml'))));
  expect(refusals.map(({ message }) => message)).toEqual([expect.stringContaining('With its files, the template')]);
});
