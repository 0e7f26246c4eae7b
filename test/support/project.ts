import { spawn, type ChildProcess } from 'node:child_process';
import * as fs from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join, relative, resolve } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { fileURLToPath } from 'node:url';
import { onTestFinished } from 'vitest';
import { RECORDING_FILES } from './recording.js';

export const OPERA = fileURLToPath(new URL('../../bin/opera.js', import.meta.url));

const AMBIENT = /^(OPERA_|GITHUB_ACTIONS$|NO_COLOR$|FORCE_COLOR$|CLICOLOR|CI$)/;

export interface RunOptions {
  /** Added to the environment; `undefined` removes a variable. */
  readonly env?: NodeJS.ProcessEnv;
  readonly stdin?: string;
  /** Relative to the project. */
  readonly cwd?: string;
}

export interface Result {
  /** `null` when a signal ended the process. */
  readonly status: number | null;
  readonly stdout: string;
  readonly stderr: string;
}

export interface Running {
  readonly child: ChildProcess;
  readonly result: Promise<Result>;
  /** What it has printed so far, on both streams. */
  printed(): string;
}

/** Arguments: a list, or a string that is split at spaces. */
export type Arguments = string | readonly string[];

/** Makes a project that is removed, with any command still running in it, when the current test ends. */
export function scratchProject(files: Record<string, string> = {}): Project {
  const project = new Project();
  onTestFinished(() => project.remove());
  for (const [path, text] of Object.entries(files)) project.write(path, text);
  return project;
}

/** Waits until `condition` holds. The test's timeout bounds the wait. */
export async function until(condition: () => boolean | Promise<boolean>): Promise<void> {
  while (!(await condition())) await sleep(20);
}

/** A temporary folder in which the built `opera` runs. */
export class Project {
  private readonly parent = fs.realpathSync(fs.mkdtempSync(join(tmpdir(), 'opera-test-')));
  readonly root = join(this.parent, 'project');
  /** The commands' TMPDIR, so that a test can see what they leave behind. */
  readonly temp = join(this.parent, 'tmp');
  /** Added to the environment of every command. */
  readonly env: NodeJS.ProcessEnv = { PROJECT_DIR: this.root, TMPDIR: this.temp };
  private readonly started: Running[] = [];

  constructor() {
    fs.mkdirSync(this.root);
    fs.mkdirSync(this.temp);
  }

  async remove(): Promise<void> {
    for (const { child } of this.started) child.kill('SIGKILL');
    await Promise.all(this.started.map(({ result }) => result));
    fs.rmSync(this.parent, { recursive: true, force: true, maxRetries: 5 });
  }

  path(...parts: string[]): string {
    return resolve(this.root, ...parts);
  }

  write(path: string, content: string | Uint8Array): void {
    fs.mkdirSync(dirname(this.path(path)), { recursive: true });
    fs.writeFileSync(this.path(path), content);
  }

  read(path: string): string {
    return fs.readFileSync(this.path(path), 'utf8');
  }

  /** Replaces text that must be there. */
  edit(path: string, from: string, to: string): void {
    const text = this.read(path);
    if (!text.includes(from)) throw new Error(`${path} does not contain ${from}`);
    this.write(path, text.split(from).join(to));
  }

  exists(path: string): boolean {
    return fs.existsSync(this.path(path));
  }

  delete(...paths: string[]): void {
    for (const path of paths) fs.rmSync(this.path(path), { recursive: true });
  }

  /** Every file under a folder, by relative path, with its bytes read as Latin-1. */
  snapshot(folder = '.'): Record<string, string> {
    const top = this.path(folder);
    const paths = fs.readdirSync(top, { recursive: true, encoding: 'utf8' }).map((path) => join(top, path));
    const files = paths.filter((path) => fs.lstatSync(path).isFile()).sort();
    return Object.fromEntries(files.map((path) => [relative(top, path), fs.readFileSync(path, 'latin1')]));
  }

  /** Writes service.yaml: `body` below a header that imports the types of recording.ts. */
  service(body: string): void {
    for (const [path, text] of Object.entries(RECORDING_FILES)) if (!this.exists(path)) this.write(path, text);
    fs.mkdirSync(this.path('markers'), { recursive: true });
    const indent = /^ *(?=\S)/m.exec(body)?.[0] ?? '';
    const text = body.replace(new RegExp(`^${indent}`, 'gm'), '').trim();
    this.write('service.yaml', `tosca_definitions_version: tosca_simple_yaml_1_3\nimports: [types.yaml]\n${text}\n`);
  }

  /** Writes a service.yaml that has only node templates, given one to a line. */
  nodes(...templates: string[]): void {
    this.service(`topology_template:\n  node_templates:\n${templates.map((each) => `    ${each}\n`).join('')}`);
  }

