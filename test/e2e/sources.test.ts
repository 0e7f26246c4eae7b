import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { describe, expect, it, onTestFinished } from 'vitest';
import { scratchProject } from '../support/project.js';
import { RECORDING_FILES } from '../support/recording.js';

const HEADER = 'tosca_definitions_version: tosca_simple_yaml_1_3\n';

describe('substitution', () => {
  it('updates inside the substituting template, keeping attributes', async () => {
    const project = scratchProject({
      'api.yaml': `${HEADER}imports: [types.yaml]
node_types:
  Store:
    derived_from: tosca.nodes.Root
    properties: { size: { type: integer } }
    attributes: { serial: { type: integer } }`,
      'store.yaml': `${HEADER}imports: [api.yaml]
topology_template:
  substitution_mappings: { node_type: Store, properties: { size: [size] }, attributes: { serial: [serial] } }
  inputs: { size: { type: integer } }
  node_templates:
    disk: { type: Resizable, properties: { size: { get_input: size } } }
  outputs: { serial: { value: { get_attribute: [disk, serial] } } }`,
    });
    project.service(`
      topology_template:
        node_templates:
          store: { type: Store, directives: [substitute], properties: { size: 1 } }
        outputs: { serial: { value: { get_attribute: [store, serial] } } }`);
    project.edit('service.yaml', 'types.yaml', 'api.yaml');
    await project.ok('deploy --substitute store.yaml service.yaml');
    project.edit('service.yaml', 'size: 1', 'size: 2');
    project.edit('store.yaml', '  outputs:', '    cache: { type: Recorded }\n  outputs:');
    await project.ok('update');
    expect(await project.outputs()).toEqual({ serial: 1 });
    await project.ok('rollback 2');
    project.edit('store.yaml', 'cache:', 'spare:');
    expect(await project.planned('service.yaml')).toEqual(['create:store_0/spare_0', 'delete:store_0/cache_0']);
    project.delete('store.yaml');
    expect(await project.planned()).toEqual([]);
    await project.ok('undeploy');
    expect(project.journal()).toEqual([
      'create:store_0/disk_0',
      'resize:store_0/disk_0',
      'create:store_0/cache_0',
      'delete:store_0/disk_0',
      'delete:store_0/cache_0',
    ]);
  });
});

describe('CSARs', () => {
  it('are packaged without state, and deployed and updated as a zip or a folder', async () => {
    const project = scratchProject({ 'app/.opera/inputs': '{"password": "kept-out"}' });
    project.nodes('a: { type: Recorded }');
    for (const file of ['service.yaml', 'types.yaml', 'record.sh', 'record.yaml'])
      project.write(`app/${file}`, project.read(file));
    await project.ok('package -t service.yaml -o one app');
    await project.ok('deploy one.zip');
    expect(await project.json('info')).toMatchObject({
      service_template: project.path('.opera/csars/csar/service.yaml'),
      content_root: project.path('.opera/csars/csar'),
      csar_metadata: { 'Entry-Definitions': 'service.yaml' },
      status: 'deployed',
    });

    await project.ok('unpackage -d two one.zip');
    expect(project.exists('two/.opera')).toBe(false);
    project.delete('one.zip');
    expect(await project.planned()).toEqual([]);
    project.edit('two/service.yaml', 'a: { type: Recorded }', 'a: { type: Recorded }\n    b: { type: Recorded }');
    await project.ok('update two');
    expect(project.exists('.opera/csars/csar/service.yaml')).toBe(false);
    project.delete('two');
    await project.ok('undeploy');
    expect(project.journal()).toEqual(['create:a_0', 'create:b_0', 'delete:a_0', 'delete:b_0']);
  });
});

describe('imports from a URL', () => {
  it('are downloaded with their scripts, stored, and never fetched with --offline or to undeploy', async () => {
    const requests: string[] = [];
    const server = createServer(({ url = '' }, response) => {
      requests.push(url);
      response.end(RECORDING_FILES[url.slice(1) as keyof typeof RECORDING_FILES]);
    }).listen(0, '127.0.0.1');
    onTestFinished(() => void server.close());
    await once(server, 'listening');
    const project = scratchProject();
    project.nodes('a: { type: Recorded }');
    project.delete('types.yaml', 'record.sh');
    project.edit(
      'service.yaml',
      'types.yaml',
      `'http://127.0.0.1:${(server.address() as AddressInfo).port}/types.yaml'`,
    );

    expect(await project.fails('deploy --offline service.yaml')).toContain('--offline');
    expect(requests).toEqual([]);
    await project.ok('deploy service.yaml');
    expect(requests.splice(0)).toEqual(['/types.yaml', '/record.sh']);
    expect(await project.planned('--offline')).toEqual([]);
    await project.ok('undeploy');
    expect([requests, project.journal()]).toEqual([[], ['create:a_0', 'delete:a_0']]);
  });
});
