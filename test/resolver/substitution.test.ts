import { describe, expect, it } from 'vitest';
import { findSlot } from '../../src/model/expression.js';
import { errorsOf, idsOf, nodes, output, property, specOf, topologyOf, warningsOf } from './support.js';

const TYPES = `
node_types:
  Store:
    properties: {size: {type: integer, default: 1}}
    attributes: {url: {type: string}}
    capabilities: {api: Endpoint}
    requirements: [host: {capability: tosca.capabilities.Compute, relationship: HostedOn, occurrences: [0, 1]}]
  Server:
    derived_from: SoftwareComponent
    properties: {size: {type: integer}}
    attributes: {url: {type: string}}
    capabilities: {port: Endpoint}
  Client:
    requirements: [store: {capability: Endpoint, node: Store, relationship: ConnectsTo}]`;

const IMPORTS = 'imports: [types.yaml]';

const inner = (mappings = '', server = 'type: Server') =>
  IMPORTS +
  nodes(
    `server: {${server}, properties: {size: {get_input: n}}}, helper: {type: Root, instance_count: {get_input: n}}`,
    `inputs: {n: {type: integer}}, outputs: {address: {value: {get_attribute: [server, url]}}},
     substitution_mappings: {node_type: Store, properties: {size: [n]}, attributes: {url: [address]}, ${mappings}
       capabilities: {api: [server, ${server.includes('Store') ? 'api' : 'port'}]}, requirements: {host: [server, host]}}`,
  );

const outer = (store = 'store: {', imports = IMPORTS) =>
  imports +
  nodes(
    `vm: {type: Compute}, client: {type: Client},
     ${store} type: Store, directives: [substitute], properties: {size: 2}, requirements: [host: vm]}`,
    `outputs: {url: {value: {get_attribute: [Store, url]}}}`,
  );

const setting = (files: Record<string, string>) => ({
  files: { 'types.yaml': TYPES, ...files },
  substitutes: Object.keys(files),
});

describe('a substituted node', () => {
  it('fronts the nodes inside it, which take over its requirements and capabilities', async () => {
    const topology = await topologyOf(outer(), setting({ 'inner.yaml': inner() }));
    expect(idsOf(topology.nodes)).toEqual([
      'vm_0',
      'client_0',
      'store_0/server_0',
      'store_0/helper_0',
      'store_0/helper_1',
      'store_0',
    ]);
    expect(idsOf(topology.relationships)).toEqual(['client_0--store_0/server_0', 'store_0/server_0--vm_0']);
    expect(specOf(topology, 'store_0/server_0')).toMatchObject({ name: 'store/server', host: 'vm_0', machine: 'vm_0' });
    expect(specOf(topology, 'store_0/helper_0')).toMatchObject({ after: ['vm_0'] });
    expect(specOf(topology, 'client_0')).toMatchObject({ after: ['store_0'] });
    expect(specOf(topology, 'store_0')).toMatchObject({
      role: 'substituted',
      after: expect.arrayContaining(['store_0/server_0']),
    });
    expect(property(topology, 'store_0/server_0', 'size')).toBe('2');
    expect(output(topology, 'url')).toBe('"<store_0/server_0.url>"');
  });

  it('passes the properties assigned to a capability on to the inner one', async () => {
    const store = 'store: {capabilities: {api: {properties: {port: 8443}}},';
    const topology = await topologyOf(outer(store), setting({ 'inner.yaml': inner() }));
    const port = findSlot(specOf(topology, 'store_0/server_0').properties, { capability: 'port', name: 'port' });
    expect(port?.expression).toEqual({ kind: 'property', instance: 'store_0', capability: 'api', name: 'port' });
  });

  it('takes an imported template, which is not merged', async () => {
    const files = { 'types.yaml': TYPES, 'inner.yaml': inner() };
    expect((await topologyOf(outer(undefined, 'imports: [inner.yaml]'), { files })).nodes).toHaveLength(6);
  });

  it('nests, with a filter choosing at each level', async () => {
    const nested = inner('substitution_filter: {properties: [size: 2]},', 'type: Store, directives: [substitute]');
    const topology = await topologyOf(outer(), setting({ 'nested.yaml': nested, 'inner.yaml': inner() }));
    const deepest = 'store_0/server_0/server_0';
    expect(idsOf(topology.relationships)).toEqual([`client_0--${deepest}`, `${deepest}--vm_0`]);
    expect(output(topology, 'url')).toBe(`"<${deepest}.url>"`);
  });

  it('passes a rename on to the nodes inside it', async () => {
    const { relationships: bindings } = await topologyOf(outer(), setting({ 'inner.yaml': inner() }));
    const renamed = outer('depot: {metadata: {opera.renamed_from: store},');
    const topology = await topologyOf(renamed, { ...setting({ 'inner.yaml': inner() }), bindings });
    expect(specOf(topology, 'depot_0/helper_1')).toMatchObject({ steering: { renamedFrom: 'store_0/helper_1' } });
    expect(idsOf(topology.relationships)).toEqual(['client_0--depot_0/server_0', 'depot_0/server_0--vm_0']);
  });

  it.each([
    [
      inner('substitution_filter: {properties: [size: 5]},'),
      /No template substitutes 'store'.*'size' must be 5, but is 2/,
    ],
    [inner('', 'type: Store, directives: [substitute]'), /cycle of substitutions: 'server' in .*inner.yaml/],
    [inner().replace('[server, port]', '[server, prot]'), /Did you mean 'port'/],
    [inner().replace('size: [n]', 'szie: [n]'), /Did you mean 'size'/],
    [IMPORTS + nodes(''), /has no substitution_mappings/],
  ])('is refused (%#)', async (template, message) => {
    expect(await errorsOf(outer(), setting({ 'inner.yaml': template }))).toMatch(message);
  });

  it('can be validated by itself, with its mapped requirements open', async () => {
    expect(await warningsOf(inner(), { files: { 'types.yaml': TYPES }, purpose: 'validate' })).toBe('');
  });
});

it('merges an imported topology, and refuses a node that both define', async () => {
  const files = { 'site.yaml': nodes('shared: {type: Root}') };
  const topology = await topologyOf(
    'imports: [site.yaml]' + nodes('own: {type: Root, requirements: [dependency: shared]}'),
    { files },
  );
  expect(idsOf(topology.relationships)).toEqual(['own_0--shared_0']);
  expect(await errorsOf('imports: [site.yaml]' + nodes('shared: {type: Root}'), { files })).toMatch(
    /'shared' is already defined/,
  );
});
