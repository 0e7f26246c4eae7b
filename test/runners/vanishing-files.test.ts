import { execFileSync } from 'node:child_process';
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect, it, onTestFinished } from 'vitest';
import { readPart } from '../../src/runners/process/supervise.js';

it.each<[string, (path: string) => unknown]>([
  ['nothing', () => undefined],
  ['a folder', (path) => mkdirSync(path)],
  ['a pipe', (path) => execFileSync('mkfifo', [path])],
])('reads a log as empty once %s is in its place', (_, replace) => {
  const folder = mkdtempSync(join(tmpdir(), 'opera-vanishing-'));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  const log = join(folder, 'log');
  writeFileSync(log, 'last words');
  expect(String(readPart(log))).toBe('last words');
  rmSync(log);
  replace(log);
  expect(readPart(log)).toHaveLength(0);
});
