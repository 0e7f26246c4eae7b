import { cpSync } from 'node:fs';
import { basename } from 'node:path';
import { fileURLToPath } from 'node:url';
import { describe, expect, it, onTestFinished } from 'vitest';
import { scratchProject, until, type Project } from '../support/project.js';

const inRepository = (path: string): string => fileURLToPath(new URL(`../../${path}`, import.meta.url));
const executed = (stdout: string): string[] => stdout.match(/(?<=Executing ).*/g) ?? [];

/** Deploys a copy of an example, with the project's folder `world` to work in. It must give no warning. */
async function deployed(example: string, template = 'service.yaml'): Promise<Project> {
  const project = scratchProject();
  const filter = (path: string): boolean => basename(path) !== '.opera';
  cpSync(inRepository(`examples/${example}`), project.root, { recursive: true, filter });
  onTestFinished(async () => void (await project.run('undeploy --resume --force')));
  const { stderr } = await project.exits(0, ['deploy', '--input', `folder=${project.path('world')}`, template]);
  expect(stderr).toBe('');
  return project;
}

async function expectCleanUndeploy(project: Project): Promise<void> {
  expect(await project.planned()).toEqual([]);
  await project.ok('undeploy');
  expect(project.snapshot('world')).toEqual({});
}

describe('examples', () => {
  it('hello writes a greeting', async () => {
    const project = await deployed('hello');
    expect(await project.outputs()).toEqual({ file: project.path('world/hello.txt') });
    expect(project.snapshot('world')).toEqual({ 'hello.txt': 'Hello, world!\n' });
    await expectCleanUndeploy(project);
  });

  it('keep-attributes leaves the volume as it was', async () => {
    const project = await deployed('keep-attributes', 'step-1.yaml');
    const [{ location }, file] = [await project.outputs(), project.read('.opera/instances/volume_0')];
    expect(executed(await project.ok('update step-2.yaml'))).toEqual(['create on note_0']);
    expect(project.read('.opera/instances/volume_0')).toBe(file);
    expect(project.read(`${location}/note.txt`)).toBe('The volume was still here.\n');
    await expectCleanUndeploy(project);
  });

  it('multi-tier, as the demo runs it, serves a page through an update', async () => {
    const project = scratchProject();
    const { status, stdout, stderr } = await project.spawn(process.execPath, [inRepository('scripts/demo.js')]).result;
    expect({ status, stderr }).toEqual({ status: 0, stderr: '' });
    expect(stdout.match(/<h1>.*\n.*/g)).toEqual([
      '<h1>The corner shop</h1>\n<p>Today: apples, bread, cheese</p>',
      '<h1>Sale</h1>\n<p>Today: apples, bread, cheese</p>',
    ]);
    expect(executed(stdout.split('$ opera ').find((part) => part.startsWith('update'))!)).toEqual([
      'configure on storefront_0',
    ]);
    const [url, urlAfter] = stdout.match(/(?<=curl )\S+/g)!;
    expect(urlAfter).toBe(url);
    await until(() =>
      fetch(url).then(
        () => false,
        () => true,
      ),
    );
    expect(project.snapshot(project.temp)).toEqual({});
  });

  it('multi-tier in TOSCA 2.0 serves a page through an update, and equals its 1.3 spelling', async () => {
    const project = await deployed('multi-tier', 'service-2.0.yaml');
    const page = async () => (await fetch((await project.outputs()).url as string)).text();
    expect(await page()).toBe('<h1>The corner shop</h1>\n<p>Today: apples, bread, cheese</p>\n');
    expect(executed(await project.ok('update --input title=Sale'))).toEqual(['configure on storefront_0']);
    expect(await page()).toContain('<h1>Sale</h1>');
    expect(await project.fails(`update --input title=${'x'.repeat(61)}`)).toContain('$less_or_equal');
    const files = project.snapshot('.opera/instances');
    for (const template of ['service.yaml', 'service-2.0.yaml']) {
      const inputs = ['--input', `folder=${project.path('world')}`, '--input', 'title=Sale'];
      expect(executed(await project.ok(['update', ...inputs, template]))).toEqual([]);
      expect(project.snapshot('.opera/instances')).toEqual(files);
    }
    await expectCleanUndeploy(project);
  });

  it('computed plans nothing for a filled-in field or a reordered set', async () => {
    const project = await deployed('computed');
    expect(await project.outputs()).toEqual({ address: '10.0.0.17' });
    expect(await project.planned('--input tags=[test,web]')).toEqual([]);
    expect(await project.planned('--input network={"subnet":"10.0.0","address":"10.0.0.17"}')).toEqual([]);
    expect(await project.planned('--input network={"subnet":"10.0.1"}')).toEqual(['replace:machine_0']);
    await expectCleanUndeploy(project);
  });

  it('immutable resizes in place, and rebinds around a new zone', async () => {
    const project = await deployed('immutable');
    expect(executed(await project.ok('update --input size=2'))).toEqual(['configure on backend_0']);
    expect(await project.planned('--input zone=west')).toEqual(['rebind:balancer_0--backend_0', 'replace:backend_0']);
    expect(executed(await project.ok('update --input zone=west'))).toEqual([
      'remove_target on balancer_0--backend_0',
      'delete on backend_0',
      'configure on backend_0',
      'add_target on balancer_0--backend_0',
    ]);
    expect(project.snapshot('world')).toEqual({ 'backend-west': 'size 2\n', route: 'backend-west\n' });
    await expectCleanUndeploy(project);
  });

  it('drift is found once, and undone', async () => {
    const project = await deployed('drift');
    project.write('world/log-level', 'debug\n');
    expect(await project.json('refresh')).toMatchObject({
      changes: [{ id: 'logging_0', fields: [{ path: 'attributes.level', before: 'warning', after: 'debug' }] }],
    });
    await project.exits(0, 'refresh --detailed-exitcode');
    expect(await project.planned()).toEqual(['update:logging_0']);
    await project.ok('update');
    expect(project.read('world/log-level')).toBe('warning\n');
    await expectCleanUndeploy(project);
  });
});
