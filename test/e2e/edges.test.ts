import { describe, expect, it } from 'vitest';
import { OPERA, scratchProject, type Project } from '../support/project.js';

const running = (file: string, more = '') =>
  `type: tosca.nodes.Root, ${more} interfaces: { Standard: { operations: { create: ${file} } } }`;

function leftByXopera(project: Project, id: string) {
  const shown = { tosca_name: id.slice(0, -2), tosca_id: id, state: 'started' };
  const attributes = Object.entries(shown).map(([name, data]) => [name, { is_set: true, data }]);
  project.write('.opera/root_file', 'service.yaml');
  project.write('.opera/inputs', '{}');
  project.write(`.opera/instances/${id}`, JSON.stringify(Object.fromEntries(attributes)));
}

describe('lenience', () => {
  const MISFIT =
    'node_types: { Box: { derived_from: tosca.nodes.Root, properties: { items: { type: list, default: "" } } } }';

  it('comes from a variable too, and lasts until --no-lenient', async () => {
    const project = scratchProject();
    project.service(`${MISFIT}\ntopology_template: { node_templates: { box: { type: Box } } }`);
    await project.fails('deploy service.yaml');
    expect(await project.fails('deploy service.yaml', { env: { OPERA_LENIENT: 'maybe' } })).toContain('true or false');
    await project.ok('deploy service.yaml', { env: { OPERA_LENIENT: '1' } });
    await project.ok('update service.yaml');
    expect(await project.fails('update service.yaml --no-lenient')).toContain('must be a list');
  });

  it('is not needed for an imported type until something uses it', async () => {
    const project = scratchProject();
    project.write('library.yaml', `tosca_definitions_version: tosca_simple_yaml_1_3\n${MISFIT}`);
    const using = (type: string) =>
      project.write(
        'service.yaml',
        `tosca_definitions_version: tosca_simple_yaml_1_3
imports: [library.yaml]
topology_template: { node_templates: { box: { type: ${type} } } }`,
      );
    using('tosca.nodes.Root');
    expect((await project.exits(0, 'validate service.yaml')).stderr).toMatch(/warning.*must be a list/);
    using('Box');
    expect(await project.fails('validate service.yaml')).toMatch(/error.*must be a list/);
  });

  it('gives a value that is of another type none of the defaults', async () => {
    const project = scratchProject();
    project.service(`
      data_types: { Size: { properties: { unit: { type: string, default: GB } } } }
      node_types: { Box: { derived_from: tosca.nodes.Root, properties: { size: { type: Size } } } }
      topology_template: { node_templates: { box: { type: Box, properties: { size: { other: 1 } } } } }`);
    await project.ok('deploy --lenient service.yaml');
    expect(project.attributes('box_0').size).toEqual({ other: 1 });
  });
});

describe('state that xOpera wrote', () => {
  it('opens without an input that xOpera never read, and with an operation that it never ran', async () => {
    const project = scratchProject({ 'a.sh': 'true' });
    project.service(`
      relationship_types:
        Feeds:
          derived_from: tosca.relationships.DependsOn
          interfaces: { Standard: { type: tosca.interfaces.node.lifecycle.Standard, operations: { feed: a.sh } } }
      topology_template:
        inputs: { key: { type: string } }
        node_templates:
          box: { type: tosca.nodes.Root, interfaces: { Standard: { operations: { stop: { implementation: a.sh, inputs: { key: { get_input: key } } } } } } }`);
    leftByXopera(project, 'box_0');
    expect(await project.planned()).toEqual([]);
    expect(await project.ok('undeploy')).toContain('stop on box_0');
  });

  it('is taken over with no download under --offline', async () => {
    const project = scratchProject();
    project.nodes('box: { type: tosca.nodes.Root }');
    project.edit('service.yaml', '[types.yaml]', '["http://127.0.0.1:1/types.yaml"]');
    leftByXopera(project, 'box_0');
    const said = await project.fails('plan --offline');
    expect(said).toContain('--offline forbids downloads');
    expect(said).not.toContain('ECONNREFUSED');
  });
});

