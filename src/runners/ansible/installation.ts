import { tmpdir } from 'node:os';
import { findProgram, type Environment } from '../process/environment.js';
import { capture } from '../process/spawn.js';
import { readPart } from '../process/supervise.js';

/** The Python script behind `ansible-playbook`, and the command that interprets it. */
export interface EntryPoint {
  readonly script: string;
  readonly python: readonly [string, ...string[]];
}

export interface Versions {
  readonly ansible?: string;
  readonly python?: string;
  readonly pythonPath?: string;
  readonly script?: string;
  /** What it printed, if it failed. */
  readonly problem?: string;
}

export async function askVersions(program: string, env: Environment, signal?: AbortSignal): Promise<Versions> {
  // Ansible makes a temporary folder as it starts, by default in the home folder, which may be read-only.
  const { ok, text } = await capture(
    program,
    ['--version'],
    { ...env, ANSIBLE_LOCAL_TEMP: env.TMPDIR || tmpdir() },
    signal,
  );
  if (!ok) return { problem: text.trim() };
  return {
    ansible: /^ansible-playbook (?:\[core )?([^\s\]]+)/m.exec(text)?.[1],
    python: /python version = (\S+)/.exec(text)?.[1],
    pythonPath: /python version = .*\((\/.*)\)$/m.exec(text)?.[1],
    script: /executable location = (.*)/.exec(text)?.[1],
  };
}

/** Unset if the program is some other wrapper, whose doings the warm helper would skip. */
export async function findEntryPoint(
  program: string,
  env: Environment,
  signal?: AbortSignal,
): Promise<EntryPoint | undefined> {
  // The shims of pyenv, asdf and mise only choose among installations.
  const script = program.includes('/shims/') ? ((await askVersions(program, env, signal)).script ?? program) : program;
  const text = readPart(script, 0, 16_384).toString();
  if (!/^from ansible\.cli\.playbook import main$|^class PlaybookCLI\b/m.test(text)) return undefined;
  // Installers go through sh when the interpreter's path is long or has a space.
  const line = /^'''exec' (.*) "\$0" "\$@"/m.exec(text)?.[1] ?? /^#!(.*)/.exec(text)?.[1] ?? '';
  const words = (line.match(/"[^"]*"|'[^']*'|\S+/g) ?? []).map((word) => word.replace(/^["']|["']$/g, ''));
  const [name = '', ...options] = words[0]?.endsWith('/env') ? words.slice(1) : words;
  const python = /python[^/]*$/.test(name) ? findProgram(name, env) : undefined;
  return python === undefined ? undefined : { script, python: [python, ...options] };
}
