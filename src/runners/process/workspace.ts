import { mkdirSync, mkdtempSync, realpathSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join, resolve, sep } from 'node:path';
import { messageOf, refusal } from '../../diagnostics/diagnostic.js';
import type { WorkFile } from '../../executor/runner.js';
import type { Environment } from './environment.js';
import { CLOSE_CONNECTION, FOLDER_VARIABLE, GUARD, RUNNING_FILE, STOP_PROCESSES, type StopStyle } from './reaper.js';
import { spawn, type Child } from './spawn.js';

/** A socket's whole path must fit in 104 bytes, of which ssh takes 58, and ssh gives meaning to `%` and spaces. */
const FIT_FOR_SOCKETS = /^[\w/.-]{1,34}$/;

export const modeOf = (file: WorkFile): number => (file.executable ? 0o777 : 0o666) & (file.private ? 0o700 : 0o777);

/** The private folder of one process tree: an operation, or the warm helper. */
export class ProcessFolder {
  /** Lets the folder's processes be found wherever they move. */
  readonly marker: Environment;

  constructor(
    readonly root: string,
    private readonly env: Environment,
    /** The working folder. Our own files stay outside it. */
    readonly work = join(root, 'work'),
  ) {
    this.marker = { [FOLDER_VARIABLE]: `${root}/` };
    for (const folder of [root, work]) mkdirSync(folder, { recursive: true });
  }

  path(name: string): string {
    return join(this.root, name);
  }

  write(name: string, text: string, mode = 0o600): string {
    writeFileSync(this.path(name), text, { mode });
    return this.path(name);
  }

  workPath(name: string): string {
    const path = resolve(this.work, name);
    if (!path.startsWith(this.work + sep)) throw new Error(`'${name}' is outside the working folder`);
    return path;
  }

  addFiles(files: readonly WorkFile[]): void {
    const written = new Set<string>();
    for (const file of files) {
      const path = this.workPath(file.path);
      // What came earlier gives way, also when it is a file where a folder is wanted, or the reverse.
      for (let parent = dirname(path); parent !== this.work; parent = dirname(parent)) {
        if (written.delete(parent)) rmSync(parent);
      }
      mkdirSync(dirname(path), { recursive: true });
      rmSync(path, { force: true, recursive: true });
      writeFileSync(path, file.content, { mode: modeOf(file) });
      written.add(path);
    }
  }

  /** From now on the folder's processes end when we do. Call it before they start, and again with the first one's id. */
  claim(style: StopStyle, pid?: number): void {
    renameSync(this.write('claim', `${style} ${pid ?? ''}\n`), this.path(RUNNING_FILE));
  }

  /** Whatever still runs was left running on purpose. */
  disown(): void {
    rmSync(this.path(RUNNING_FILE), { force: true });
  }

  async stop(): Promise<void> {
    await (
      await startShell(STOP_PROCESSES, [this.root], this.env)
    ).exited;
  }

  /** Synchronous, as handing each of a few small files to a thread takes longer than removing it. */
  remove(): void {
    try {
      rmSync(this.root, { recursive: true, force: true });
    } catch {
      // The guard deals with what cannot be removed here, such as a folder that a playbook made read-only.
    }
  }
}

/** The temporary folders of one run, with a guard process that clears them and their processes when we end. */
export class Workspace {
  private count = 0;

  private constructor(
    readonly folder: string,
    private readonly sockets: string,
    private readonly guard: Child,
    private readonly env: Environment,
  ) {}

  static async open(env: Environment): Promise<Workspace> {
    const folder = makePrivateFolder(env.TMPDIR || tmpdir());
    const sockets = FIT_FOR_SOCKETS.test(folder) ? join(folder, 'ssh') : makePrivateFolder('/tmp');
    return new Workspace(folder, sockets, await startShell(GUARD, [folder, sockets], env, 'pipe'), env);
  }

  newOperationFolder(work?: string): ProcessFolder {
    return new ProcessFolder(join(this.folder, String(++this.count)), this.env, work);
  }

  newHelperFolder(work?: string): ProcessFolder {
    return new ProcessFolder(join(this.folder, `helper${++this.count}`), this.env, work);
  }

  newProjectPath(): string {
    return join(this.folder, `project${++this.count}`);
  }

  newSocketFolder(): string {
    const folder = join(this.sockets, String(++this.count));
    mkdirSync(folder, { recursive: true, mode: 0o700 });
    return folder;
  }

  async closeSockets(folder: string): Promise<void> {
    await (
      await startShell(CLOSE_CONNECTION, [folder], this.env)
    ).exited;
  }

  async close(): Promise<void> {
    this.guard.stdin?.end();
    await this.guard.exited;
  }
}

/** Beside the workspace, where the guard leaves it. */
export function makeKeptFolder(env: Environment): string {
  return makePrivateFolder(env.TMPDIR || tmpdir(), 'opera-kept-');
}

function makePrivateFolder(parent: string, prefix = 'opera-'): string {
  try {
    return mkdtempSync(join(realpathSync(parent), prefix));
  } catch (thrown) {
    const message = `Cannot create a temporary folder in ${parent}: ${messageOf(thrown)}`;
    throw refusal('no-temporary-folder', message, 'Set TMPDIR to a folder that you can write to.');
  }
}

function startShell(
  script: string,
  args: readonly string[],
  { PATH = '', HOME = '', ANSIBLE_REMOTE_TMP = '' }: Environment,
  stdin: 'pipe' | 'ignore' = 'ignore',
): Promise<Child> {
  const env = { PATH: `/usr/bin:/bin:${PATH}`, LC_ALL: 'C', HOME, ANSIBLE_REMOTE_TMP };
  return spawn('/bin/sh', ['-c', script, 'opera-guard', ...args], {
    env,
    cwd: '/',
    stdio: [stdin, 'ignore', 'ignore'],
  });
}
