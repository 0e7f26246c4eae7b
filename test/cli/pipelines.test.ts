import { describe, expect, it } from 'vitest';
import { scratchProject, type Project } from '../support/project.js';

/** A project whose outputs are its inputs. */
function echoing(inputs: Record<string, string>): Project {
  const project = scratchProject();
  const section = (line: (name: string) => string): string => `{ ${Object.keys(inputs).map(line).join(', ')} }`;
  project.service(`
    topology_template:
      inputs: ${section((name) => `${name}: { ${inputs[name]} }`)}
      node_templates: { root: { type: tosca.nodes.Root } }
      outputs: ${section((name) => `${name}: { value: { get_input: ${name} } }`)}`);
  return project;
}

const eventsIn = (stderr: string): Record<string, unknown>[] =>
  stderr
    .trimEnd()
    .split('\n')
    .map((line) => JSON.parse(line) as Record<string, unknown>);

describe('inputs', () => {
  it('layers files, stdin, the environment and --input, in that order', async () => {
    const project = echoing(Object.fromEntries([...'abcde'].map((name) => [name, 'type: string'])));
    project.write('one.yaml', '{ a: one, b: one, c: one, d: one, e: one }');
    project.write('two.json', '{ "b": "two", "c": "two" }');
    await project.ok('deploy --input e=x=y -i one.yaml -i two.json -i - service.yaml', {
      stdin: 'c: stdin\nd: stdin',
      env: { OPERA_INPUT_d: 'env', OPERA_INPUT_e: 'env', OPERA_INPUT_other: 'dropped' },
    });
    expect(await project.outputs()).toEqual({ a: 'one', b: 'two', c: 'stdin', d: 'env', e: 'x=y' });
    await project.ok('update --input a=later');
    expect(await project.outputs()).toMatchObject({ a: 'later', b: 'two' });
  });

  it('reads text by the declared type, and refuses what does not fit', async () => {
    const project = echoing({ code: 'type: string', port: 'type: integer', tags: 'type: list' });
    const given = '--input code=0755 --input tags=[a,2] service.yaml';
    expect(await project.fails(`deploy --input port=many ${given}`)).toMatch(/port.*integer|integer.*port/);
    expect(await project.fails(`deploy --input prot=1 ${given}`)).toContain("'port'");
    expect(await project.fails(`deploy ${given}`, { env: { OPERA_INPUT_port: '' } })).toMatch(/port.* is empty/);
    await project.ok(`deploy ${given}`, { env: { OPERA_INPUT_port: '80' } });
    expect(await project.outputs()).toEqual({ code: '0755', port: 80, tags: ['a', 2] });
  });
});