  /** The whole environment of a command. */
  environment(extra: NodeJS.ProcessEnv = {}): NodeJS.ProcessEnv {
    const inherited = Object.entries(process.env).filter(([name]) => !AMBIENT.test(name));
    return { ...Object.fromEntries(inherited), ...this.env, ...extra };
  }

  /** Starts `opera` in the background. */
  start(args: Arguments, options: RunOptions = {}): Running {
    const list = typeof args === 'string' ? args.split(' ').filter(Boolean) : args;
    return this.spawn(process.execPath, [OPERA, ...list], options);
  }

  /** Starts any program as `start` would. */
  spawn(program: string, args: readonly string[], { env, stdin, cwd = '.' }: RunOptions = {}): Running {
    const child = spawn(program, args, { cwd: this.path(cwd), env: this.environment(env) });
    const text = { stdout: '', stderr: '' };
    child.stdout.setEncoding('utf8').on('data', (chunk: string) => (text.stdout += chunk));
    child.stderr.setEncoding('utf8').on('data', (chunk: string) => (text.stderr += chunk));
    // A command may exit without reading its input.
    child.stdin.on('error', () => undefined).end(stdin);
    const result = new Promise<Result>((done, fail) => {
      child.on('error', fail).on('close', (status) => done({ status, ...text }));
    });
    const running = { child, result, printed: () => text.stdout + text.stderr };
    this.started.push(running);
    return running;
  }

  run(args: Arguments, options?: RunOptions): Promise<Result> {
    return this.start(args, options).result;
  }

  /** Runs a command that must exit 0, and returns its stdout. */
  async ok(args: Arguments, options?: RunOptions): Promise<string> {
    return (await this.exits(0, args, options)).stdout;
  }

  /** Runs a command that must exit 1, and returns its stderr. */
  async fails(args: Arguments, options?: RunOptions): Promise<string> {
    return (await this.exits(1, args, options)).stderr;
  }

  /** Runs a command that must exit with `status` and show no stack trace. */
  async exits(status: number, args: Arguments, options?: RunOptions): Promise<Result> {
    const result = await this.run(args, options);
    if (result.status === status && !/^\s+at .*:\d+:\d+\)?$|^Traceback/m.test(result.stderr)) return result;
    throw new Error(`opera ${args}: wanted exit ${status}, got ${result.status}\n${result.stdout}${result.stderr}`);
  }

  /** Runs a command with `--format json`, and parses what it prints. */
  async json<T = Record<string, unknown>>(args: string, options?: RunOptions): Promise<T> {
    return JSON.parse(await this.ok(`${args} --format json`, options)) as T;
  }

  /** The plan's changes as `action:id`, sorted. */
  async planned(args = '', options?: RunOptions): Promise<string[]> {
    const { changes } = await this.json<{ changes: { action: string; id: string }[] }>(`plan ${args}`, options);
    return changes.map(({ action, id }) => `${action}:${id}`).sort();
  }

  /** The topology's output values, by name. */
  async outputs(options?: RunOptions): Promise<Record<string, unknown>> {
    const outputs = await this.json<Record<string, { value: unknown }>>('outputs', options);
    return Object.fromEntries(Object.entries(outputs).map(([name, { value }]) => [name, value]));
  }

  /** An instance's attributes, from its file in the state. */
  attributes(id: string): Record<string, unknown> {
    const entries = JSON.parse(this.read(`.opera/instances/${id}`)) as Record<string, { data: unknown }>;
    return Object.fromEntries(Object.entries(entries).map(([name, { data }]) => [name, data]));
  }

  /** The steps, such as `create:db_0`, that the recording types have finished since the last call. */
  journal(): string[] {
    if (!this.exists('journal')) return [];
    const steps = this.read('journal').split('\n').filter(Boolean);
    this.delete('journal');
    return steps;
  }

  /** Makes a recorded step fail, until the returned function is called. */
  failAt(step: string): () => void {
    this.write(`markers/${step}.fail`, '');
    return () => this.delete(`markers/${step}.fail`);
  }

  /** Makes a recorded step wait until it is released. `reached` gives the id of the process that waits. */
  holdAt(step: string): { reached(): Promise<number>; release(): void } {
    const marker = `markers/${step}`;
    fs.rmSync(this.path(`${marker}.held`), { force: true });
    this.write(`${marker}.hold`, '');
    return {
      reached: async () => {
        const haveEnded = (): boolean =>
          this.started.every(({ child }) => (child.exitCode ?? child.signalCode) !== null);
        await until(() => this.exists(`${marker}.held`) || (this.started.length > 0 && haveEnded()));
        if (!this.exists(`${marker}.held`)) throw new Error(`${step} never ran:\n${this.started.at(-1)!.printed()}`);
        return Number(this.read(`${marker}.held`));
      },
      release: () => this.delete(`${marker}.hold`),
    };
  }
}
