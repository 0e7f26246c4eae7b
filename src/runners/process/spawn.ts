import type { Readable, Writable } from 'node:stream';
import type { Options } from 'execa';
import type { Environment } from './environment.js';

export interface Exit {
  /** Unset when the process was killed or never started; `problem` then says which. */
  readonly code?: number;
  readonly problem?: string;
}

export interface Child {
  readonly pid?: number;
  readonly stdin?: Writable | null;
  readonly stdout?: Readable | null;
  readonly exited: Promise<Exit>;
}

/** A pipe to us, nothing, or an open file. */
type Stream = 'pipe' | 'ignore' | number;

export interface SpawnOptions {
  readonly env: Environment;
  readonly cwd: string;
  readonly stdio: readonly [Stream, Stream, Stream];
}

/** Starts a program in a session of its own, out of reach of a terminal's Ctrl-C. */
export async function spawn(program: string, args: readonly string[], options: SpawnOptions): Promise<Child> {
  // Slow to import, and most commands run nothing.
  const { execa } = await import('execa');
  const stdio = options.stdio as Options['stdio'];
  const child = execa(program, args, {
    ...options,
    stdio,
    extendEnv: false,
    detached: true,
    buffer: false,
    reject: false,
  });
  const exited = child.then(({ exitCode, signal, code }): Exit => {
    if (exitCode !== undefined) return { code: exitCode };
    if (signal !== undefined) return { problem: `was killed by ${signal}` };
    return {
      problem: code === 'E2BIG' ? 'could not start: its environment is too large' : `could not start (${code})`,
    };
  });
  return { pid: child.pid, stdin: child.stdin, stdout: child.stdout, exited };
}

/** What a short-lived program prints, on either stream. */
export async function capture(
  program: string,
  args: readonly string[],
  env: Environment,
  cancelSignal?: AbortSignal,
  cwd?: string,
): Promise<{ readonly ok: boolean; readonly text: string }> {
  const { execa } = await import('execa');
  const options = { env, extendEnv: false, detached: true, stdin: 'ignore', all: true, reject: false } as const;
  const result = await execa(program, args, { ...options, cancelSignal, cwd, timeout: 120_000 });
  return { ok: !result.failed, text: result.all || (result.shortMessage ?? '') };
}
