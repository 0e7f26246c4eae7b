import { statSync } from 'node:fs';
import { describe, expect, it } from 'vitest';
import { scratchProject, type Project } from '../support/project.js';

const [PASSWORD, ROTATED, PIN, MINTED, TOKEN] = [
  'otter-plum:kiwi-yak',
  'heron-fig:lime-elk',
  '73914628',
  'newt-8841',
  'vole-token',
];
const SECRETS = new RegExp(
  [PASSWORD, ROTATED]
    .flatMap((text) => text.split(':'))
    .concat(PIN, MINTED, TOKEN)
    .join('|'),
);
const LOCKED = { env: { OPERA_PASSPHRASE: 'correct horse' } };

const ECHO = {
  'echo.sh': `echo "got $password $pin $parts $login"
if [ -e "$PROJECT_DIR/refuse" ]; then echo "refused $password $pin" >&2; exit 1; fi
minted=newt-$((8840 + 1))
echo "minted $minted"
printf 'key=%s\\necho=was %s\\n' "$minted" "$password" >>"$OPERA_OUTPUTS"`,
  'echo.yaml': `- hosts: all
  gather_facts: false
  tasks:
    - { name: 'Use {{ password }}', debug: { msg: 'got {{ password }} {{ pin }} {{ parts }} {{ login }}' } }
    - { fail: { msg: 'refused {{ password }} {{ pin }}' }, when: "(lookup('env', 'PROJECT_DIR') ~ '/refuse') is exists" }
    - { debug: { msg: 'minted newt-{{ 8840 + 1 }}' } }
    - set_stats: { data: { key: 'newt-{{ 8840 + 1 }}', echo: 'was {{ password }}' } }`,
};

function vault(implementation: keyof typeof ECHO = 'echo.sh'): Project {
  const inputs = `{ password: '${PASSWORD}', pin: ${PIN}, login: { user: ada, token: ${TOKEN} } }`;
  const project = scratchProject({ ...ECHO, 'in.yaml': inputs, 'rotated.yaml': inputs.replace(PASSWORD, ROTATED) });
  project.service(`
    node_types:
      Vault:
        derived_from: tosca.nodes.Root
        properties:
          password: { type: string }
          pin: { type: integer }
          parts: { type: list, entry_schema: string }
          login: { type: tosca.datatypes.Credential }
        attributes:
          key: { type: string, metadata: { sensitive: true } }
          echo: { type: string }
        interfaces:
          Standard:
            inputs: { ${['password', 'pin', 'parts', 'login'].map((name) => `${name}: { value: { get_property: [SELF, ${name}] } }`).join(', ')} }
            operations: { create: ${implementation} }
    topology_template:
      inputs:
        password: { type: string, metadata: { sensitive: true } }
        pin: { type: integer, metadata: { sensitive: true }, constraints: [greater_than: 0] }
        login: { type: tosca.datatypes.Credential }
      node_templates:
        vault:
          type: Vault
          properties:
            password: { get_input: password }
            pin: { get_input: pin }
            login: { get_input: login }
            parts:
              - visible
              - concat: [pin-, get_input: pin]
              - join: [[a, get_input: password], '-']
              - token: [get_input: password, ':', 1]
              - get_input: [login, token]
      outputs:
        key: { value: { get_attribute: [vault, key] } }
        parts: { value: { get_property: [vault, parts] } }
        echo: { value: { get_attribute: [vault, echo] } }`);
  return project;
}

async function expectDiscreet(project: Project, status: number, command: string): Promise<string> {
  const { stdout, stderr } = await project.exits(status, command);
  expect(stdout + stderr, command).not.toMatch(SECRETS);
  return stdout + stderr;
}

/** The files that hold a secret, as text or in Base64. */
function leaksUnder(project: Project, folder: string): string[] {
  const decoded = (text: string): string =>
    text.replace(/[\w+/]{40,}/g, (run) => Buffer.from(run, 'base64').toString());
  const files = Object.entries(project.snapshot(folder));
  return files.filter(([, text]) => SECRETS.test(text) || SECRETS.test(decoded(text))).map(([path]) => path);
}

