import type { Command } from 'commander';
import { describe, expect, it } from 'vitest';
import { expandAbbreviations } from '../../src/cli/abbreviations.js';
import { Invocation } from '../../src/cli/invocation.js';
import { createProgram } from '../../src/cli/program.js';
import { scratchProject } from '../support/project.js';

const program = createProgram(new Invocation());
const family = (command: Command): Command[] => [command, ...command.commands.flatMap(family)];

describe('a usage error', () => {
  it.each([
    ['deplyo', /unknown command 'deplyo'[^]*deploy/, 'opera [options]'],
    ['deploy --nonsense', /unknown option/, 'opera deploy'],
    ['deploy -r -c', /cannot be used with/, 'opera deploy'],
    ['deploy -w many', /whole number/, 'opera deploy'],
    ['deploy missing.yaml', /can't open 'missing.yaml'/, 'opera deploy'],
    ['deploy -i missing.yaml', /can't open 'missing.yaml'/, 'opera deploy'],
    ['deploy --in x', /ambiguous option: --in/, 'opera deploy'],
    ['outputs --raw', /needs the name/, 'opera outputs'],
    ['info --format xml', /yaml, json/, 'opera info'],
    ['notify', /--trigger/, 'opera notify'],
    ['state show', /missing required argument/, 'opera state show'],
    ['-s bash undeploy', /takes no command/, 'opera undeploy'],
  ])('exits 2 with its cause and the help: %s', async (args, cause, usage) => {
    const project = scratchProject();
    const { stdout, stderr } = await project.exits(2, args);
    expect(stderr).toMatch(/^error: (?!error)/);
    expect(stderr).toMatch(cause);
    expect(stdout).toContain(`Usage: ${usage}`);
    expect(project.snapshot()).toEqual({});
  });

  it('shows the help when there is no command', async () => {
    expect((await scratchProject().exits(2, '')).stderr).toContain('Usage: opera');
  });

  it('exits 1 under --detailed-exitcode, where 2 means changes', async () => {
    const project = scratchProject();
    project.nodes('db: { type: Recorded }');
    await project.exits(1, 'plan --detailed --nonsense');
    await project.exits(2, 'plan --detailed-exitcode service.yaml');
    await project.ok('deploy service.yaml');
    expect(await project.ok('plan --detailed-exitcode')).toMatch(/^No changes\./);
  });
});

describe('abbreviations', () => {
  it.each([
    ['deploy --clean --res', 'deploy --clean-state --resume'],
    ['deploy --inp a.yaml --ins=b', 'deploy --inputs a.yaml --instance-path=b'],
    ['deploy --input a.yaml --input a=1', 'deploy --inputs a.yaml --input a=1'],
    ['deploy -vi --clean -- --clean', 'deploy -vi --clean -- --clean'],
    ['outputs --out f', 'outputs --output f'],
    ['state show --show db', 'state show --show-sensitive db'],
    ['refresh --in a --inp b.yaml', 'refresh --instance-path a --inputs b.yaml'],
    ['update --p saved --pr profiles', 'update --plan saved --profile-path profiles'],
    ['rollback --d prod --dr', 'rollback --deployment prod --dry-run'],
    ['--shell bash', '--shell-completion bash'],
  ])('reads %s', (typed, meant) => {
    expect(expandAbbreviations(program, typed.split(' ')).join(' ')).toBe(meant);
  });

  it('takes clustered flags, also after the template', async () => {
    const project = scratchProject();
    project.nodes('db: { type: Recorded }');
    await project.ok('deploy service.yaml');
    expect(await project.ok('deploy service.yaml -vcfw2')).toContain('"inputs": {');
    expect(project.journal()).toEqual(['create:db_0', 'create:db_0']);
  });
});

describe('help', () => {
  it('gives every command an example that uses only its own flags', () => {
    for (const command of family(program)) {
      let help = '';
      command.configureOutput({ writeOut: (text) => (help += text) }).outputHelp();
      const example = /\nExample:\n {2}(opera .*)/.exec(help)?.[1];
      expect(example).toContain(command.name());
      const flags = command.options.flatMap(({ short, long }) => [short, long]);
      for (const flag of example!.match(/(?<= )--?[\w-]+/g) ?? []) expect(flags).toContain(flag);
    }
  });

  it('exits 0, as --version does', async () => {
    const project = scratchProject();
    expect(await project.ok('state rm --help')).toContain('Usage: opera state rm');
    expect(await project.ok('-v')).toMatch(/^\d+\.\d+\.\d+\n$/);
  });
});

describe('shell completion', () => {
  it('completes commands, flags, choices and files in bash', async () => {
    const project = scratchProject({ 'my service.yaml': '' });
    project.write('.completion', await project.ok('--shell-completion bash'));
    const complete = async (...words: string[]): Promise<string[]> => {
      const script = `source .completion; COMP_WORDS=(opera "$@"); COMP_CWORD=$#; _opera; printf '%s\\n' "\${COMPREPLY[@]}"`;
      const { stdout, stderr } = await project.spawn('bash', ['-c', script, 'bash', ...words]).result;
      expect(stderr).toBe('');
      return stdout.split('\n').filter(Boolean);
    };
    expect(await complete('un')).toEqual(['undeploy', 'unpackage']);
    expect(await complete('state', 'pu')).toEqual(['push', 'pull']);
    expect(await complete('state', 'show', '--sh')).toEqual(['--show-sensitive']);
    expect(await complete('deploy', '-v', '--cl')).toEqual(['--clean-state']);
    expect(await complete('graph', '-f', '')).toEqual(['mermaid', 'dot', 'svg']);
    expect(await complete('plan', '--format', '=', 'm')).toEqual(['markdown']);
    expect(await complete('deploy', 'my')).toEqual(['my service.yaml']);
    expect(await complete('deploy', '--inputs', 'my')).toEqual(['my service.yaml']);
    expect(await complete('deploy', '--workers', '')).toEqual([]);
  });

  it.each(['zsh', 'fish', 'tcsh'])('names every command and flag for %s', async (shell) => {
    const script = await scratchProject().ok(`-s ${shell}`);
    const names = family(program).flatMap((command) => [command, ...command.options].map((each) => each.name()));
    expect(names.filter((name) => !script.includes(name))).toEqual([]);
  });
});
