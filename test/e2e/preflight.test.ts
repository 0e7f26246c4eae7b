import { expect, it } from 'vitest';
import { scratchProject } from '../support/project.js';

const play = (hosts: string, task: string) => `- hosts: ${hosts}\n  gather_facts: false\n  tasks:\n    - ${task}\n`;
const mark = (name: string) => `raw: touch "$PROJECT_DIR/${name}"`;
const operations = 'interfaces: { Standard: { operations: { create: create.yaml, delete: delete.yaml } } }';

it('refuses the playbooks that Ansible cannot read, and only those', async () => {
  const project = scratchProject({
    // YAML forbids this indentation, and Ansible accepts it.
    'create.yaml': play('all', 'debug: { msg: [\n  made ] }'),
    'delete.yaml': play('all', 'debug: { msg: "open }'),
  });
  project.nodes(`db: { type: tosca.nodes.Root, ${operations} }`);
  await project.ok('deploy service.yaml');
  expect(await project.fails('undeploy')).toContain('Ansible cannot read delete.yaml');

  project.write('delete.yaml', play('all', mark('deleted')));
  project.write('create.yaml', play('all', 'debug:\n        msg: {{ bare }}'));
  expect((await project.exits(0, 'plan')).stderr).toContain('will be refused');
  expect(await project.fails('update')).toMatch(
    /create.yaml:5:15: error: Ansible cannot read create.yaml[^]*Quote a value/,
  );
  expect([project.exists('deleted'), project.attributes('db_0').state]).toEqual([false, 'started']);
  await project.ok('undeploy');
  expect(project.exists('deleted')).toBe(true);
});

it('runs plays for localhost on a host with no address, if it is lenient', async () => {
  const project = scratchProject({
    'create.yaml': play('localhost', mark('created')),
    'delete.yaml': play('all', mark('deleted')),
  });
  project.nodes(
    'vm: { type: tosca.nodes.Compute }',
    `app: { type: tosca.nodes.SoftwareComponent, requirements: [host: vm], ${operations} }`,
  );
  expect(await project.fails('deploy service.yaml')).toContain('--lenient runs them');
  await project.ok('deploy --lenient service.yaml');
  expect(await project.fails('undeploy')).toContain('its host vm_0 has no address');
  expect([project.exists('created'), project.exists('deleted')]).toEqual([true, false]);
});

it.each([
  ['a misspelt module', play('all', 'debgu: {}'), "couldn't resolve module/action 'debgu'"],
  ['a misspelt key', '- { hosts: all, taks: [] }', "'taks' is not a valid attribute"],
  ['a misspelt role', '- { hosts: all, roles: [wbe] }', "role 'wbe' was not found"],
  ['nothing', '', 'Empty playbook'],
])('tears nothing down for an edited playbook with %s', async (_, typo, message) => {
  const project = scratchProject({
    'create.yaml': play('all', 'debug: {}'),
    'delete.yaml': play('all', mark('deleted')),
  });
  project.nodes(`db: { type: tosca.nodes.Root, ${operations} }`);
  await project.ok('deploy service.yaml');
  project.write('create.yaml', typo);
  expect((await project.exits(0, 'plan')).stderr).toContain('will be refused');
  expect(await project.fails('update')).toContain(message);
  expect([project.exists('deleted'), project.attributes('db_0').state]).toEqual([false, 'started']);
});

it('lets an edited playbook run whose check lacks a value that the run reports', async () => {
  const project = scratchProject({
    'name.yaml': play('all', 'set_stats: { data: { public_address: all } }'),
    'create.yaml': play('all', 'debug: {}'),
    'delete.yaml': play('all', 'debug: {}'),
  });
  project.nodes(`db: { type: tosca.nodes.Root, ${operations} }`);
  await project.ok('deploy service.yaml');
  project.write('create.yaml', play('"{{ group }}"', mark('created')));
  const inputs = 'inputs: { group: { get_attribute: [vm, public_address] } }';
  project.nodes(
    'vm: { type: tosca.nodes.Compute, interfaces: { Standard: { operations: { create: name.yaml } } } }',
    `db: { type: tosca.nodes.Root, requirements: [dependency: vm], ${operations.replace('{ operations', `{ ${inputs}, operations`)} }`,
  );
  await project.ok('update');
  expect(project.exists('created')).toBe(true);
});
