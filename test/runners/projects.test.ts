import { chmodSync } from 'node:fs';
import { describe, expect, it, onTestFinished } from 'vitest';
import { scratchProject, type Project } from '../support/project.js';
import { skipWithoutSshd, startSshd } from '../support/sshd.js';

const say = (text: string) => `{ shell: 'echo "${text}" >>"$PROJECT_DIR/journal"' }`;
const play = (hosts: string, ...tasks: string[]) =>
  `- { hosts: ${hosts}, gather_facts: false, tasks: [${tasks.join(', ')}] }\n`;
const local = 'type: tosca.nodes.Compute, attributes: { public_address: localhost }';
const runs = (playbook: string) =>
  `interfaces: { Standard: { operations: { create: ansible/${playbook}, delete: ansible/${playbook} } } }`;

function projectOf(files: Record<string, string>, nodes: string[], more = ''): Project {
  const project = scratchProject(
    Object.fromEntries(Object.entries(files).map(([path, text]) => [`ansible/${path}`, text])),
  );
  project.write(
    'service.yaml',
    `tosca_definitions_version: tosca_simple_yaml_1_3
metadata: { opera.ansible_project: ansible }
topology_template:
  node_templates: { ${nodes.join(', ')} }
  ${more}`,
  );
  return project;
}

const oneNode = (files: Record<string, string>) =>
  projectOf(files, [`app: { type: tosca.nodes.Root, ${runs('site.yaml')} }`]);

async function encrypt(project: Project, path: string) {
  expect(await project.spawn('ansible-vault', ['encrypt', path], { cwd: 'ansible' }).result).toMatchObject({
    status: 0,
  });
}

describe.each(['warm', 'plain'])('an Ansible project, on the %s runner', (runner) => {
  const env = { OPERA_ANSIBLE: runner };

  it('has its settings, plugins, collections and inventory variables, and is torn down without its files', async () => {
    const project = oneNode({
      'ansible.cfg':
        '[defaults]\ninventory = stages/prod/hosts\nfilter_plugins = extras\ncollections_path = vendor\nroles_path = ../common\nlog_path = run.log',
      'stages/prod/hosts': 'elsewhere.invalid',
      'stages/prod/group_vars/all.yaml': 'stage: prod',
      'extras/loud.py': "class FilterModule:\n    def filters(self):\n        return {'loud': str.upper}\n",
      'vendor/ansible_collections/acme/tools/roles/greet/tasks/main.yaml': `- ${say('{{ stage | loud }}:{{ inventory_hostname }}:{{ tosca.id }}')}`,
      '../common/extra/tasks/main.yaml': `- ${say('extra')}`,
      'site.yaml': '- { hosts: all, gather_facts: false, roles: [acme.tools.greet, extra] }',
    });
    const { stderr } = await project.exits(0, 'deploy service.yaml', { env });
    expect(stderr.match(/^warning: .*/gm)).toEqual([expect.stringContaining('names ../common, which is outside')]);
    expect(project.read('ansible/run.log')).toContain('PLAY RECAP');
    project.delete(
      'service.yaml',
      'ansible/ansible.cfg',
      'ansible/vendor',
      'ansible/extras',
      'ansible/stages',
      'ansible/site.yaml',
    );
    await project.ok('undeploy', { env });
    expect(project.journal()).toEqual(['PROD:localhost:app_0', 'extra', 'PROD:localhost:app_0', 'extra']);
  });

  it('runs a play only on its own host, and shows it the others', async () => {
    const facts =
      '{{ inventory_hostname }}:{{ group_names | join }}:{{ groups.stores | default([]) | join }}:{{ hostvars.db_0.colour }}';
    const project = projectOf(
      {
        'host_vars/db_0.yaml': 'colour: red',
        'site.yaml':
          play('all', say(facts)) + play('db', say('wrong')) + play('localhost', say('{{ inventory_hostname }}')),
      },
      [
        `db: { ${local} }, web: { ${local} }`,
        'store: { type: tosca.nodes.SoftwareComponent, requirements: [host: db] }',
        `app: { type: tosca.nodes.SoftwareComponent, requirements: [host: web, dependency: store], ${runs('site.yaml')} }`,
      ],
      'groups: { apps: { type: tosca.groups.Root, members: [app] }, stores: { type: tosca.groups.Root, members: [store] } }',
    );
    await project.ok('deploy service.yaml', { env });
    expect(project.journal()).toEqual(['web_0:appsweb:db_0:red', 'localhost']);
  });
});

