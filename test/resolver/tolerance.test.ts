import { describe, expect, it } from 'vitest';
import { errorsOf, inputsOf, nodes, output, specOf, topologyOf, warningsOf } from './support.js';

describe('an operation written as a list', () => {
  const withCreate = (body: string) => nodes(`a: {type: Root, interfaces: {Standard: {create: ${body}}}}`);

  it('has no implementation if the list is empty', async () => {
    expect(specOf(await topologyOf(withCreate('[]')), 'a_0').operations).toEqual([]);
  });

  it('is refused otherwise', async () => {
    expect(await errorsOf(withCreate('[run.yml]'))).toContain("'create' must be text or a map, but is a list.");
  });
});

it('reads the declared values of a relationship template that nothing uses', async () => {
  const types = `relationship_types:
  Cable:
    properties: {metres: {type: integer, default: 2}}
    attributes: {colour: {type: string}, worn: {type: boolean}}`;
  const reads = `[{get_property: [spare, metres]}, {get_attribute: [spare, metres]}, {get_attribute: [spare, colour]}]`;
  const sections = `relationship_templates: {spare: {type: Cable, attributes: {colour: red}}},
    outputs: {all: {value: ${reads}}, worn: {value: {get_attribute: [spare, worn]}}}`;
  const topology = await topologyOf(types + nodes('a: {type: Root}', sections));
  expect([output(topology, 'all'), output(topology, 'worn')]).toEqual(['[2, 2, "red"]', undefined]);
});

describe('a reference that xOpera checks only when it evaluates it', () => {
  it.each([
    '{get_attribute: [SELF, absent]}',
    '{get_property: [a, absent]}',
    '{get_artifact: [SELF, absent]}',
    '{get_attribute: [HOST, absent]}',
    '{get_attribute: [TARGET, absent]}',
  ])('%s is unset with --lenient', async (call) => {
    const template = nodes(
      `a: {type: Root, interfaces: {Standard: {stop: {implementation: run.yml, inputs: {x: ${call}}}}}}`,
    );
    expect(await errorsOf(template)).toContain('--lenient');
    expect(await warningsOf(template, { lenient: true })).toContain('--lenient');
    expect(inputsOf(await topologyOf(template, { lenient: true }), 'a_0', 'Standard.stop')).toEqual({ x: undefined });
  });
});

it("keeps the case of a file's name that starts a message", async () => {
  const warnings = await warningsOf(nodes('a: {type: Root, interfaces: {Standard: {create: run.txt}}}'), {
    files: { 'run.txt': '' },
  });
  expect(warnings).toContain(': run.txt is neither');
});

it('reports mistakes of grammar, names and values together', async () => {
  const errors = await errorsOf(
    nodes(`a: {type: Compute, propertys: {}, requirements: [dependency: nobody]},
      b: {type: Compuet, directives: {}}, c: {type: DBMS, properties: {port: many}}`),
  );
  for (const part of ["'propertys'", "'nobody'", "'Compuet'", "'directives'", "'many'"]) expect(errors).toContain(part);
});

it('lets --lenient pass over the mapping of a requirement that the type lacks', async () => {
  const mappings = 'substitution_mappings: {node_type: Compute, requirements: {uplink: [a, dependency]}}';
  const template = nodes('a: {type: Root}', mappings);
  expect(await errorsOf(template)).toContain("has no requirement 'uplink'");
  expect(await warningsOf(template, { lenient: true })).toContain("has no requirement 'uplink'");
});

it('warns that an external_schema is not checked', async () => {
  const types = 'node_types: {Form: {properties: {body: {type: string, external_schema: form.xsd}}}}';
  expect(await warningsOf(types, { purpose: 'validate' })).toContain('This schema is not checked');
});
