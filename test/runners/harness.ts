import { spawnSync } from 'node:child_process';
import { existsSync, mkdirSync, mkdtempSync, readdirSync, readFileSync, realpathSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect, onTestFinished, vi } from 'vitest';
import type { Diagnostic } from '../../src/diagnostics/diagnostic.js';
import type { Host, RunRequest, RunResult } from '../../src/executor/runner.js';
import type { Language } from '../../src/model/topology.js';
import { createRunner } from '../../src/runners/runner.js';
import { formatJson, parseJson } from '../../src/values/json.js';
import { map, type Entries, type MapValue } from '../../src/values/value.js';

export const MODES = ['plain', 'warm'] as const;
export const LOCALHOST: Host = { address: 'localhost', variables: [], knownHosts: '' };

export interface Extras extends Partial<Omit<RunRequest, 'files'>> {
  readonly files?: Readonly<Record<string, string>>;
}

/** A runner whose temporary files all go to a scratch folder. Its operations find that folder in `$SCRATCH`. */
export class Bench {
  readonly scratch = realpathSync(mkdtempSync(join(tmpdir(), 'r')));
  readonly warnings: Diagnostic[] = [];
  readonly env: NodeJS.ProcessEnv;
  readonly runner;

  constructor(mode: (typeof MODES)[number], env: NodeJS.ProcessEnv | ((scratch: string) => NodeJS.ProcessEnv) = {}) {
    mkdirSync(this.path('t'));
    this.env = {
      ...process.env,
      OPERA_ANSIBLE: mode,
      SCRATCH: this.scratch,
      TMPDIR: this.path('t'),
      ANSIBLE_REMOTE_TMP: this.path('t'),
      ANSIBLE_ASYNC_DIR: this.path('async'),
      ...(typeof env === 'function' ? env(this.scratch) : env),
    };
    this.runner = createRunner({ env: this.env, onWarning: (warning) => this.warnings.push(warning) });
  }

  path(name: string): string {
    return join(this.scratch, name);
  }

  read(name: string): string {
    return readFileSync(this.path(name), 'utf8');
  }

  leftovers(): string[] {
    return readdirSync(this.path('t'));
  }

  run(language: Language, text: string, extras: Extras = {}): Promise<RunResult> {
    const files = Object.entries({ main: text, ...extras.files });
    return this.runner.run({
      instance: 'node_0',
      operation: 'Standard.create',
      work: { kind: 'run', language, primary: 'main' },
      inputs: [],
      host: LOCALHOST,
      signal: new AbortController().signal,
      onTask: () => undefined,
      ...extras,
      files: files.map(([path, text]) => ({ path, content: Buffer.from(text), executable: text.startsWith('#!') })),
    });
  }

  play(tasks: readonly object[], extras?: Extras): Promise<RunResult> {
    return this.run('ansible', playbook(tasks), extras);
  }

  /** Waits for an operation to write a line of process ids to a file. */
  async pids(name: string): Promise<number[]> {
    await until(() => existsSync(this.path(name)) && this.read(name).endsWith('\n'));
    return this.read(name).trim().split(/\s+/).map(Number);
  }

  async dispose(): Promise<void> {
    await this.runner.close();
    rmSync(this.scratch, { recursive: true, force: true });
  }
}

/** A bench that lasts for the current test. */
export function newBench(...args: ConstructorParameters<typeof Bench>): Bench {
  const bench = new Bench(...args);
  onTestFinished(() => bench.dispose());
  return bench;
}

export const playbook = (tasks: readonly object[], hosts = 'all'): string =>
  JSON.stringify([{ hosts, gather_facts: false, tasks }], undefined, 1);

export const setStats = (data: object): object => ({ set_stats: { data } });

export const entriesOf = (data: object): Entries => (parseJson(JSON.stringify(data)) as MapValue).entries;

/** The outputs of an operation that must have succeeded. */
export function outputsOf(result: RunResult): Record<string, unknown> {
  expect(result.failure, result.stderr).toBeUndefined();
  return JSON.parse(formatJson(map(result.outputs))) as Record<string, unknown>;
}

export function isAlive(pid: number): boolean {
  return /^\s*[^Z\s]/.test(spawnSync('ps', ['-o', 'stat=', '-p', String(pid)], { encoding: 'utf8' }).stdout);
}

export async function until(condition: () => boolean): Promise<void> {
  await vi.waitUntil(condition, { timeout: 60_000, interval: 50 });
}

/** Shell that never ends: it lists itself, its parent, a deaf child and a daemon in the file `pids`. */
export const hang = (folder: string): string => `(trap '' INT TERM; exec sleep 600) & child=$!
  daemon=$(nohup sleep 600 >/dev/null 2>&1 & echo $!)
  echo $$ $PPID $child $daemon >"${folder}/pids"
  sleep 600`;
