// Runs commands in scratch folders, and times them.
import { spawnSync } from 'node:child_process';
import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';

export const OPERA = [process.execPath, fileURLToPath(new URL('../bin/opera.js', import.meta.url))];

const root = mkdtempSync(join(tmpdir(), 'opera-bench-'));
process.on('exit', () => rmSync(root, { recursive: true, force: true }));

// Extra certificates make every start of Node slower, which would flatter the ratio to `node -e 0`.
const ENV = Object.fromEntries(Object.entries(process.env).filter(([name]) => !/^(OPERA_|NODE_)/.test(name)));

/**
 * @param {Record<string, string | ((folder: string) => string)>} files
 * @returns {string}
 */
export function scratch(files) {
  const folder = mkdtempSync(join(root, 'work-'));
  mkdirSync(join(folder, 'out'));
  for (const [name, text] of Object.entries(files))
    writeFileSync(join(folder, name), typeof text === 'string' ? text : text(folder));
  return folder;
}

/**
 * Throws unless the command succeeds.
 * @param {string[]} command
 * @param {string} cwd
 * @param {Record<string, string>} [env]
 * @returns {{ seconds: number, stdout: string }}
 */
export function time([program = '', ...args], cwd, env = {}) {
  const started = performance.now();
  const { status, stdout, stderr, error } = spawnSync(program, args, {
    cwd,
    env: { ...ENV, ...env },
    encoding: 'utf8',
    maxBuffer: 2 ** 28,
    timeout: 900_000,
  });
  const seconds = (performance.now() - started) / 1000;
  if (status !== 0)
    throw new Error(`${args.join(' ')} failed: ${error?.message ?? (stderr || stdout).trim().split('\n').at(-1)}`);
  return { seconds, stdout };
}

/**
 * Times one of opera's commands, and reads the peak memory of its process.
 * @param {string[]} args
 * @param {string} cwd
 * @returns {{ seconds: number, megabytes: number }}
 */
export function timeAndWeigh(args, cwd) {
  const [probe, peak] = [join(cwd, 'probe.cjs'), join(cwd, 'peak')];
  writeFileSync(
    probe,
    `process.on('exit', () => require('fs').writeFileSync(${JSON.stringify(peak)}, '' + process.resourceUsage().maxRSS));`,
  );
  const { seconds } = time([process.execPath, '--require', probe, ...OPERA.slice(1), ...args], cwd);
  return { seconds, megabytes: (Number(readFileSync(peak, 'utf8')) * 1024) / 1e6 };
}

/**
 * Takes turns between the contenders, so that a change in the machine's load falls on all alike.
 * @param {number} rounds
 * @param {(() => number)[]} contenders
 * @returns {number[]} the median seconds of each
 */
export function medians(rounds, contenders) {
  const samples = Array.from({ length: rounds }, () => contenders.map((run) => run()));
  return contenders.map(
    (_, index) => samples.map((round) => round[index] ?? NaN).sort((a, b) => a - b)[rounds >> 1] ?? NaN,
  );
}
