import { closeSync, openSync } from 'node:fs';
import { constants } from 'node:os';
import { createInterface } from 'node:readline';
import type { Environment } from '../process/environment.js';
import { spawn, type Child, type Exit } from '../process/spawn.js';
import { OUTPUT_FILES, describeExit, readPart } from '../process/supervise.js';
import type { ProcessFolder } from '../process/workspace.js';
import type { EntryPoint } from './installation.js';
import { pythonPath } from './settings.js';

/** See python/opera_warm/server.py. */
interface Reply {
  readonly ready?: true;
  readonly unfit?: string;
  readonly id?: number;
  readonly pid?: number;
  readonly status?: number;
  readonly declined?: string;
}

const GREETING = 0;
const WARM_UP_MILLISECONDS = 60_000;
const LOST: Exit = { problem: 'was cut off, because the warm helper ended' };

/** Our end of one warm helper process. */
export class Helper {
  /** Why the helper can take no more playbooks. */
  problem?: string;
  /** Settles when it has warmed up, or has a problem. */
  readonly settled: Promise<void>;
  /** Each is told the replies to one request, or nothing if the helper ends first. */
  private readonly listeners = new Map<number, (reply?: Reply) => void>();
  private lastId = GREETING;
  private isReady = false;

  static async start(entryPoint: EntryPoint, folder: ProcessFolder, env: Environment): Promise<Helper> {
    const [python, ...options] = entryPoint.python;
    folder.claim('ansible');
    const log = openSync(folder.path('log'), 'a');
    const child = await spawn(python, [...options, pythonPath('warm_helper.py'), entryPoint.script], {
      env: { ...env, ...folder.marker, ANSIBLE_LOCAL_TEMP: folder.path('tmp') },
      cwd: folder.work,
      stdio: ['pipe', 'pipe', log],
    }).finally(() => closeSync(log));
    folder.claim('ansible', child.pid);
    return new Helper(child, folder);
  }

  private constructor(
    private readonly child: Child,
    folder: ProcessFolder,
  ) {
    this.settled = new Promise((resolve) => {
      const timer = setTimeout(() => settle({ unfit: 'it took too long to start' }), WARM_UP_MILLISECONDS).unref();
      const settle = (reply?: Reply): void => {
        this.problem ??= reply?.unfit;
        this.isReady = reply?.ready === true;
        clearTimeout(timer);
        resolve();
      };
      this.listeners.set(GREETING, settle);
    });
    // A write to a helper that has ended is dealt with when its exit is.
    child.stdin?.on('error', () => undefined);
    if (child.stdout) createInterface({ input: child.stdout }).on('line', (line) => this.receive(line));
    void child.exited.then((exit) => {
      folder.disown();
      const said = readPart(folder.path('log')).toString().trim().split('\n').at(-1);
      this.problem ??= `${describeExit('its helper', exit)}${said ? `: ${said}` : ''}`;
      for (const listener of this.listeners.values()) listener();
    });
  }

  /** Gives the reason instead if the helper declined, in which case nothing has begun. */
  launch(folder: ProcessFolder, args: readonly string[], additions: Environment): Promise<Child | string> {
    const id = ++this.lastId;
    const [stdout, stderr] = [folder.path(OUTPUT_FILES.stdout), folder.path(OUTPUT_FILES.stderr)];
    const request = { id, cwd: folder.work, args, env: { ...additions, ...folder.marker }, stdout, stderr };
    return new Promise((begun) => {
      const exited = new Promise<Exit>((ended) => {
        this.listeners.set(id, (reply) => {
          // Even with no reply the playbook may have begun, so that counts as a start and then a failure.
          begun(reply?.declined ?? { pid: reply?.pid, exited });
          if (reply?.pid !== undefined) return;
          this.listeners.delete(id);
          ended(reply?.status === undefined ? LOST : exitOf(reply.status));
        });
      });
      this.child.stdin?.write(`${JSON.stringify(request)}\n`);
    });
  }

  /** It exits when the playbooks that it is running have. */
  retire(): void {
    this.child.stdin?.end();
  }

  /** An idle helper ends at once when asked, which is quicker than the guard's search for its processes. */
  async close(): Promise<void> {
    if (!this.isReady || this.problem !== undefined) return;
    this.retire();
    await this.child.exited;
  }

  private receive(line: string): void {
    let reply: Reply;
    try {
      reply = JSON.parse(line) as Reply;
    } catch {
      // A site customisation may print while Python starts.
      return;
    }
    this.listeners.get(reply?.id ?? GREETING)?.(reply);
  }
}

function exitOf(status: number): Exit {
  if (status >= 0) return { code: status };
  const signal = Object.entries(constants.signals).find(([, number]) => number === -status)?.[0];
  return { problem: `was killed by ${signal ?? 'a signal'}` };
}
