import { readdirSync, statSync } from 'node:fs';
import { describe, expect, it } from 'vitest';
import { playbook } from '../runners/harness.js';
import { scratchProject, type Project } from '../support/project.js';

/** `app` runs `file` as its `create` and as `Ops.try`, which the workflow `nightly` calls. */
function projectWith(file: string, text: string): Project {
  const project = scratchProject({ [file]: text });
  project.service(`
    interface_types:
      Trying: { derived_from: tosca.interfaces.Root, operations: { try: {} } }
    topology_template:
      inputs:
        word: { type: string, default: "it's plain" }
        token: { type: string, required: false, metadata: { sensitive: true } }
      node_templates:
        app:
          type: tosca.nodes.Root
          interfaces:
            Standard:
              inputs: &inputs { word: { get_input: word }, token: { get_input: token } }
              operations: { create: ${file} }
            Ops:
              type: Trying
              inputs: *inputs
              operations:
                try: { implementation: { primary: ${file}, dependencies: [] } }
      workflows:
        nightly: { steps: { only: { target: app, activities: [call_operation: Ops.try] } } }`);
  return project;
}

describe('opera run', () => {
  it('shows what the stored files print, and with --current those on disk, which stay a pending change', async () => {
    const project = projectWith('say.sh', 'echo "stored: $word, $token"');
    expect(await project.ok('deploy service.yaml --input token=marmalade')).not.toContain('stored:');
    project.write('say.sh', 'echo "$(cat label): $word"');
    project.write('label', 'edited');
    project.edit('service.yaml', 'dependencies: []', 'dependencies: [label]');
    project.edit('service.yaml', "it's plain", 'not deployed');
    const plan = await project.ok('plan');

    expect(await project.ok('run app Ops.try')).toContain("stored: it's plain, (sensitive)");
    expect(await project.ok('run app Ops.try --current')).toContain("edited: it's plain");
    expect(await project.ok('run nightly --current')).toContain("edited: it's plain");
    const { stderr } = await project.exits(0, 'run app Ops.try --current --input word=given --log-format json');
    expect(stderr).toContain('"stdout":"edited: given\\n"');
    expect(await project.ok('plan')).toBe(plan);
    expect(await project.ok('run app Ops.try')).toContain('stored:');
  });

  it('refuses --current where the files on disk have no such operation, or are gone', async () => {
    const project = projectWith('say.sh', 'test "$word" != fail');
    await project.ok('deploy service.yaml');
    expect(await project.fails('run app Ops.try --input word=fail')).toContain('add --current');
    project.edit('service.yaml', 'try', 'attempt');
    expect(await project.fails('run app Ops.try --current')).toContain('on disk has no Ops.try on app_0');
    project.delete('service.yaml');
    expect(await project.fails('run app Ops.try --current')).toContain('service.yaml is not here');
  });
});

describe('--keep-workdir', () => {
  const SCRIPT = 'echo "$word $token" >>"$PROJECT_DIR/seen"; test -e made || { touch made; exit 1; }';
  const PLAYBOOK = playbook([{ shell: SCRIPT, environment: { word: '{{ word }}', token: '{{ token }}' } }]);

  it.each([
    ['fail.sh', SCRIPT],
    ['fail.yaml', PLAYBOOK],
  ])('keeps the folder as %s left it, with a command that runs it again', async (file, text) => {
    const project = projectWith(file, text);
    const said = await project.fails('deploy service.yaml --keep-workdir --input token=marmalade');
    const [, folder, command] = /is kept at (.*)\n.*by hand:\n +(.*)/.exec(said)!;
    expect(said).toContain(`${folder} holds secrets`);
    expect(said).not.toContain('marmalade');
    expect(readdirSync(project.temp).map((name) => project.path(project.temp, name))).toEqual([folder]);
    expect(statSync(folder!).mode & 0o777).toBe(0o700);

    expect(await project.spawn('sh', ['-c', command!]).result).toMatchObject({ status: 0 });
    expect(project.read('seen')).toBe("it's plain marmalade\n".repeat(2));
  });

  it('warns of secrets only where there are some, and keeps nothing of what succeeds', async () => {
    const project = projectWith('fail.sh', 'mkfifo pipe; test "$word" != fail');
    await project.ok('deploy service.yaml --keep-workdir');
    await project.fails('run app Ops.try --input word=fail');
    expect(readdirSync(project.temp)).toEqual([]);
    const said = await project.fails('run app Ops.try --input word=fail --keep-workdir');
    expect(said).toContain('is kept at');
    expect(said).not.toContain('secrets');
  });
});
