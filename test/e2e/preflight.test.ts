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
