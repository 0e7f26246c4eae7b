import { readdirSync } from 'node:fs';
import { describe, expect, it } from 'vitest';
import { scratchProject } from '../support/project.js';

describe('bad input runs and writes nothing', () => {
  const playbook = 'interfaces: { Standard: { operations: { start: gone.yaml } } }';
  it.each([
    ['a misspelt type', ['b: { type: Recordd }'], /service\.yaml:6:\d+[^]*Recorded/],
    ['a value of the wrong type', ['b: { type: Recorded, properties: { size: big } }'], /service\.yaml:6:\d+/],
    ['a missing playbook', [`b: { type: Recorded, ${playbook} }`], /gone\.yaml/],
    ['broken YAML', ['b: { type: [Recorded }'], /service\.yaml:\d+:\d+/],
    ['a misspelt opera key', ['b: { type: Recorded, metadata: { opera.protekt: true } }'], /opera\.protect/],
    ['an unknown update operation', ['b: { type: Recorded, metadata: { opera.update: Ops.no } }'], /Ops\.no/],
    [
      'a cycle',
      ['b: { type: Recorded, requirements: [uses: c] }', 'c: { type: Recorded, requirements: [uses: b] }'],
      /cycle|circle/i,
    ],
  ])('%s', async (_, nodes, message) => {
    const project = scratchProject();
    project.nodes('a: { type: Recorded }', ...nodes);
    expect(await project.fails('deploy service.yaml')).toMatch(message);
    expect([project.journal(), project.exists('.opera')]).toEqual([[], false]);
  });

  it.each([
    ['', /port/],
    ['--input port=high', /port/],
    ['--input port=1 --input prot=2', /prot/],
    ['--input port=1 --workers 0', /0 is not a positive number!/],
    ['--input port=1 --target b', /'b'/],
    ['--input port=1 --replace b', /'b'/],
    ['--input port=1 -p nowhere', /nowhere/],
  ])('update %s', async (args, message) => {
    const project = scratchProject();
    project.service(`
      topology_template:
        inputs: { port: { type: integer } }
        node_templates:
          first: { type: Recorded }
          second: { type: Recorded, properties: { size: { get_input: port } } }`);
    expect(await project.fails(`update ${args} service.yaml`)).toMatch(message);
    expect([project.journal(), project.exists('.opera')]).toEqual([[], false]);
  });

  it('a mistake beside a secret, which is underlined although the secret is masked', async () => {
    const project = scratchProject();
    project.service(`
      node_types:
        Vault:
          properties:
            pin: &secret { type: string, metadata: { sensitive: true } }
            key: *secret
            size: { type: integer }
      topology_template:
        inputs: { key: { type: string, default: long-enough } }
        node_templates:
          a: { type: Vault, properties: { pin: abcd, key: { get_input: key }, size: big } }`);
    const [, source = '', carets = ''] = /(.*Vault, .*)\n(.*)/.exec(await project.fails('deploy service.yaml')) ?? [];
    expect(source).toContain('{ pin: (sensitive), key: { get_input: key }, size: big }');
    expect(source.slice(carets.indexOf('^'), carets.length)).toBe('big');
  });

  it('no Ansible, though a script comes first', async () => {
    const project = scratchProject();
    project.nodes('a: { type: Recorded }', 'b: { type: Played }');
    expect(await project.fails('deploy service.yaml', { env: { PATH: project.temp } })).toMatch(/ansible/i);
    expect([project.journal(), project.exists('.opera')]).toEqual([[], false]);
  });
});

describe('read-only commands', () => {
  it('create nothing where there is no state, and answer as xOpera does', async () => {
    const project = scratchProject();
    project.nodes('a: { type: Recorded }');
    const before = readdirSync(project.root);
    expect(await project.ok('validate service.yaml')).toBe('Validating TOSCA CSAR or service template...\nDone.\n');
    expect(await project.planned('service.yaml')).toEqual(['create:a_0']);
    expect(await project.json('info')).toMatchObject({ status: null, inputs: null });
    expect(await project.ok('outputs')).toBe('{}\n');
    for (const command of ['undeploy', 'notify -t any'])
      expect(await project.ok(command)).toBe('There is no root_file in storage.\n');
    for (const command of ['diff service.yaml', 'deploy', 'update', 'history', 'logs', 'state list', 'refresh'])
      expect(await project.fails(command)).toContain('There is no root_file in storage.');
    expect(readdirSync(project.root)).toEqual(before);
  });

  it('leave a state byte for byte', async () => {
    const project = scratchProject();
    project.nodes('a: { type: Recorded }');
    await project.ok('deploy service.yaml');
    project.nodes('a: { type: Recorded, properties: { size: 2 } }');
    const before = project.snapshot();
    const commands = ['validate -e service.yaml', 'plan', 'plan --destroy', 'diff service.yaml', 'info', 'outputs'];
    for (const command of [...commands, 'history', 'logs', 'state list', 'state show a']) await project.ok(command);
    expect(project.snapshot()).toEqual(before);
  });
});
