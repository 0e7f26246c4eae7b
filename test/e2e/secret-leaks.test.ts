import fc from 'fast-check';
import { expect, it } from 'vitest';
import { SECRETS, TELLTALE } from '../secrets/planted.js';
import { scratchProject } from '../support/project.js';

const PLAYBOOK = `- hosts: all
  gather_facts: false
  vars:
    parsed: ['{{ json | from_json }}', '{{ yaml | from_yaml }}']
  tasks:
    - name: 'Use {{ text }}'
      debug:
        msg:
          - ['{{ text }}', '{{ long }}', '{{ json }}', '{{ yaml }}', '{{ parsed }}']
          - ['in a text {{ parsed }}', '{{ parsed | to_yaml }}', '{{ parsed | to_json }}.', '{{ text | quote }}']
    - { command: { argv: [printf, '%s', '{{ text }}'] }, loop: '{{ parsed }}' }
    - set_stats: { data: { parsed: '{{ parsed }}' } }
    - { copy: { src: 'absent {{ text }}', dest: copied }, ignore_errors: true }
    - { fail: { msg: 'refused {{ parsed }} {{ text }}' }, when: "lookup('env', 'REFUSE') == 'yes'" }`;

it('keeps random secrets out of all that real Ansible prints, as JSON and as YAML, and out of every file', async () => {
  const [drawn] = fc.sample(fc.record(SECRETS), { seed: Number(process.env.PROPERTY_SEED ?? 1), numRuns: 1 });
  const inputs = Object.fromEntries(Object.entries(drawn!).map(([name, { text }]) => [name, text]));
  const each = (value: (name: string) => string): string =>
    Object.keys(inputs)
      .map((name) => `${name}: ${value(name)}`)
      .join(', ');
  const project = scratchProject({ 'create.yaml': PLAYBOOK, 'in.json': JSON.stringify(inputs) });
  project.service(`
    node_types:
      Client: { derived_from: tosca.nodes.Root, attributes: { parsed: { type: list } } }
    topology_template:
      inputs: { ${each(() => '{ type: string, metadata: { sensitive: true } }')} }
      node_templates:
        client:
          type: Client
          interfaces:
            Standard:
              operations:
                create: { implementation: create.yaml, inputs: { ${each((name) => `{ get_input: ${name} }`)} } }
      outputs: { parsed: { value: { get_attribute: [client, parsed] } } }`);
  Object.assign(project.env, { OPERA_PASSPHRASE: 'correct horse', ANSIBLE_VERBOSITY: '3' });

  const failed = await project.exits(1, 'deploy -v -i in.json service.yaml', { env: { REFUSE: 'yes' } });
  expect(failed.stderr).toContain('refused');
  const results = [failed, await project.exits(0, 'update -v', { env: { ANSIBLE_CALLBACK_RESULT_FORMAT: 'yaml' } })];
  for (const command of ['logs --run 1', 'logs --run 2', 'history', 'outputs', 'info', 'state show client'])
    results.push(await project.exits(0, command));
  expect(results[3]!.stdout).toMatch(/^\s+msg:\n/m);
  const texts = [...results.map(({ stdout, stderr }) => stdout + stderr), ...Object.values(project.snapshot('.opera'))];
  expect(texts.flatMap((text) => text.split('\n')).filter((line) => TELLTALE.test(line))).toEqual([]);
});
