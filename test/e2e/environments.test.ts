import type { Command } from 'commander';
import { describe, expect, it } from 'vitest';
import { Invocation } from '../../src/cli/invocation.js';
import { createProgram } from '../../src/cli/program.js';
import { scratchProject, type Project } from '../support/project.js';

const CONFIG = `template: service.yaml
inputs: [common.yaml]
environments:
  dev: { inputs: [dev.yaml] }
  prod:
    inputs: [prod.yaml]
`;

function shop(): Project {
  const project = scratchProject({
    'opera.config.yaml': CONFIG,
    'common.yaml': '{ team: shop, copies: 0 }',
    'dev.yaml': 'copies: 1',
    'prod.yaml': 'copies: 9',
  });
  project.service(`
    topology_template:
      inputs: { team: { type: string }, copies: { type: integer } }
      node_templates: { app: { type: Recorded } }
      outputs:
        team: { value: { get_input: team } }
        copies: { value: { get_input: copies } }`);
  return project;
}

const within = (name: string) => ({ env: { OPERA_ENV: name } });

describe('environments', () => {
  it('have their own inputs and state, and are listed', async () => {
    const project = shop();
    await project.ok('validate');
    expect(await project.fails('update')).toContain('opera.config.yaml: dev, prod');
    await project.ok('update --env dev', within('prod'));
    expect(await project.outputs(within('dev'))).toEqual({ team: 'shop', copies: 1 });
    expect(await project.json('env')).toMatchObject([
      { name: 'dev', store: '.opera-dev', status: 'deployed', last_run: { command: 'update', outcome: 'succeeded' } },
      { name: 'prod', store: '.opera-prod', status: 'empty' },
    ]);
    project.write('extra.yaml', 'team: sales');
    await project.ok('deploy -i extra.yaml', within('prod'));
    expect(await project.outputs(within('prod'))).toEqual({ team: 'sales', copies: 9 });
    await project.ok('update --env prod');
    expect(await project.outputs(within('prod'))).toEqual({ team: 'shop', copies: 9 });
    expect(project.exists('.opera')).toBe(false);
  });

  it("refuse another's state, inputs file and saved plan", async () => {
    const project = shop();
    await project.ok('plan --env dev --out dev.plan');
    expect(await project.fails('update --env prod --plan dev.plan')).toContain("saved for the environment 'dev'");
    expect(await project.fails('update --env prod -i ./dev.yaml')).toContain("inputs of the environment 'dev'");
    await project.ok('update --env dev --plan dev.plan');
    const before = project.snapshot('.opera-dev');
    for (const command of ['update', 'undeploy', 'deploy -cf', 'state repair'])
      expect(await project.fails(`${command} --env prod -p .opera-dev`)).toContain("belongs to the environment 'dev'");
    expect(project.snapshot('.opera-dev')).toEqual(before);

    project.delete('opera.config.yaml');
    expect(await project.fails('undeploy --env dev')).toContain('There is no opera.config.yaml');
    await project.ok('undeploy -p .opera-dev');
  });

  it('take over the state of .opera or of a former name, as the refusal says', async () => {
    const project = shop();
    const follow = async (refusal: string): Promise<unknown> =>
      project.spawn('sh', ['-c', /run '(.*?)'/.exec(refusal)![1]!]).result;
    project.delete('opera.config.yaml');
    await project.ok('deploy -i common.yaml service.yaml');
    project.write('opera.config.yaml', CONFIG);
    await follow(await project.fails('update --env prod'));
    await project.ok('update --env prod');

    project.edit('opera.config.yaml', '  prod:', '  live:\n    renamed_from: prod');
    await follow(await project.fails('update --env live'));
    await project.ok('update --env live');
    project.edit('opera.config.yaml', '    renamed_from: prod\n', '');
    expect(await project.planned('--env live')).toEqual([]);
    expect(project.journal().filter((step) => step.startsWith('create'))).toEqual(['create:app_0']);
  });

  it('stay in the commands that hints name', async () => {
    const project = shop();
    project.failAt('create:app_0');
    expect(await project.fails('deploy --env dev')).toContain("'opera deploy --resume --env dev'");
  });

  it('are checked by every command that takes --env', async () => {
    const project = shop();
    const required: Record<string, string> = { notify: '--trigger any', diff: 'service.yaml', accept: '--all' };
    const lines = (parent: Command, prefix: string): string[] =>
      parent.commands.flatMap((command) => {
        const words = command.registeredArguments.flatMap((argument) => (argument.required ? ['any'] : []));
        const line = `${prefix}${command.name()} ${required[command.name()] ?? words.join(' ')}`;
        return command.options.some(({ long }) => long === '--env') ? [line] : lines(command, line);
      });
    for (const line of lines(createProgram(new Invocation()), ''))
      expect(await project.fails(`${line} --env prd`), line).toContain("Did you mean 'prod'?");
  });

  it('are an option of the API', async () => {
    const project = shop();
    const api = new URL('../../dist/api/index.js', import.meta.url).href;
    const program = `const { update, outputs } = await import('${api}');
      await update({ environment: 'prod' });
      console.log((await outputs({ environment: 'prod' })).map(({ value }) => value).join());`;
    const { stdout } = await project.spawn(process.execPath, ['--input-type=module', '-e', program]).result;
    expect(stdout).toBe('shop,9\n');
  });
});