describe('an Ansible project', () => {
  it('gives each operation a clean copy, and names what one left in it', async () => {
    const project = projectOf(
      {
        note: 'first',
        'site.yaml': play('all', say('$(cat note)$(ls)'), "{ shell: 'printf other >note; touch made' }"),
      },
      ['a', 'b'].map((name) => `${name}: { type: tosca.nodes.Root, ${runs('site.yaml')} }`),
    );
    const { stderr } = await project.exits(0, 'deploy service.yaml');
    expect(project.journal()).toEqual(['firstnote', 'site.yaml', 'firstnote', 'site.yaml']);
    expect(stderr).toContain('Standard.create on b_0 wrote made, note in its copy');
  });

  it('refuses a wrong vault password before anything runs, and masks what the vault holds', async () => {
    const project = oneNode({
      'ansible.cfg': '[defaults]\nvault_password_file = key.sh',
      'key.sh': '#!/bin/sh\necho "$VAULT_KEY"\n',
      'group_vars/all.yaml': 'token: plum-pudding',
      'site.yaml': play('all', say('ran'), "{ fail: { msg: 'Saw {{ token }}' } }"),
    });
    chmodSync(project.path('ansible/key.sh'), 0o755);
    project.env.VAULT_KEY = 'right';
    await encrypt(project, 'group_vars/all.yaml');
    const refusal = await project.fails('deploy service.yaml', { env: { VAULT_KEY: 'wrong' } });
    expect(refusal).toContain('Cannot decrypt ansible/group_vars/all.yaml: the vault password is wrong.');
    expect(project.journal()).toEqual([]);
    expect(await project.fails('deploy service.yaml')).toContain('Saw (sensitive)');
    expect(JSON.stringify(project.snapshot('.opera'))).not.toMatch(/plum-pudding|VAULT_KEY/);
  });

  it('is refused for a role that cannot be read, and retries a teardown with the mended one', async () => {
    const project = oneNode({
      'site.yaml': '- { hosts: all, gather_facts: false, roles: [web] }',
      'roles/web/tasks/main.yaml': '- debug: {',
    });
    expect(await project.fails('deploy service.yaml')).toContain(
      'Ansible cannot read ansible/roles/web/tasks/main.yaml',
    );
    project.write('ansible/roles/web/tasks/main.yaml', `- shell: test ! -e "$PROJECT_DIR/broken"`);
    await project.ok('deploy service.yaml');
    project.write('broken', '');
    await project.fails('undeploy');
    project.write('ansible/roles/web/tasks/main.yaml', '- import_tasks: new.yaml');
    project.write('ansible/roles/web/tasks/new.yaml', `- ${say('mended')}`);
    await project.ok('undeploy --resume --force');
    expect(project.journal()).toEqual(['mended']);
  });

  it('keeps a failed operation in a folder that runs by hand', async () => {
    const project = oneNode({
      'site.yaml': '- { hosts: all, gather_facts: false, roles: [web] }',
      'roles/web/tasks/main.yaml': `- shell: test -e "$PROJECT_DIR/fixed"`,
    });
    const command = /\(cd .*/.exec(await project.fails('deploy service.yaml --keep-workdir'))![0];
    project.write('fixed', '');
    expect(await project.spawn('sh', ['-c', command]).result).toMatchObject({
      status: 0,
      stdout: expect.stringContaining('changed=1'),
    });
  });

  it('is what init starts from', async () => {
    const project = scratchProject({
      'roles/web/tasks/main.yaml': `- ${say('{{ inventory_hostname }}')}`,
      'site.yml': '- { hosts: webservers, gather_facts: false, roles: [web] }',
    });
    expect(await project.ok('init')).toContain('opera deploy service.yaml --input address=HOST');
    expect(await project.fails('deploy service.yaml')).toContain("The required input 'address' has no value");
    await project.ok('deploy service.yaml --input address=localhost');
    expect(project.journal()).toEqual(['machine_0']);
  });

  it.skipIf(skipWithoutSshd)('logs in as its variables say, also to a host that a task is delegated to', async () => {
    const sshd = await startSshd();
    onTestFinished(() => sshd.stop());
    const report = (to: string) =>
      `{ raw: 'printf %s "$SSH_CONNECTION"', register: ${to}${to === 'other' ? ', delegate_to: db_0' : ''} }`;
    const remote = 'type: tosca.nodes.Compute, attributes: { public_address: 127.0.0.1 }';
    const project = projectOf(
      {
        'group_vars/all.json': JSON.stringify({
          ansible_user: sshd.user,
          ansible_port: sshd.port,
          ansible_ssh_private_key_file: sshd.identityFile,
        }),
        'site.yaml': play(
          'web',
          report('own'),
          report('other'),
          "{ fail: { msg: 'Came in at {{ own.stdout.split()[3] }} and {{ other.stdout.split()[3] }}' } }",
        ),
      },
      [
        `db: { ${remote} }, web: { ${remote} }`,
        `app: { type: tosca.nodes.SoftwareComponent, requirements: [host: web, dependency: db], ${runs('site.yaml')} }`,
      ],
    );
    expect(await project.fails('deploy service.yaml', { env: { OPERA_SSH_USER: 'outranked' } })).toContain(
      `Came in at ${sshd.port} and ${sshd.port}`,
    );
  });
});
