import { closeSync, constants, createReadStream, fstatSync, openSync, readSync, statSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { LIMITS } from '../../diagnostics/limits.js';
import type { RunFailure, RunRequest } from '../../executor/runner.js';
import type { Environment } from './environment.js';
import type { StopStyle } from './reaper.js';
import { spawn, type Child, type Exit } from './spawn.js';
import type { ProcessFolder } from './workspace.js';

const POLL_MILLISECONDS = 50;

/**
 * An operation writes to these files of its folder: what it prints, and what it reports to us. With pipes, a daemon
 * that it started would keep us waiting, or die when we stopped reading.
 */
export const OUTPUT_FILES = { stdout: 'stdout', stderr: 'stderr', report: 'report' } as const;

export interface Supervision {
  readonly style: StopStyle;
  readonly start: () => Promise<Child>;
  readonly onPoll?: () => void;
}

export interface Outcome {
  readonly exit: Exit;
  /** Set when we ended the operation. */
  readonly interruption?: RunFailure;
  readonly stdout: string;
  readonly stderr: string;
}

export const STOPPED: RunFailure = { kind: 'stopped', message: 'The operation was stopped.' };

const TOO_MUCH_OUTPUT: RunFailure = {
  kind: 'too-much-output',
  message: `The operation produced more than ${LIMITS.operationOutputBytes / 2 ** 20} MiB of output.`,
  hint: 'Send bulky output to a file.',
};

/** Runs a folder's process to its end, or ends it on an abort, a timeout or too much output. */
export async function supervise(
  folder: ProcessFolder,
  request: RunRequest,
  { style, start, onPoll }: Supervision,
): Promise<Outcome> {
  if (request.signal.aborted) return { exit: {}, interruption: STOPPED, stdout: '', stderr: '' };
  const files = Object.values(OUTPUT_FILES).map((name) => folder.write(name, ''));
  const overflow = (): RunFailure | undefined =>
    files.reduce((sum, file) => sum + (statSync(file, { throwIfNoEntry: false })?.size ?? 0), 0) >
    LIMITS.operationOutputBytes
      ? TOO_MUCH_OUTPUT
      : undefined;

  folder.claim(style);
  const child = await start();
  const deadline = performance.now() + (request.timeoutSeconds || Infinity) * 1000;
  let exit: Exit | undefined;
  let interruption: RunFailure | undefined;
  try {
    folder.claim(style, child.pid);
    const ended = new AbortController();
    void child.exited.then((result) => ended.abort((exit = result)));
    while (!exit && !interruption) {
      await sleep(POLL_MILLISECONDS, undefined, { signal: ended.signal }).catch(() => undefined);
      interruption = overflow();
      onPoll?.();
      if (exit) break;
      if (request.signal.aborted) interruption = STOPPED;
      else if (performance.now() >= deadline) interruption = timedOut(request);
    }
  } finally {
    // Only a process that chose its own end may leave daemons behind.
    if (exit?.code === undefined || interruption) await folder.stop();
    folder.disown();
  }
  // After an overflow, the start is enough to show what it was.
  const limit = interruption === TOO_MUCH_OUTPUT ? 64 * 1024 : LIMITS.operationOutputBytes;
  const read = (name: string): string => readPart(folder.path(name), 0, limit).toString();
  return { exit: exit ?? {}, interruption, stdout: read(OUTPUT_FILES.stdout), stderr: read(OUTPUT_FILES.stderr) };
}

function timedOut({ timeoutSeconds }: RunRequest): RunFailure {
  return {
    kind: 'timeout',
    message: `The operation timed out after ${timeoutSeconds} s.`,
    hint: "Raise the implementation's timeout if it needs longer.",
  };
}

/** Starts a program in `folder.work`. After the file `input`, its stdin stays open until it exits. */
export async function startInFolder(
  folder: ProcessFolder,
  [program, ...args]: readonly [string, ...string[]],
  env: Environment,
  input?: string,
): Promise<Child> {
  const stdout = openSync(folder.path(OUTPUT_FILES.stdout), 'a');
  const stderr = openSync(folder.path(OUTPUT_FILES.stderr), 'a');
  try {
    const stdio = [input === undefined ? 'ignore' : 'pipe', stdout, stderr] as const;
    const child = await spawn(program, args, { env: { ...env, ...folder.marker }, cwd: folder.work, stdio });
    if (input !== undefined && child.stdin) {
      const source = createReadStream(input).on('error', () => child.stdin?.destroy());
      source.pipe(child.stdin, { end: false });
      void child.exited.then(() => source.destroy());
    }
    return child;
  } finally {
    closeSync(stdout);
    closeSync(stderr);
  }
}

/** How opening fails when nothing is at the path, or a socket is. */
const NO_FILE: readonly unknown[] = ['ENOENT', 'ENXIO'];

/** Up to `limit` bytes of a file from `offset`; nothing if the operation has removed it. */
export function readPart(path: string, offset = 0, limit: number = LIMITS.operationOutputBytes): Buffer {
  let file: number;
  try {
    // Without waiting, in case the operation has put a pipe in the file's place.
    file = openSync(path, constants.O_RDONLY | constants.O_NONBLOCK);
  } catch (thrown) {
    // When a run ends, the guard removes its folders while their processes' ends are still being reported.
    if (NO_FILE.includes((thrown as NodeJS.ErrnoException).code)) return Buffer.alloc(0);
    throw thrown;
  }
  try {
    const stats = fstatSync(file);
    if (!stats.isFile()) return Buffer.alloc(0);
    const buffer = Buffer.allocUnsafe(Math.max(0, Math.min(limit, stats.size - offset)));
    return buffer.subarray(0, readSync(file, buffer, 0, buffer.length, offset));
  } finally {
    closeSync(file);
  }
}

export function describeExit(subject: string, exit: Exit): string {
  return `${subject} ${exit.problem ?? `exited with status ${exit.code}`}`;
}
