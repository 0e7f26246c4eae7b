import { describe, expect, it } from 'vitest';
import { scratchProject, type Project } from '../support/project.js';

function project(files: Record<string, string>): Project {
  const made = scratchProject(files);
  made.service(`
    topology_template:
      inputs:
        token: { type: string }
        pin: { type: integer, default: 0, constraints: [less_than: 9000] }
        db: { type: map, required: false, entry_schema: string }
      node_templates: { app: { type: Recorded } }
      outputs:
        token: { value: { get_input: token } }
        pin: { value: { get_input: pin } }
        db: { value: { get_input: db } }`);
  return made;
}

const config = (...sources: string[]): string =>
  `template: service.yaml\nsources:\n${sources.map((it) => `  ${it}\n`).join('')}`;

describe('a command source', () => {
  it('gives a typed, sensitive input, between files and single inputs', async () => {
    const shop = project({
      'opera.config.yaml': config('token: { command: [cat, safe] }', 'pin: { command: [echo, 4711] }'),
      'in.yaml': '{ token: from-file }',
    });
    await shop.ok('validate');
    shop.write('safe', 'rhubarb $HOME\n\n');
    await shop.ok('update -i in.yaml');
    expect(await shop.outputs()).toEqual({ token: 'rhubarb $HOME\n', pin: 4711, db: null });
    expect((await shop.ok('outputs')) + (await shop.ok('info'))).not.toMatch(/rhubarb|4711/);
    shop.delete('safe');
    await shop.ok('update --input token=typed');
    expect(await shop.outputs()).toMatchObject({ token: 'typed' });
  });

  it.each([
    [
      "token: { command: [sh, -c, 'echo rhubarb; echo denied: rhubarb >&2; exit 3'] }",
      'sh exited with 3:\ndenied: (sensitive)',
    ],
    ['token: { command: [no-such-program, rhubarb] }', 'could not start'],
    ["token: { command: [printf, 'rhubarb\\377'] }", 'not UTF-8'],
    ['pin: { command: [echo, rhubarb] }', 'must be an integer'],
    ['pin: { command: [echo, 9876] }', 'less than'],
    ["db: { command: [echo, '{ a: [rhubarb'] }", 'must be a map'],
    ['tokn: { command: [echo, rhubarb] }', "Did you mean 'token'?"],
  ])('stops the run, and shows no secret: %s', async (source, said) => {
    const shop = project({ 'opera.config.yaml': config(source) });
    const refusal = await shop.fails('update');
    expect(refusal).toContain(said);
    expect(refusal).toContain('opera.config.yaml:3');
    expect(refusal).not.toMatch(/rhubarb|9876/);
    expect(shop.journal()).toEqual([]);
  });
});

it("an output source follows another deployment, whatever this run's state flags say", async () => {
  const shop = project({
    'opera.config.yaml': config(
      'token: { output: token, project: base, env: live }',
      'pin: { output: pin, project: plain }',
    ),
    'base/opera.config.yaml':
      'template: ../service.yaml\nsources: { token: { command: [echo, rhubarb] } }\nenvironments: { live: }',
    'plain/.keep': '',
    'elsewhere/.keep': '',
  });
  expect(await shop.fails('plan')).toContain('nothing is deployed in base/.opera-live');
  await shop.ok('update --env live', { cwd: 'base' });
  await shop.ok('update --input token=a --input pin=1 ../service.yaml', { cwd: 'plain' });
  shop.env.OPERA_STATE_URL = 'postgres://nobody@127.0.0.1:1/none';
  await shop.ok('update -p elsewhere');
  expect(await shop.ok('outputs -p elsewhere')).toMatch(/value: \(sensitive\)[^]*value: 1\n/);
  await shop.ok('update -p .opera --input pin=2', { cwd: 'plain' });
  await shop.ok('update -p elsewhere');
  expect(await shop.json('outputs -p elsewhere')).toMatchObject({ token: { value: 'rhubarb' }, pin: { value: 2 } });

  shop.edit('opera.config.yaml', 'output: token', 'output: tokn');
  expect(await shop.fails('plan -p elsewhere')).toContain("Did you mean 'token'?");
  shop.edit('opera.config.yaml', ', env: live', '');
  expect(await shop.fails('plan -p elsewhere')).toContain("Give the source an 'env', one of: live.");
});

describe('ansible-vault', () => {
  it('opens files and values, and says why it cannot', async () => {
    const shop = project({
      pass: 'open sesame',
      'locked.yaml': 'pin: 4711',
      'ansible.cfg': '[defaults]\nvault_password_file = pass',
    });
    const vault = async (...args: string[]): Promise<string> => (await shop.spawn('ansible-vault', args).result).stdout;
    await vault('encrypt', 'locked.yaml');
    const value = (await vault('encrypt_string', '007 rhubarb')).trim();
    shop.write('values.yaml', `db:\n  user: shop\n  password: ${value}\ntoken: ${value}\n`.replaceAll('\n', '\r\n'));
    await shop.ok('deploy -i locked.yaml -i values.yaml service.yaml');
    expect(await shop.outputs()).toEqual({
      token: '007 rhubarb',
      pin: 4711,
      db: { user: 'shop', password: '007 rhubarb' },
    });
    const shown = await shop.ok('outputs');
    expect(shown).toContain('user: shop');
    expect(shown).not.toMatch(/rhubarb|4711/);

    shop.write('pass', 'wrong');
    expect(await shop.fails('plan -i values.yaml')).toMatch(
      /values\.yaml:3:[^]*password is wrong|password is wrong[^]*values\.yaml:3:/,
    );
    shop.delete('ansible.cfg');
    expect(await shop.fails('plan -i locked.yaml')).toMatch(
      /no vault password is given[^]*ANSIBLE_VAULT_PASSWORD_FILE/,
    );
    expect(shop.snapshot(shop.temp)).toEqual({});
  });

  it.each([
    ['{ get_secret: key }', 'a command source in opera.config.yaml'],
    ['!vault abc', 'Move it to an inputs file'],
  ])('%s in a template is told what to use', async (value, said) => {
    const shop = scratchProject();
    shop.nodes(`app: { type: tosca.nodes.SoftwareComponent, properties: { component_version: ${value} } }`);
    expect(await shop.fails('validate service.yaml')).toContain(said);
  });
});
