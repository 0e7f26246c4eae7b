/** A writer in a process of its own, for tests to kill, starve and race. */
import { spawn } from 'node:child_process';
import fs from 'node:fs';
import net from 'node:net';
import { messageOf } from '../../src/diagnostics/diagnostic.js';
import type { StateStore } from '../../src/storage/store.js';
import { openStore, type StoreAddress } from '../../src/stores/open.js';
import { changes, counted, HOLDER, RUNS, type Texts } from './history.js';

export type Job = { readonly where: StoreAddress } & (
  | { readonly kind: 'history'; readonly dieAtWrite: number }
  | { readonly kind: 'hold'; readonly commits?: Texts[] }
  | { readonly kind: 'count'; readonly runs: number }
  | { readonly kind: 'overflow' }
);

const { writeSync } = fs;
const report = (line: string | number): unknown => writeSync(1, `${line}\n`);

/** Every call by which a store changes the disk or speaks to a server counts as a write. A file write is left torn. */
function dieAtWrite(fatal: number): void {
  let writes = 0;
  const intercept = (owner: object, name: string, tear?: (args: unknown[]) => unknown[]): void => {
    const real = Reflect.get(owner, name) as (...args: unknown[]) => unknown;
    Reflect.set(owner, name, function (this: unknown, ...args: unknown[]) {
      if (++writes !== fatal) return real.apply(this, args);
      if (tear) real.apply(this, tear(args));
      return process.kill(process.pid, 'SIGKILL');
    });
  };
  // The header at offset 0 is one small write, which a kill cannot split.
  intercept(fs, 'writeSync', ([fd, bytes, from, length, at]) => [fd, bytes, from, at ? Number(length) >> 1 : 0, at]);
  intercept(fs, 'writeFileSync', ([path, content, options]) => [path, (content as string).slice(0, 3), options]);
  for (const call of ['rename', 'mkdir', 'rm', 'rmdir', 'chmod', 'ftruncate', 'fsync', 'fdatasync'])
    intercept(fs, `${call}Sync`);
  intercept(net.Socket.prototype, 'write');
}

async function replayHistory(store: StateStore): Promise<void> {
  for (const commits of RUNS) {
    const writer = await store.lock(HOLDER, 10);
    await writer.writeBlob('playbook', Buffer.from('all of it'));
    for (const texts of commits) {
      await writer.commit(changes(texts));
      report('committed');
    }
    await writer.release();
  }
}

/** Holds the lock while a child of its own runs, as an operation would. */
async function hold(store: StateStore, commits: Texts[]): Promise<void> {
  const writer = await store.lock(HOLDER, 0);
  for (const texts of commits) await writer.commit(changes(texts));
  const operation = spawn('sleep', ['200'], { stdio: 'ignore' });
  report(operation.pid!);
  await new Promise((resolve) => operation.on('exit', resolve));
}

async function count(store: StateStore, runs: number): Promise<void> {
  for (let run = 0; run < runs; run++) {
    const writer = await store.lock(HOLDER, 200);
    const before = Number((await store.read()).documents.get('count') ?? 0);
    for (const step of [1, 2]) await writer.commit(changes(counted(before + step)));
    await writer.release();
  }
}

async function overflow(store: StateStore): Promise<void> {
  const writer = await store.lock(HOLDER, 0);
  const huge = 'x'.repeat(2_000_000);
  const refused = (thrown: unknown): unknown => report(`${(thrown as Error).name}: ${messageOf(thrown)}`);
  await writer.commit(changes({ 'instances/a_0': '"lost"', huge })).catch(refused);
  await writer.commit(changes({ 'instances/a_0': huge })).catch(refused);
  await writer.writeBlob('huge', Buffer.from(huge)).catch(refused);
  await writer.commit(changes({ after: 'fits' }));
  await writer.release();
}

async function main(job: Job): Promise<void> {
  const store = await openStore(job.where);
  if (job.kind === 'history') dieAtWrite(job.dieAtWrite);
  if (job.kind === 'history') await replayHistory(store);
  if (job.kind === 'hold') await hold(store, job.commits ?? []);
  if (job.kind === 'count') await count(store, job.runs);
  if (job.kind === 'overflow') await overflow(store);
  await store.close();
}

void main(JSON.parse(process.argv[2]!) as Job);