it('a playbook gets integer keys as integers, and other keys as text', async () => {
  const project = scratchProject({
    'keys.yaml': `- { hosts: all, gather_facts: false, tasks: [assert: { that: ["a[80] == 'x'", "b['80'] == 'x'", "c[1] == 'box'", "d[443] == 'y'"] }] }`,
    'inputs.yaml': 'ports: { 443: y }',
  });
  project.service(`
    topology_template:
      inputs: { ports: { type: map, entry_schema: string } }
      node_templates:
        box: { ${running('{ implementation: keys.yaml, inputs: { a: { 80: x }, b: { "80": x }, c: { 1: { get_attribute: [SELF, tosca_name] } }, d: { get_input: ports } } }')} }`);
  expect(await project.ok('deploy service.yaml -i inputs.yaml')).toContain('Deployment of box_0 complete');
});

it('a failure with a huge message is shown and stored in short', async () => {
  const project = scratchProject({ 'loud.sh': "head -c 300000 /dev/zero | tr '\\0' '#'; echo ' broke off'; exit 1" });
  project.nodes(`box: { ${running('loud.sh')} }`);
  const said = await project.fails('deploy service.yaml');
  expect(said).toMatch(/characters left out[^]*broke off/);
  expect(said.length + (await project.ok('history --format json')).length).toBeLessThan(20_000);
});

it('many workers print no warning', async () => {
  const project = scratchProject({
    'meet.sh':
      'touch "$PROJECT_DIR/here/$$"; until [ "$(ls "$PROJECT_DIR/here" | wc -l)" -ge 12 ]; do sleep 0.05; done',
  });
  project.write('here/.keep', '');
  project.nodes(`box: { ${running('meet.sh', 'instance_count: 12,')} }`);
  expect((await project.exits(0, 'deploy service.yaml --workers 12')).stderr).toBe('');
});

it('a result that cannot be written fails the command', async () => {
  const project = scratchProject();
  project.nodes('box: { type: tosca.nodes.Root }');
  const result = await project.spawn('sh', ['-c', '"$0" plan service.yaml >/dev/full', OPERA]).result;
  expect(result).toMatchObject({ status: 1, stderr: expect.stringContaining('Cannot write to stdout') });
});

it('doctor needs no home folder', async () => {
  const project = scratchProject({ file: '' });
  expect(await project.ok('doctor', { env: { HOME: project.path('file') } })).toMatch(/Ansible +2\./);
});

it('YAML results escape what YAML 1.1 would refuse or change', async () => {
  const project = scratchProject();
  project.service(
    String.raw`topology_template: { node_templates: {}, outputs: { texts: { value: ["a\tb", "=", "a\x85b", "a\x7fb", "a\u2028b"] } } }`,
  );
  await project.ok('deploy service.yaml');
  expect((await project.ok('outputs')).match(/(?<=- ).*/g)).toEqual(
    String.raw`"a\tb" "=" "a\u0085b" "a\u007fb" "a\u2028b"`.split(' '),
  );
});

it('a state folder opens after a checkout that converts line ends', async () => {
  const project = scratchProject();
  project.nodes('box: { type: Recorded }');
  await project.ok('deploy service.yaml');
  const git = 'git init -q && git add -f .opera && git commit -qm state && git clone -qc core.autocrlf=true . copy';
  const author = {
    GIT_AUTHOR_NAME: 'test',
    GIT_COMMITTER_NAME: 'test',
    EMAIL: 'test@example.com',
    GIT_CONFIG_GLOBAL: '/dev/null',
  };
  expect(await project.spawn('sh', ['-c', git], { env: author }).result).toMatchObject({ status: 0 });
  expect(await project.ok('undeploy', { cwd: 'copy' })).toContain('delete on box_0');
});

it('the normative network types have their attributes', async () => {
  const project = scratchProject();
  project.nodes(
    'vm: { type: tosca.nodes.Compute }',
    'net: { type: tosca.nodes.network.Network, attributes: { segmentation_id: "42" } }',
    'nic: { type: tosca.nodes.network.Port, attributes: { ip_address: 192.0.2.7 }, requirements: [link: net, binding: vm] }',
  );
  await project.ok('deploy service.yaml');
  expect([project.attributes('net_0').segmentation_id, project.attributes('nic_0').ip_address]).toEqual([
    '42',
    '192.0.2.7',
  ]);
});

it('a dependency that only its owner may read is as private in the working folder', async () => {
  const project = scratchProject({ key: 'text', 'look.sh': 'ls -l key | cut -c1-10 >"$PROJECT_DIR/mode"' });
  await project.spawn('chmod', ['600', 'key']).result;
  project.nodes(`box: { ${running('{ implementation: { primary: look.sh, dependencies: [key] } }')} }`);
  await project.ok('deploy service.yaml');
  expect(project.read('mode')).toBe('-rw-------\n');
});