describe('secrets', () => {
  it.each(['echo.yaml', 'echo.sh'] as const)('are scrubbed from what %s prints, also when it fails', async (file) => {
    const project = vault(file);
    project.write('refuse', '');
    expect(await expectDiscreet(project, 1, 'deploy -v -i in.yaml service.yaml')).toContain(
      'refused (sensitive) (sensitive)',
    );
    project.delete('refuse');
    expect(await expectDiscreet(project, 0, 'update -v --log-format json')).toContain('minted (sensitive)');
    expect(await expectDiscreet(project, 0, 'logs vault')).toContain('got (sensitive)');
    await expectDiscreet(project, 0, 'history --format json');
    expect(project.attributes('vault_0')).toMatchObject({ key: MINTED, echo: `was ${PASSWORD}` });
    expect(project.snapshot(project.temp)).toEqual({});
  });

  it('are masked leaf by leaf in every view, and shown only when asked for', async () => {
    const project = vault();
    await expectDiscreet(project, 0, 'plan -i in.yaml service.yaml');
    await project.ok('deploy -i in.yaml service.yaml');
    const views = ['text', 'json', 'markdown'].map((format) => `plan -i rotated.yaml --format ${format}`);
    for (const command of [...views, 'diff -i rotated.yaml service.yaml', 'info', 'outputs'])
      expect(await expectDiscreet(project, 0, command), command).toContain('(sensitive)');
    await expectDiscreet(project, 1, `plan --input pin=-${PIN}`);
    await expectDiscreet(project, 1, `plan --input pin=${MINTED}`);
    expect(await project.json('state show vault')).toMatchObject({
      pin: '(sensitive)',
      echo: expect.not.stringMatching(SECRETS),
      parts: ['visible', ...Array<string>(4).fill('(sensitive)')],
      login: { user: 'ada', token: '(sensitive)' },
    });
    expect((await project.outputs()).parts).toEqual(['visible', `pin-${PIN}`, `a-${PASSWORD}`, 'kiwi-yak', TOKEN]);
    expect((await project.ok('outputs key --raw')).trim()).toBe(MINTED);
    expect(await project.ok('outputs --show-sensitive')).toContain(MINTED);
    for (const path of ['', ...Object.keys(project.snapshot('.opera'))])
      expect(statSync(project.path('.opera', path)).mode & 0o077, path).toBe(0);
  });

  it('change when rotated, but not by becoming sensitive', async () => {
    const project = vault();
    const marked = project.read('service.yaml');
    project.edit('service.yaml', 'sensitive: true', 'sensitive: false');
    await project.ok('deploy -i in.yaml service.yaml');
    project.write('service.yaml', marked);
    expect(await project.planned()).toEqual([]);
    await expectDiscreet(project, 0, 'plan -i rotated.yaml');
    await project.ok('update');
    for (const command of ['state show vault', 'outputs', 'info', 'logs']) await expectDiscreet(project, 0, command);
    expect(await project.planned('-i rotated.yaml')).toEqual(['replace:vault_0']);
  });
});

describe('a passphrase', () => {
  it('keeps secrets out of the state and saved plans, and is needed to open them', async () => {
    const project = vault();
    project.write('echo.sh', `test -z "$OPERA_PASSPHRASE" || exit 1\n${ECHO['echo.sh']}`);
    await project.ok('plan -i in.yaml --out markers/first.plan service.yaml', LOCKED);
    expect(await project.fails('update --plan markers/first.plan')).toContain('OPERA_PASSPHRASE');
    await project.ok('update --plan markers/first.plan', LOCKED);
    expect([...leaksUnder(project, '.opera'), ...leaksUnder(project, 'markers')]).toEqual([]);

    const state = project.snapshot('.opera');
    for (const command of ['undeploy', 'deploy -cf'])
      expect(await project.fails(command)).toContain('OPERA_PASSPHRASE');
    expect(await project.fails('update', { env: { OPERA_PASSPHRASE: 'wrong' } })).toContain('does not open');
    expect(project.snapshot('.opera')).toEqual(state);
    expect(await project.outputs(LOCKED)).toMatchObject({ key: MINTED });
  });

  it.each(['in.yaml', 'rotated.yaml'])('covers what is marked later, in an update with %s', async (inputs) => {
    const project = vault();
    Object.assign(project.env, LOCKED.env);
    project.edit('service.yaml', '    vault:', '    idle: { type: Recorded }\n    vault:');
    project.edit('service.yaml', '  Vault:\n', '  Vault:\n    metadata: { opera.update: Standard.configure }\n');
    project.edit('service.yaml', '{ create: echo.sh }', '{ create: echo.sh, configure: noop.sh }');
    project.write('noop.sh', 'true');
    const marked = project.read('service.yaml');
    project.edit('service.yaml', 'sensitive: true', 'sensitive: false');
    await project.ok('deploy -i in.yaml service.yaml');
    await project.ok('state rm idle');
    project.write('service.yaml', marked);
    await project.ok(`update -i ${inputs}`);
    expect(leaksUnder(project, '.opera')).toEqual([]);
    await project.ok('state rm idle');
    await project.ok('update -i rotated.yaml');
    expect(project.exists('.opera/opera.backups')).toBe(true);
    expect(await expectDiscreet(project, 0, 'logs vault')).toContain('got (sensitive) (sensitive)');
    await expectDiscreet(project, 0, 'state show vault');
    expect([(await project.outputs()).echo, await project.planned()]).toEqual([`was ${PASSWORD}`, []]);
  });

  it('that is set later removes the unpacked copy of a zip', async () => {
    const project = vault();
    await project.ok('package -t service.yaml -o ../vault .');
    await project.ok('deploy -i in.yaml ../vault.zip');
    expect(leaksUnder(project, '.opera')).toContain('csars/csar/in.yaml');
    await project.ok('update', LOCKED);
    expect(leaksUnder(project, '.opera')).toEqual([]);
  });

  it('that is set later leaves no earlier secret in any file', async () => {
    const project = vault();
    project.edit(
      'service.yaml',
      'login: { type: tosca.datatypes.Credential }\n  node',
      `login: { type: tosca.datatypes.Credential, default: { token: ${TOKEN} } }\n  node`,
    );
    await project.ok('deploy -i in.yaml service.yaml');
    await project.ok('state rm vault');
    await project.ok('update -i rotated.yaml');
    expect(leaksUnder(project, '.opera')).toContain('inputs');
    await project.ok('deploy', LOCKED);
    expect(leaksUnder(project, '.opera')).toEqual([]);
    await project.ok('rollback 1', LOCKED);
    expect(await project.outputs(LOCKED)).toMatchObject({ echo: `was ${PASSWORD}` });
    expect(leaksUnder(project, '.opera')).toEqual([]);
  });
});