describe('opera.config.yaml', () => {
  it('lies under variables, and its top level under the environment', async () => {
    const project = scratchProject({
      'show.sh': 'echo "$OPERA_SSH_USER $OPERA_SSH_IDENTITY_FILE"',
      'opera.config.yaml': `template: service.yaml
state_url: postgres://nobody@127.0.0.1:1/none
ssh: { user: top, identity_file: keys/id }
environments:
  dev: { instance_path: states/dev, ssh: { user: own } }`,
    });
    project.nodes('app: { type: tosca.nodes.Root, interfaces: { Standard: { operations: { create: show.sh } } } }');
    expect(await project.ok('deploy -v --env dev')).toContain(`own ${project.path('keys/id')}`);
    const variable = { env: { OPERA_SSH_USER: 'variable' } };
    expect(await project.ok('run -v app Standard.create --env dev', variable)).toContain('variable ');
    expect(project.exists('states/dev/root_file')).toBe(true);
  });

  it('is never taken for the template', async () => {
    const project = scratchProject({
      'opera.config.yaml': 'workers: 2',
      'service.yaml': `tosca_definitions_version: tosca_simple_yaml_1_3
metadata: { template_name: a, template_version: 1.0.0 }`,
    });
    await project.ok('validate');
    expect(await project.fails('validate opera.config.yaml')).toContain('is no template');
  });

  it.each([
    ['workers: 1\nimputs: []', ':2:1', "Did you mean 'inputs'?"],
    ['workers: 0', ':1:10', 'must be 1 or more'],
    ['lock_timeout: soon', ':1:15', 'a time such as'],
    ['environments: [dev]', ':1:1', 'must be a map'],
    ['environments: { ../up: {} }', ':1:17', 'cannot name an environment'],
    ['environments:\n  a: {}\n  a: {}', ':3:3', "Duplicate key 'a'"],
    ['instance_path: s\nenvironments: { a: {}, b: {} }', ':2:24', "'a' and 'b' would share one state"],
    ['sources: { key: { command: cat hunter2 } }', ':1:28', 'list the program and each argument'],
    ['sources: { key: { project: .. } }', ':1:12', "either 'command', or 'output'"],
    ['state_url: postgres://u:hunter2@h/d\nstate_url: b', ':2:1', 'Duplicate key'],
  ])('locates the mistake in %j', async (text, place, said) => {
    const refusal = await scratchProject({ 'opera.config.yaml': text }).fails('plan');
    expect(refusal).toContain(`opera.config.yaml${place}`);
    expect(refusal).toContain(said);
    expect(refusal).not.toContain('hunter2');
  });
});

it('finds TOSCA 2.0 profiles in the folders that the configuration names', async () => {
  const project = scratchProject();
  project.write('shelf/base.yaml', 'tosca_definitions_version: tosca_2_0\nprofile: base\nnode_types: { Box: {} }\n');
  project.write(
    'service.yaml',
    'tosca_definitions_version: tosca_2_0\nimports: [profile: base]\nservice_template: { node_templates: { box: { type: Box } } }\n',
  );
  expect(await project.fails('validate service.yaml')).toContain("The profile 'base' is not in");
  project.write('opera.config.yaml', 'profile_paths: shelf\n');
  expect(await project.planned('service.yaml')).toEqual(['create:box_0']);
});

it("keeps another environment's inputs, the vault's password and the state out of a stored project", async () => {
  const shop = scratchProject();
  const files = {
    'opera.config.yaml':
      'template: service.yaml\nenvironments:\n  dev: { inputs: [site/vars/dev.yaml], instance_path: site/state }\n  prod: { inputs: [site/vars/prod.yaml] }',
    'service.yaml': `tosca_definitions_version: tosca_simple_yaml_1_3
metadata: { opera.ansible_project: site }
topology_template:
  inputs: { word: { type: string } }
  node_templates: { a: { type: tosca.nodes.Root, interfaces: { Standard: { create: site/op.yaml } } } }`,
    'site/op.yaml': '- { hosts: all, gather_facts: false, tasks: [] }',
    'site/ansible.cfg': '[defaults]\nvault_password_file = pass',
    'site/pass': 'hidden-1',
    'site/ci.cfg': '[defaults]\nvault_password_file = key.txt',
    'site/key.txt': 'hidden-1',
    'site/vars/dev.yaml': 'word: mine',
    'site/vars/prod.yaml': 'word: hidden-2',
  };
  for (const [path, text] of Object.entries(files)) shop.write(path, text);
  await shop.spawn('ansible-vault', ['encrypt', 'vars/dev.yaml'], { cwd: 'site' }).result;
  await shop.ok('validate --env dev');
  const env = { ANSIBLE_CONFIG: shop.path('site/ci.cfg') };
  await shop.ok('deploy --env dev', { env });
  expect(JSON.stringify(shop.snapshot('site/state'))).not.toContain('hidden');
  expect(await shop.ok('plan --env dev', { env })).toMatch(/^No changes/);
});
