import { createHash } from 'node:crypto';
import { describe, expect, it } from 'vitest';
import { serve } from '../loader/support.js';
import { errorsOf, nodes, specOf, topologyOf, warningsOf } from './support.js';

const creating = (create: string, keys = '') =>
  nodes(`a: {type: Compute, ${keys} interfaces: {Standard: {operations: {create: ${create}}}}}`);
const files = { 'a.sh': '', 'a.py': '', tool: 'text' };

describe('an operation', () => {
  it.each([
    ['run.yml', 'ansible'],
    ['a.sh', 'bash'],
    ['a.py', 'python'],
    ['tool', 'ansible'],
    ['script', 'python'],
    ['{implementation: {primary: {type: Bash, file: tool}}}', 'bash'],
    ['{implementation: {primary: {type: Bash, file: run.yml}}}', 'ansible'],
  ])('implemented by %s is in %s', async (create, language) => {
    const topology = await topologyOf(creating(create, 'artifacts: {script: {type: Python, file: tool}},'), { files });
    expect(topology.nodes[0]!.operations[0]!.language).toBe(language);
  });

  it('runs on the machine of its node, or of the end that it configures', async () => {
    const names = [
      'pre_configure_source',
      'pre_configure_target',
      'add_target',
      'add_source',
      'remove_target',
      'remove_source',
    ];
    const configure = names.map((name) => `${name}: run.yml`).join(', ');
    const standard =
      '{Standard: {operations: {create: run.yml, start: {implementation: {primary: run.yml, operation_host: WHERE}}}}}';
    const topology = await topologyOf(
      `relationship_types: {R: {derived_from: DependsOn, interfaces: {Configure: {operations: {${configure}}}}}}` +
        nodes(`left: {type: Compute, interfaces: ${standard.replace('WHERE', 'SELF')}}, right: {type: Compute},
               t: {type: SoftwareComponent, requirements: [host: right]},
               s: {type: SoftwareComponent, interfaces: ${standard.replace('WHERE', 'ORCHESTRATOR')},
                   requirements: [host: left, dependency: {node: t, relationship: R}]}`),
    );
    const hosts = (id: string) =>
      Object.fromEntries(specOf(topology, id).operations.map(({ name, host }) => [name.split('.')[1], host]));
    expect(hosts('left_0')).toEqual({ create: undefined, start: 'left_0' });
    expect(hosts('s_0')).toEqual({ create: 'left_0', start: undefined });
    expect(names.map((name) => hosts('s_0--t_0')[name])).toEqual([
      'left_0',
      'right_0',
      'left_0',
      'right_0',
      'left_0',
      'right_0',
    ]);
  });

  it('maps its outputs to attributes, their parts and capabilities', async () => {
    const outputs =
      '{a: [SELF, public_address], b: [SELF, networks, lan, addresses, 0], c: [SELF, endpoint, ip_address]}';
    const topology = await topologyOf(creating(`{implementation: run.yml, outputs: ${outputs}}`));
    expect(topology.nodes[0]!.operations[0]!.outputs).toMatchObject([
      { attribute: { name: 'public_address' }, path: [] },
      { attribute: { name: 'networks' }, path: ['lan', 'addresses', 0] },
      { attribute: { name: 'ip_address', capability: 'endpoint' }, path: [] },
    ]);
    expect(await errorsOf(creating('{implementation: run.yml, outputs: {a: [SELF, public_adress]}}'))).toMatch(
      /Did you mean/,
    );
    expect(await errorsOf(creating('{implementation: run.yml, outputs: {a: [TARGET, x]}}'))).toMatch(
      /\[SELF, attribute\]/,
    );
  });

  it('needs a value for a required input only', async () => {
    const template = (required: boolean) =>
      `node_types: {T: {interfaces: {Standard: {operations: {create: {implementation: run.yml, inputs: {x: {type: string, required: ${required}}}}}}}}}` +
      nodes('a: {type: T}');
    expect(await errorsOf(template(true))).toMatch(/input 'x' of Standard.create has no value/);
    expect((await topologyOf(template(false))).nodes[0]!.operations[0]!.inputs[0]!.expression).toEqual({
      kind: 'unset',
    });
  });
});

