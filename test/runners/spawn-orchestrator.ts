import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { build } from 'esbuild';
import { execa } from 'execa';
import { onTestFinished } from 'vitest';
import { symlinkSync } from 'node:fs';
import { LOCALHOST, playbook, type Bench } from './harness.js';

const here = (path: string): string => fileURLToPath(new URL(path, import.meta.url));

/** Starts orchestrator.ts in a process group of its own, bundled and laid out as the package is. */
export async function spawnOrchestrator(bench: Bench, tasks: object[], host = LOCALHOST, launcher: string[] = []) {
  const outfile = bench.path('dist/orchestrator.mjs');
  await build({ entryPoints: [here('orchestrator.ts')], outfile, bundle: true, format: 'esm', packages: 'external' });
  for (const name of ['python', 'node_modules']) symlinkSync(join(here('../..'), name), bench.path(name));
  const [program, ...args] = [...launcher, process.execPath, outfile, playbook(tasks), JSON.stringify(host)];
  const child = execa(program!, args, { env: bench.env, detached: true, reject: false });
  onTestFinished(() => void child.kill('SIGKILL'));
  return {
    signalGroup: (signal: NodeJS.Signals) => process.kill(-child.pid!, signal),
    stdout: child.then((result) => result.stdout),
  };
}