describe('outputs', () => {
  it('keeps the form of numbers, and quotes text that YAML would misread', async () => {
    const project = echoing({
      ratio: 'type: float, default: 1.0',
      big: 'type: integer, default: 9007199254740993',
      release: 'type: version, default: 1.10',
      word: "type: string, default: 'yes'",
      mode: "type: string, default: '0755'",
    });
    await project.ok('deploy service.yaml');
    const values = (text: string): string[] => [...text.matchAll(/value"?: (.*)/g)].map(([, value]) => value!);
    expect(values(await project.ok('outputs'))).toEqual(['1.0', '9007199254740993', "'1.10'", "'yes'", "'0755'"]);
    expect(values(await project.ok('outputs -f json'))).toEqual([
      '1.0',
      '9007199254740993',
      '"1.10"',
      '"yes"',
      '"0755"',
    ]);
    expect(await project.ok('outputs ratio --raw')).toBe('1.0\n');
  });

  it('gives one value with --raw, a secret too', async () => {
    const project = echoing({
      token: 'type: string, default: hunter2, metadata: { sensitive: true }',
      tags: 'type: list, default: [a, 1]',
      unset: 'type: string, required: false',
    });
    await project.ok('deploy service.yaml');
    expect(await project.ok('outputs token')).toBe("token:\n  description: ''\n  value: (sensitive)\n");
    expect(await project.ok('outputs token --raw')).toBe('hunter2\n');
    expect(JSON.parse(await project.ok('outputs tags --raw'))).toEqual(['a', 1]);
    expect(await project.fails('outputs tokne --raw')).toContain("'token'");
    expect(await project.fails('outputs unset --raw')).toContain('has no value');
  });
});

describe('--log-format json', () => {
  it('writes a run as events on stderr, and nothing on stdout', async () => {
    const project = scratchProject();
    project.nodes('db: { type: Recorded }');
    const { stdout, stderr } = await project.exits(0, 'deploy --log-format json service.yaml');
    expect(stdout).toBe('');
    expect(eventsIn(stderr)).toMatchObject([
      { event: 'plan', level: 'info', changes: [{ id: 'db_0', kind: 'node', action: 'create' }] },
      { event: 'round-started', operations: 1 },
      { event: 'instance-started', worker: 0, instance: 'db_0', doing: 'deploy' },
      { event: 'operation-started', operation: 'Standard.create' },
      { event: 'operation-finished', ok: true, time: expect.stringMatching(/^\d{4}-.*Z$/) },
      { event: 'instance-finished' },
    ]);
  });

  it('tells of batches and successors', async () => {
    const project = scratchProject();
    const metadata = '{ opera.batch: 1, opera.create_before_destroy: true }';
    project.nodes(`db: { type: Recorded, instance_count: 2, metadata: ${metadata} }`);
    await project.ok('deploy service.yaml');
    const { stderr } = await project.exits(0, 'update -f --replace db --log-format json');
    expect(eventsIn(stderr)[0]).toMatchObject({
      changes: [1, 2].map((number) => ({ batch: { number, count: 2 }, createBeforeDestroy: true })),
    });
  });

  it('stays JSON for a failed operation, a bad template and a usage error', async () => {
    const project = scratchProject();
    const options = { env: { GITHUB_ACTIONS: 'true', FORCE_COLOR: '1' } };
    project.nodes('db: { type: Recorded }');
    project.failAt('create:db_0');
    expect(eventsIn(await project.fails('deploy -v --log-format json service.yaml', options)).slice(-2)).toMatchObject([
      { event: 'operation-finished', level: 'error', ok: false, stderr: expect.stringContaining('told to fail') },
      { event: 'error', code: 'operation-failed', hint: expect.stringContaining('--resume') },
    ]);
    project.nodes('db: { type: Recordde }');
    expect(eventsIn(await project.fails('plan --log-format json service.yaml', options))).toMatchObject([
      { event: 'error', file: 'service.yaml', line: 5 },
    ]);
    for (const args of ['deploy --nonsense --log-format=json', 'deploy --log json missing.yaml'])
      expect(eventsIn((await project.exits(2, args, options)).stderr)).toMatchObject([{ code: 'usage' }]);
  });
});

describe('validate', () => {
  it('lists its findings as JSON', async () => {
    const project = scratchProject();
    project.nodes('db: { type: Recorded }');
    expect(await project.json('validate service.yaml')).toEqual({ format_version: 1, valid: true, diagnostics: [] });
    project.nodes('db: { type: Recordde }');
    const { stdout, stderr } = await project.exits(1, 'validate --format json service.yaml');
    expect(stderr).toBe('');
    expect(JSON.parse(stdout)).toMatchObject({
      valid: false,
      diagnostics: [{ severity: 'error', file: 'service.yaml', line: 5, column: 17, hint: expect.any(String) }],
    });
  });

  it.each(['text', 'json'])('annotates under GitHub Actions, from the workspace, with --format %s', async (format) => {
    const project = scratchProject();
    project.nodes('db: { type: Recordde }');
    const env = { GITHUB_ACTIONS: 'true', GITHUB_WORKSPACE: project.path('..') };
    const { stdout, stderr } = await project.exits(1, `validate --format ${format} service.yaml`, { env });
    expect(stderr).toMatch(
      /^::error file=project\/service.yaml,line=5,col=17,title=[\w-]+::.*Recordde.*%0A.*Recorded/m,
    );
    expect(stdout).not.toContain('::error');
  });

  it('colours when forced to, unless NO_COLOR is set', async () => {
    const project = scratchProject();
    project.nodes('db: { type: Recordde }');
    const errors = (env: NodeJS.ProcessEnv): Promise<string> => project.fails('validate service.yaml', { env });
    expect(await errors({ FORCE_COLOR: '1' })).toContain('\x1b[31m');
    expect(await errors({ FORCE_COLOR: '1', NO_COLOR: '1' })).not.toContain('\x1b');
    expect(await errors({})).not.toContain('\x1b');
  });
});

describe('OPERA_WORKERS', () => {
  it('sets the number of workers, unless --workers does', async () => {
    const project = scratchProject();
    project.nodes('a: { type: Recorded }', 'b: { type: Recorded }');
    expect(await project.fails('deploy service.yaml', { env: { OPERA_WORKERS: '0' } })).toContain('not a positive');
    const env = { OPERA_WORKERS: '2' };
    expect(await project.ok('deploy service.yaml', { env })).toContain('[Worker_1]   Deploying b_0');
    expect(await project.ok('undeploy -w 1', { env })).not.toContain('Worker_1');
  });
});

it('prints the integer keys of a map as integers in YAML', async () => {
  const project = scratchProject();
  project.service(`
topology_template:
  node_templates: { a: { type: tosca.nodes.Root } }
  outputs: { ports: { value: { 80: web } }, names: { value: { '80': web } } }`);
  await project.ok('deploy service.yaml');
  expect((await project.ok('outputs -f yaml')).match(/\S+: web/g)).toEqual(['80: web', "'80': web"]);
});