describe('an artifact', () => {
  const withArtifact = (keys: string) => creating('run.yml', `artifacts: {x: {type: File, ${keys}}},`);

  it('must match its checksum', async () => {
    const checked = (checksum: string) =>
      withArtifact(`file: tool, deploy_path: /opt/tool, checksum_algorithm: SHA-256, checksum: "${checksum}"`);
    const topology = await topologyOf(checked(createHash('sha256').update('text').digest('hex')), { files });
    expect(topology.nodes[0]!.artifacts).toMatchObject([
      { name: 'x', deployPath: { kind: 'string', text: '/opt/tool' } },
    ]);
    expect(await errorsOf(checked('00'), { files })).toMatch(/checksum of tool is/);
  });

  it('keep a deploy_path secret that is made from a secret', async () => {
    const artifact = '{type: tosca.artifacts.File, file: tool, deploy_path: {concat: [/srv/, {get_input: key}]}}';
    const inputs = "inputs: {key: {type: string, metadata: {sensitive: 'true'}}}";
    const template = nodes(`it: {type: Compute, artifacts: {x: ${artifact}}}`, inputs);
    const topology = await topologyOf(template, { files, inputs: 'key: hunter2' });
    expect(topology.nodes[0]!.artifacts[0]!.deployPath).toMatchObject({ text: '/srv/hunter2', sensitive: true });
  });

  it('is downloaded only for a deployment that needs its content', async () => {
    const requested: string[] = [];
    const url = await serve((request, response) => void (requested.push(request.url!), response.end('text')));
    await topologyOf(withArtifact(`file: "${url}/image"`));
    await topologyOf(withArtifact(`file: "${url}/checked", deploy_path: /x`), { purpose: 'validate' });
    await topologyOf(withArtifact(`file: "${url}/copied", deploy_path: /x`));
    expect(requested).toEqual(['/copied']);
  });
});

describe('opera.* metadata', () => {
  const steered = (metadata: string, others = '') =>
    `data_types: {Place: {properties: {city: {type: string}}}}
node_types:
  Base:
    metadata: {opera.update: Standard.configure, opera.protect: "true"}
    properties: {places: {type: list, entry_schema: Place, default: []}}
    interfaces: {Standard: {operations: {configure: run.yml}}}
  T: {derived_from: Base}` + nodes(`a: {type: T, metadata: {${metadata}}}, ${others}`);

  it.each([
    ['', { update: 'Standard.configure', protect: true }],
    ['opera.protect: false, opera.update: ""', {}],
    [
      'opera.protect: false, opera.update: "", opera.ignore_changes: "places, places[0].city"',
      {
        ignoreChanges: [
          ['properties', 'places'],
          ['properties', 'places', 0, 'city'],
        ],
      },
    ],
  ])('{%s} steers as %j', async (metadata, steering) => {
    expect((await topologyOf(steered(metadata))).nodes[0]!.steering).toEqual(steering);
  });

  it.each([
    ['opera.protected: true', '', /Did you mean 'opera.protect'/],
    ['opera.refresh: Standard.start', '', /'Standard.start', which 'a' does not implement/],
    ['opera.ignore_changes: "places[0].ctiy"', '', /Did you mean 'city'/],
    ['opera.renamed_from: b', 'b: {type: Root}', /still exists/],
    ['opera.renamed_from: old', 'b: {type: Root, metadata: {opera.renamed_from: old}}', /and so has 'a'/],
  ])('{%s} is refused', async (metadata, others, message) => {
    expect(await errorsOf(steered(metadata, others))).toMatch(message);
  });
});

it.each([
  [nodes('a: {type: Root, directives: [proxy]}'), /directive 'proxy'/],
  [nodes('a: {type: Root, node_filter: {properties: []}}'), /node_filter has no effect/],
  [nodes('', 'policies: [p: {type: tosca.policies.Placement}]'), /policy 'p' has no effect/],
  [nodes('', 'inputs: {x: {type: string, default: a, constraints: [schema: x]}}'), /not checked/],
])('warns about what is not executed (%#)', async (template, message) => {
  expect(await warningsOf(template)).toMatch(message);
});
