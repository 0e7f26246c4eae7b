import { describe, expect, test } from 'vitest';
import { errorsOf, inputsOf, specOf, topologyOf, warningsOf } from '../support.js';
import { BARE, SIMPLE, service } from './support.js';

const names = ({ operations }: { operations: readonly { name: string }[] }) => operations.map(({ name }) => name);

describe('names', () => {
  const files = {
    'a.yaml': `${BARE}imports: [{ url: b.yaml, namespace: b }]\nnode_types: { Thing: { derived_from: "b:Thing" } }`,
    'b.yaml': `${BARE}node_types: { Thing: {}, Other: {} }`,
  };

  test('nest, and are not pooled', async () => {
    const using = (type: string) =>
      `${BARE}imports: [{ url: a.yaml, namespace: a }]${service(`it: { type: "${type}" }`)}`;
    expect(specOf(await topologyOf(using('a:b:Thing'), { files }), 'it_0').type).toBe('a:b:Thing');
    expect(await errorsOf(using('Other'), { files })).toContain("Did you mean 'a:b:Other'?");
  });

  test("an importer's own type hides the imported one, which stays another type", async () => {
    const template = `${BARE}imports: [b.yaml]\nnode_types: { Thing: { properties: { own: { type: integer, default: 1 } } } }${service('it: { type: Thing }')}`;
    expect(await warningsOf(template, { files })).toContain("'Thing' hides the imported one");
    expect(specOf(await topologyOf(template, { files }), 'it_0')).toMatchObject({
      type: 'Thing',
      properties: [{ name: 'own' }],
    });
  });

  test('of the Simple profile are short, and stored as in 1.3', async () => {
    expect(specOf(await topologyOf(SIMPLE + service('it: { type: WebServer }')), 'it_0').type).toBe(
      'tosca.nodes.WebServer',
    );
    expect(await errorsOf(SIMPLE + service('it: { type: tosca.nodes.WebServer }'))).toContain(
      "Did you mean 'WebServer'?",
    );
  });

  test('a type of a 1.3 file keeps its own rules', async () => {
    const old =
      'node_types: { App: { derived_from: tosca.nodes.SoftwareComponent, properties: { v: { type: string, default: 1.0 } } } }';
    const template = `${BARE}imports: [old.yaml]${service('app: { type: App }')}`;
    expect(await errorsOf(template, { files: { 'old.yaml': old } })).toMatch(
      /^[^\n]*The requirement 'host' of 'app' needs 1 target[^\n]*$/,
    );
  });
});

describe('a refinement', () => {
  const types = (child: string) => `${BARE}capability_types: { A: {}, B: {} }
node_types:
  Parent:
    properties: { size: { type: integer }, kind: { type: string, value: fixed } }
    capabilities: { offer: { type: A, valid_source_node_types: [Parent] } }
    requirements: [need: { capability: A, count_range: [1, 2] }]
  Stranger: {}
  Child: { derived_from: Parent, ${child} }`;

  test.each([
    ['properties: { size: { type: string } }', 'can only be narrowed'],
    ['properties: { size: { required: false } }', 'cannot become optional'],
    ['properties: { kind: other }', 'fixed value'],
    ['capabilities: { offer: B }', 'B does not derive from that'],
    ['capabilities: { offer: { valid_source_node_types: [Stranger] } }', 'allows only Parent'],
    ['requirements: [need: B]', 'B does not derive from that'],
    ['requirements: [need: { count_range: [0, 2] }]', 'within the inherited [1, 2]'],
  ])('may not widen, as %s does', async (child, message) => {
    expect(await errorsOf(types(child), { purpose: 'validate' })).toContain(message);
  });

  test('that has a new implementation keeps the inputs', async () => {
    const operation = (body: string) => `interfaces: { Standard: { operations: { create: ${body} } } }`;
    const template = `${SIMPLE}node_types:
  Parent: { derived_from: Root, ${operation('{ implementation: run.yml, inputs: { a: 1 } }')} }
  Child: { derived_from: Parent, ${operation('run.yml')} }${service('it: { type: Child }')}`;
    expect(inputsOf(await topologyOf(template), 'it_0', 'Standard.create')).toEqual({ a: '1' });
  });
});

describe('the lifecycle', () => {
  const node = (
    interfaces: string,
    more = '',
  ) => `${BARE}artifact_types: { my.Bash: { properties: { host: { type: string, required: false } } } }
interface_types: { my.Standard: { operations: { create: {}, modify: {}, health-check: {} } }, Other: { operations: { create: {} } } }
node_types: { App: { ${more} interfaces: { ${interfaces} } } }${service('app: { type: App }')}`;
  const creating = (name: string, type: string) => `${name}: { type: ${type}, operations: { create: run.yml } }`;

  test('goes by its type, and else by its name', async () => {
    const both = await topologyOf(node(`${creating('standard', 'Other')}, ${creating('life', 'my.Standard')}`));
    expect(names(both.nodes[0]!)).toEqual(['standard.create', 'Standard.create']);
    expect(names((await topologyOf(node(creating('standard', 'Other')))).nodes[0]!)).toEqual(['Standard.create']);
    expect(await errorsOf(node(`${creating('a', 'my.Standard')}, ${creating('b', 'my.Standard')}`))).toContain(
      "Both 'a' and 'b'",
    );
    expect(await warningsOf(node(creating('setup', 'Other')))).toContain('has no lifecycle');
  });

  test("updates by modify, and is steered under the author's names", async () => {
    const template = node(
      'life: { type: my.Standard, operations: { modify: run.yml, health-check: run.yml } }',
      'metadata: { opera.check: life.health-check },',
    );
    expect((await topologyOf(template)).nodes[0]!.steering).toEqual({
      update: 'Standard.modify',
      check: 'Standard.health_check',
    });
  });

  test("takes the language from the artifact's type, and refuses one that names a host", async () => {
    const running = (more: string) =>
      node(
        `life: { type: my.Standard, operations: { create: { implementation: { primary: { type: my.Bash, file: run.yml${more} } } } } }`,
      );
    expect((await topologyOf(running(''))).nodes[0]!.operations[0]!.language).toBe('bash');
    expect(await errorsOf(running(', properties: { host: elsewhere }'))).toContain("names a 'host' to run on");
  });
});
