import { cpSync, existsSync, mkdirSync, mkdtempSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath, pathToFileURL } from 'node:url';
import { execa } from 'execa';
import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import { scratchProject, type Project } from './support/project.js';

const CHECKOUT = fileURLToPath(new URL('..', import.meta.url));
const INSTALL = ['install', '--prefer-offline', '--no-audit', '--no-fund'];
const SLOW = 600_000;

const API_USER = `
import { OperaError, deploy, outputs, plan, undeploy, update, validate } from 'opera-ts';
import type { OperaEvent, PlanReport } from 'opera-ts';

const template = 'hello/service.yaml';
const operations: string[] = [];
const onEvent = (event: OperaEvent): void => {
  if (event.type === 'operation-finished') operations.push(event.operation);
};
const codeOf = (thrown: unknown) => (thrown instanceof OperaError ? thrown.diagnostics[0]?.code : thrown);

await validate({ template });
const aborted = await deploy({ template, onEvent, signal: AbortSignal.abort() }).catch(codeOf);
await deploy({ template, onEvent });
const report: PlanReport = await plan({ inputs: { name: 'API' } });
await update({ inputs: { name: 'API' }, onEvent });
const names = (await outputs()).map(({ name }) => name);
await undeploy({ onEvent });
console.log(JSON.stringify({ aborted, actions: report.changes.map(({ action }) => action), names, operations }));

// @ts-expect-error The options are typed.
export const misuse = () => deploy({ workers: 'four' });
`;

// Packing rebuilds dist/, which other tests are using, so it is done in a copy.
let copy: string;

beforeAll(async () => {
  copy = mkdtempSync(join(tmpdir(), 'opera-package-'));
  const { stdout } = await execa('git', ['ls-files', '-z', '--cached', '--others', '--exclude-standard'], {
    cwd: CHECKOUT,
  });
  for (const path of stdout.split('\0'))
    if (path && existsSync(join(CHECKOUT, path))) cpSync(join(CHECKOUT, path), join(copy, path));
  const settings = ['user.name=test', 'user.email=test@example.com', 'commit.gpgsign=false', 'core.hooksPath=none'];
  for (const command of ['init', 'add .', 'commit --message copy'])
    await execa('git', [...settings.flatMap((setting) => ['-c', setting]), ...command.split(' ')], { cwd: copy });
});

afterAll(() => rmSync(copy, { recursive: true, force: true }));

async function run(project: Project, program: string, ...args: string[]): Promise<string> {
  const { status, stdout, stderr } = await project.spawn(program, args).result;
  expect(status, stdout + stderr).toBe(0);
  return stdout;
}

it('builds compiled code that V8 accepts', async () => {
  const probe = "require('./bin/load.js').loadCli().script.cachedDataRejected";
  const { stdout } = await execa(process.execPath, ['--print', `String(${probe})`], { cwd: CHECKOUT });
  expect(stdout).toBe('false');
});

async function installed(source: string): Promise<Project> {
  const project = scratchProject({ 'package.json': '{ "private": true, "type": "module" }' });
  await run(project, 'npm', ...INSTALL, source);
  const opera = project.path('node_modules/.bin/opera');

  expect(await run(project, opera, 'doctor')).toMatch(/^Runner +warm/m);
  await run(project, opera, 'init', 'hello');
  await run(project, opera, 'deploy', 'hello/service.yaml');
  expect(project.read('hello/opera-greeting.txt')).toBe('Hello, world!\n');
  // These two load the libraries that are not bundled.
  expect(await run(project, opera, 'graph', '--format', 'svg')).toContain('<svg');
  await run(project, opera, 'undeploy', '--log-format', 'json');
  for (const schema of ['plan.json', 'tosca-1.3.json'])
    expect(JSON.parse(project.read(`node_modules/opera-ts/schemas/${schema}`))).toHaveProperty('definitions');
  return project;
}

describe('the package', { timeout: SLOW }, () => {
  it('installs from npm pack, with a typed API', async () => {
    symlinkSync(join(CHECKOUT, 'node_modules'), join(copy, 'node_modules'));
    mkdirSync(join(copy, 'python/opera_warm/__pycache__'));
    writeFileSync(join(copy, 'python/opera_warm/__pycache__/server.pyc'), '');
    const { stdout } = await execa('npm', ['pack', '--json'], { cwd: copy });
    const [{ filename, files }] = JSON.parse(stdout) as [{ filename: string; files: { path: string }[] }];
    const paths = files.map(({ path }) => path);
    expect(paths).toEqual(expect.arrayContaining(['LICENSE', 'dist/THIRD-PARTY-LICENSES.txt']));
    expect(paths.filter((path) => /__pycache__|^(src|test)\//.test(path))).toEqual([]);

    const project = await installed(join(copy, filename));
    project.write('use.ts', API_USER);
    const tsc = join(CHECKOUT, 'node_modules/typescript/bin/tsc');
    const types = ['--types', 'node', '--typeRoots', join(CHECKOUT, 'node_modules/@types')];
    await run(project, process.execPath, tsc, '--strict', '--module', 'nodenext', ...types, 'use.ts');
    expect(JSON.parse(await run(project, process.execPath, 'use.js'))).toEqual({
      aborted: 'interrupted',
      actions: ['update'],
      names: ['file'],
      operations: ['Standard.configure', 'Standard.configure', 'Standard.delete'],
    });
  });

  it('installs from a git URL', async () => {
    const project = await installed(`git+${pathToFileURL(copy).href}`);
    expect(project.exists('node_modules/opera-ts/dist/types/index.d.ts')).toBe(true);
  });
});
