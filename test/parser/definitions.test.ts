import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { expect, test } from 'vitest';
import { LIMITS } from '../../src/diagnostics/limits.js';
import { normativeTypes } from '../../src/parser/tosca-1/normative.js';
import { HEADER, folderWith, parse } from '../loader/support.js';

/** A fixture's entry document, with each scalar reduced to its text. */
async function fixture(name: string) {
  const { definitions } = await parse(fileURLToPath(new URL(`fixtures/${name}/service.yaml`, import.meta.url)));
  const { types, topology } = definitions!.template.entry;
  const reduced = JSON.stringify({ types, topology }, (key, value) =>
    key === 'source' ? undefined : value?.kind === 'scalar' ? value.text : value,
  );
  return JSON.parse(reduced);
}

test('short forms in a type are expanded', async () => {
  expect((await fixture('short-forms')).types[0]).toMatchObject({
    properties: [{ name: 'port', default: '8080' }, { entrySchema: { type: 'string' } }],
    capabilities: [{ name: 'api', type: 'Endpoint' }],
    requirements: [{ name: 'db', capability: 'Endpoint.Database' }],
    interfaces: [
      {
        inputs: [
          { type: 'string', value: { entries: [{ key: 'get_input' }] } },
          { value: { entries: [{ key: 'get_input' }] } },
        ],
        operations: [{ name: 'create', implementation: { primary: { file: { name: 'create.yaml' } } } }],
      },
    ],
  });
});

test('short forms in a node template are expanded, and its operation inputs stay data', async () => {
  const filters = [
    { name: 'port', constraints: [{ operator: 'equal', operand: '5432' }] },
    { name: 'size', constraints: [{ operator: 'greater_than' }, { operator: 'less_than' }] },
  ];
  expect((await fixture('short-forms')).topology.nodes[0]).toMatchObject({
    directives: ['substitute'],
    requirements: [{ node: 'main' }, { nodeFilter: { properties: filters } }],
    interfaces: [{ operations: [{ inputs: [{ value: { entries: [{ key: 'type' }, { key: 'value' }] } }] }] }],
  });
});

test('a mapped property names an input, or else has a fixed value', async () => {
  expect((await fixture('short-forms')).topology.substitution.properties).toMatchObject([
    { target: ['size'] },
    { target: ['size'] },
    { target: [], value: 'simple' },
  ]);
});

test('a copy keeps what it does not give itself', async () => {
  expect((await fixture('short-forms')).topology.nodes[2]).toMatchObject({
    name: 'triplet',
    type: 'App',
    properties: [{ key: 'port', value: '2' }, { key: 'names' }],
  });
});

test("a step's filter keeps its grouping", async () => {
  expect((await fixture('short-forms')).topology.workflows[0].steps[0]).toMatchObject({
    filter: { kind: 'or', clauses: [{ attribute: 'state' }, { kind: 'and', clauses: [{ attribute: 'port' }, {}] }] },
    activities: [{ kind: 'call_operation', name: 'Standard.start', inputs: [{ key: 'a', value: '1' }] }],
    onSuccess: ['two'],
  });
});

test("other dialects' keys are read as TOSCA 1.3's", async () => {
  expect((await fixture('draft-2.0')).types[0].requirements[0].occurrences).toMatchObject({ min: 0, max: 4 });
  expect((await fixture('tosca-1.0')).topology.policies[0].triggers[0].event).toBe('load');
});

test('a misspelt key is read as the one that was meant', async () => {
  expect((await fixture('misspelt-keys')).types[0].properties).toMatchObject([{ name: 'port', type: 'integer' }]);
});

test('a file is read once, by whichever route it is imported', async () => {
  const folder = folderWith({
    'app/service.yaml': `${HEADER}imports: [a.yaml, {file: ../lib/b.yaml, namespace_prefix: lib}]`,
    'app/a.yaml': `${HEADER}imports: [/service.yaml]`,
    'lib/b.yaml': `${HEADER}imports: [../app/a.yaml]`,
  });
  const [service, a, b, ...more] = (await parse(join(folder, 'app/service.yaml'))).definitions!.template.documents;
  expect(more).toEqual([]);
  expect(a!.imports[0]!.document).toBe(service);
  expect(b!.imports[0]!.document).toBe(a);
  expect(service!.imports[1]!.prefix?.text).toBe('lib');
});

test('too many imports are refused', async () => {
  const chain = Array.from({ length: LIMITS.imports + 1 }, (_, n) => [
    `${n}.yaml`,
    `${HEADER}imports: [${n + 1}.yaml]`,
  ]);
  const { diagnostics } = await parse(join(folderWith(Object.fromEntries(chain)), '0.yaml'));
  expect(diagnostics).toMatchObject([{ code: 'too-many-imports' }]);
});

test('copies cannot multiply a template without limit', async () => {
  const copies = Array.from({ length: 1_100 }, (_, n) => `n${n}: {copy: big}`);
  const nodes = `big: {type: Root, properties: {a: [${'1,'.repeat(LIMITS.expandedValues / 1_000)}]}}, ${copies.join()}`;
  const folder = folderWith({ 'a.yaml': `${HEADER}topology_template: {node_templates: {${nodes}}}` });
  expect((await parse(join(folder, 'a.yaml'))).diagnostics).toMatchObject([{ code: 'too-many-values' }]);
});

test('normative types name only each other, and no name of a kind is ambiguous', () => {
  const types = normativeTypes.map((type) => type.read());
  const named = JSON.stringify(types, (key, value) => (key === 'aliases' ? undefined : value)).match(/"tosca\.[^"]+"/g);
  expect(new Set(named)).toEqual(new Set(types.map(({ name }) => `"${name.text}"`)));
  const aliases = types.flatMap(({ kind, aliases }) => aliases.map((alias) => `${kind} ${alias}`));
  expect(new Set(aliases).size).toBe(aliases.length);
  expect(aliases).toEqual(
    expect.arrayContaining(['node tosca:Compute', 'node tosca.nodes.BlockStorage', 'interface Lifecycle.Standard']),
  );
});
