import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { parse } from 'yaml';
import { hasErrors } from '../../src/diagnostics/diagnostic.js';
import { load } from '../../src/loader/load.js';
import type { LoadRequest } from '../../src/loader/request.js';
import { META_PATH } from '../../src/source/csar-meta.js';
import { META, folderWith, refusalsOf, requestFor, tarOf, zipOf } from './support.js';

const SAMPLE = readFileSync(new URL('sample.yaml', import.meta.url), 'utf8');
const SAMPLE_2 = readFileSync(new URL('sample-2.0.yaml', import.meta.url), 'utf8');
const FILES = { 'service.yaml': SAMPLE, 'a.yaml': '[]', [META_PATH]: `${META}Entry-Definitions: service.yaml\n` };
const RUNS = { seed: 2024, numRuns: Number(process.env.FUZZ_RUNS ?? 300) };

/** Loading must give a topology or a refusal that holds an error. Any other exception fails the test. */
async function expectVerdict(path: string, overrides?: Partial<LoadRequest>): Promise<void> {
  let isLoaded = false;
  const problems = await refusalsOf(async () => {
    await load(requestFor(path, { offline: true, ...overrides }));
    isLoaded = true;
  });
  expect(hasErrors(problems)).toBe(!isLoaded);
}

async function fuzzFile(path: string, contents: fc.Arbitrary<string | Uint8Array>, opened: string): Promise<void> {
  const folder = folderWith(FILES);
  const property = fc.asyncProperty(contents, async (content) => {
    writeFileSync(join(folder, path), content);
    await expectVerdict(join(folder, opened));
  });
  await fc.assert(property, RUNS);
}

/** The original with a few stretches of bytes replaced. */
function damaged(original: string | Buffer): fc.Arbitrary<Buffer> {
  const syntax = fc.constantFrom(...'\n\t :-,[]{}&*!|>"\'#?%\\', '<<: ', '&a ', '*a ', '\n---\n', '../', '\n  ');
  const patch = fc.oneof(
    syntax.map((text) => Buffer.from(text)),
    fc.uint8Array({ maxLength: 3 }),
  );
  const edit = fc.tuple(fc.noBias(fc.nat(original.length)), fc.option(fc.nat(8), { freq: 2 }), patch);
  return fc
    .array(edit, { minLength: 1, maxLength: 3 })
    .map((edits) =>
      edits.reduce<Buffer>(
        (bytes, [at, cut, added]) =>
          Buffer.concat([bytes.subarray(0, at), added, bytes.subarray(at + (cut ?? added.length))]),
        Buffer.from(original),
      ),
    );
}

type Container = Record<string, unknown>;

function slotsOf(data: unknown): [Container, string][] {
  if (typeof data !== 'object' || data === null) return [];
  return Object.entries(data).flatMap(([key, part]) => [[data as Container, key], ...slotsOf(part)]);
}

/** Sound YAML in which some values or keys are swapped for another part of the sample, or for anything. */
function rearranged(sample: string): fc.Arbitrary<string> {
  const original: unknown = parse(sample);
  const slots = slotsOf(original);
  const words = [
    '__proto__',
    'constructor',
    '',
    'UNBOUNDED',
    'SELF',
    'HOST',
    'ALL',
    'TARGET',
    '$value',
    ...slots.map(([, key]) => key),
  ];
  const value = fc.oneof(
    fc.jsonValue({ maxDepth: 1 }),
    fc.constantFrom(...words),
    fc.constantFrom(...slots.map(([parent, key]) => parent[key])),
  );
  const edit = fc.tuple(fc.nat(slots.length - 1), value, fc.option(fc.constantFrom(...words), { freq: 2 }));
  return fc.noBias(fc.array(edit, { minLength: 1, maxLength: 3 })).map((edits) => {
    const data = structuredClone(original);
    const targets = slotsOf(data);
    for (const [index, replacement, otherKey] of edits) {
      const [parent, key] = targets[index]!;
      Object.defineProperty(parent, otherKey ?? key, { value: replacement, enumerable: true, configurable: true });
    }
    return JSON.stringify(data);
  });
}

test('the sample is valid before it is damaged', async () => {
  const { topology } = await load(requestFor(folderWith(FILES)));
  expect(topology.nodes.map(({ id }) => id)).toEqual(['vm_0', 'app_0', 'app_1', 'spare_0']);
});

test('so is the sample in TOSCA 2.0', async () => {
  const { topology } = await load(requestFor(folderWith({ ...FILES, 'service.yaml': SAMPLE_2 })));
  expect(topology.relationships.map(({ id }) => id)).toEqual([
    'app_0--vm_0',
    'app_0--vm_1',
    'app_1--vm_1',
    'app_1--vm_0',
  ]);
});

describe.each([
  ['1.3', SAMPLE],
  ['2.0', SAMPLE_2],
])('TOSCA %s', (_, sample) => {
  test('damaged', () => fuzzFile('service.yaml', damaged(sample), 'service.yaml'));
  test('rearranged', () => fuzzFile('service.yaml', rearranged(sample), 'service.yaml'));
});

test('a damaged tar', () => fuzzFile('app.tar', damaged(tarOf(FILES)), 'app.tar'));
test('a damaged TOSCA.meta', () => fuzzFile(META_PATH, damaged(FILES[META_PATH]), '.'));

test('a damaged zip', () => {
  const dated = Object.entries(FILES).map(([path, text]) => [path, [Buffer.from(text), { mtime: '2020-01-02T12:00' }]]);
  return fuzzFile('app.zip', damaged(zipOf(Object.fromEntries(dated))), 'app.zip');
});

test('a damaged inputs file', async () => {
  const folder = folderWith(FILES);
  const property = fc.asyncProperty(damaged('port: 443\nname: "web"\n'), (content) =>
    expectVerdict(folder, { inputs: [{ kind: 'file', name: 'inputs.yaml', content }] }),
  );
  await fc.assert(property, RUNS);
});
