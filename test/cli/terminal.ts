import { spawn } from 'node:child_process';
import { onTestFinished } from 'vitest';
import { OPERA, until, type Project } from '../support/project.js';

/** Runs a command on a pseudo-terminal, and relays both ways. SIGUSR1 narrows it to 40 columns. */
const RELAY = `
import os, pty, select, signal, struct, sys
from fcntl import ioctl
from termios import TIOCSWINSZ
resize = lambda fd, columns: ioctl(fd, TIOCSWINSZ, struct.pack('HHHH', 24, columns, 0, 0))
pid, master = pty.fork()
if pid == 0:
    resize(0, 100)
    os.execv(sys.argv[1], sys.argv[1:])
signal.signal(signal.SIGUSR1, lambda *_: resize(master, 40))
while True:
    source = select.select([master, 0], [], [])[0][0]
    try:
        data = os.read(source, 4096)
    except OSError:
        break
    if not data:
        break
    os.write(1 if source == master else master, data)
os.close(master)
sys.exit(os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1]))
`;

export interface Terminal {
  readonly status: Promise<number | null>;
  /** Everything that was written, control codes and all. */
  raw(): string;
  /** What a person would see. */
  screen(): string;
  /** Resolves to the first screen that matches, and fails if the command ends without one. */
  shows(pattern: RegExp): Promise<string>;
  type(keys: string): void;
  narrow(): void;
}

export function onTerminal(project: Project, args: string, env: NodeJS.ProcessEnv = {}): Terminal {
  const child = spawn('python3', ['-c', RELAY, process.execPath, OPERA, ...args.split(' ')], {
    cwd: project.root,
    env: project.environment({ TERM: 'xterm', ...env }),
    stdio: ['pipe', 'pipe', 'inherit'],
  });
  let [raw, ended] = ['', false];
  child.stdout.setEncoding('utf8').on('data', (chunk: string) => (raw += chunk));
  const status = new Promise<number | null>((done) => child.on('close', done)).finally(() => (ended = true));
  onTestFinished(() => void child.kill('SIGKILL'));
  return {
    status,
    raw: () => raw,
    screen: () => screenAfter(raw),
    shows: async (pattern) => {
      let screen = '';
      await until(() => pattern.test((screen = screenAfter(raw))) || ended);
      if (!pattern.test(screen)) throw new Error(`The screen never matched ${pattern}:\n${screen}`);
      return screen;
    },
    type: (keys) => void child.stdin.write(keys),
    narrow: () => void child.kill('SIGUSR1'),
  };
}

/** Plays the few control codes that opera uses on a screen without edges. */
function screenAfter(raw: string): string {
  const rows: string[][] = [[]];
  let [row, column] = [0, 0];
  // eslint-disable-next-line no-control-regex
  for (const [token, argument, code] of raw.matchAll(/\x1b\[([?\d;]*)([a-zA-Z])|./gsu)) {
    if (code === 'A') row -= Number(argument);
    else if (code === 'J') rows.splice(row, Infinity, rows[row]!.slice(0, column));
    else if (token === '\r') column = 0;
    else if (token === '\n') rows[++row] ??= [];
    else if (code === undefined) rows[row]![column++] = token;
  }
  return rows.map((cells) => cells.join('')).join('\n');
}
