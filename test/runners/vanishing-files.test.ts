import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect, it, onTestFinished, vi } from 'vitest';
import { readPart } from '../../src/runners/process/supervise.js';

vi.mock('node:fs', async (original) => {
  const fs = await original<typeof import('node:fs')>();
  return { ...fs, openSync: (path: string, flags: string) => (fs.rmSync(path), fs.openSync(path, flags)) };
});

it('reads a log that is removed at that very moment as empty', () => {
  const folder = mkdtempSync(join(tmpdir(), 'opera-vanishing-'));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  writeFileSync(join(folder, 'log'), 'last words');
  expect(readPart(join(folder, 'log'))).toHaveLength(0);
});
