import { describe, expect, it } from 'vitest';
import schema from '../../schemas/tosca-1.3.json' with { type: 'json' };
import schema2 from '../../schemas/tosca-2.0.json' with { type: 'json' };
import { scratchProject } from '../support/project.js';

describe('init', () => {
  it.each([
    [[], schema],
    [['--tosca', '2.0'], schema2],
  ])('%j writes a project whose suggested commands work, and leave only the state behind', async (flags, grammar) => {
    const project = scratchProject();
    const cwd = "the team's shop";
    const suggested = (await project.ok(['init', ...flags, cwd])).match(/(?<=^ {2}opera ).*/gm)!;
    const written = project.snapshot();
    const schemaFile = /^# yaml-language-server: \$schema=(.*)/.exec(project.read(`${cwd}/service.yaml`))![1];
    expect(JSON.parse(project.read(`${cwd}/${schemaFile}`))).toEqual(grammar);
    expect(project.read(`${cwd}/.gitignore`)).toContain('.opera/\n');

    await project.ok('validate', { cwd });
    for (const command of suggested.slice(0, -1)) expect((await project.exits(0, command, { cwd })).stderr).toBe('');
    expect(project.read((await project.outputs({ cwd })).file as string)).toBe('Hello, TOSCA!\n');
    await project.ok(suggested.at(-1)!, { cwd });
    project.delete(`${cwd}/.opera`);
    expect(project.snapshot()).toEqual(written);
  });

  it.each(['playbooks/remove.yaml', 'playbooks'])('writes nothing if the file %s is in the way', async (path) => {
    const project = scratchProject({ [path]: 'mine' });
    expect(await project.fails('init')).toContain(`${path} already exists`);
    expect(project.snapshot()).toEqual({ [path]: 'mine' });
  });

  it('leaves a .gitignore alone, and says what to add', async () => {
    const project = scratchProject({ '.gitignore': 'mine' });
    expect((await project.exits(0, 'init')).stderr).toContain('Add .opera/');
    expect(project.read('.gitignore')).toBe('mine');
  });
});

describe('doctor', () => {
  const env = { OPERA_ANSIBLE: 'plain' };

  it('names what is in use, and creates nothing', async () => {
    const project = scratchProject();
    const report = await project.ok('doctor', { env });
    expect(report).toMatch(/Ansible +2\.\d+.*\nPython +3\.\d+[^]*Runner +plain: .*OPERA_ANSIBLE/);
    expect(report).toContain(`${project.path('.opera')}\nState    empty\nLock     free\n`);
    expect(project.exists('.opera')).toBe(false);
  });

  it('names the holder of the lock, and then the run that it left unfinished', async () => {
    const project = scratchProject();
    project.nodes('db: { type: Recorded }');
    const held = project.holdAt('create:db_0');
    project.failAt('create:db_0');
    const deploying = project.start('deploy service.yaml');
    await held.reached();
    expect(await project.ok('doctor', { env })).toMatch(RegExp(`deploying\\nLock +held by .*${deploying.child.pid}`));
    held.release();
    await deploying.result;
    expect(await project.fails('doctor', { env })).toContain('did not finish');
  });

  it('reports every problem at once', async () => {
    const project = scratchProject();
    const broken = { PATH: project.temp, OPERA_WORKERS: 'none' };
    const { stdout, stderr } = await project.exits(1, 'doctor -p missing', { env: broken });
    expect(stdout).toMatch(/Ansible +not found/);
    expect(stderr).toMatch(/ansible-playbook[^]*none is not a positive[^]*missing does not exist/);
  });
});
