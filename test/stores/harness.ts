import { mkdirSync, mkdtempSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { buildSync } from 'esbuild';
import { execa, type ResultPromise } from 'execa';
import { afterAll, expect, onTestFinished } from 'vitest';
import { OperaError } from '../../src/diagnostics/diagnostic.js';
import type { StateStore, StoreWriter } from '../../src/storage/store.js';
import { openStore, type StoreAddress } from '../../src/stores/open.js';
import type { Job } from './child.js';
import { changes, HOLDER, type Texts } from './history.js';

const scratch = mkdtempSync(join(tmpdir(), 'opera-stores-'));
afterAll(() => rmSync(scratch, { recursive: true, force: true }));

/** A state folder that does not exist yet. */
export function newFolder(): string {
  return join(mkdtempSync(join(scratch, 'project-')), '.opera');
}

export async function open(where: StoreAddress): Promise<StateStore> {
  const store = await openStore(where);
  onTestFinished(() => store.close());
  return store;
}

/** One whole run of a writer. */
export async function writing<T>(store: StateStore, work: (writer: StoreWriter) => Promise<T>): Promise<T> {
  const writer = await store.lock(HOLDER, 10);
  try {
    return await work(writer);
  } finally {
    await writer.release();
  }
}

export function save(store: StateStore, ...commits: Texts[]): Promise<void> {
  return writing(store, async (writer) => {
    for (const texts of commits) await writer.commit(changes(texts));
  });
}

/** The documents of a store that must have no damage. */
export async function documentsOf(store: StateStore): Promise<Record<string, string>> {
  const { documents, damage } = await store.read();
  expect(damage).toEqual([]);
  return Object.fromEntries(documents);
}

/** The code, message and hint of the refusal that `work` must end in. */
export async function refusalOf(work: Promise<unknown>): Promise<string> {
  const thrown: unknown = await work.catch((error: unknown) => error);
  expect(thrown).toBeInstanceOf(OperaError);
  return (thrown as OperaError).diagnostics.map(({ code, message, hint }) => `${code}: ${message} ${hint}`).join();
}

export function put(folder: string, files: Record<string, string | Buffer>): void {
  for (const [name, content] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(join(folder, name), content);
  }
}

export function namesBelow(folder: string): string[] {
  return readdirSync(folder, { recursive: true, encoding: 'utf8' }).sort();
}

export function filesBelow(folder: string): Record<string, string> {
  const files = namesBelow(folder).filter((name) => statSync(join(folder, name)).isFile());
  return Object.fromEntries(files.map((name) => [name, readFileSync(join(folder, name), 'utf8')]));
}

let bundle: string | undefined;

/** Runs child.ts. `wrapper` is a command that goes before Node. */
export function startChild(job: Job, wrapper: string[] = []): ResultPromise<{ reject: false }> {
  if (bundle === undefined) {
    bundle = join(scratch, 'child.cjs');
    const entry = fileURLToPath(new URL('child.ts', import.meta.url));
    buildSync({ entryPoints: [entry], bundle: true, platform: 'node', outfile: bundle });
  }
  const [program, ...args] = [...wrapper, process.execPath, bundle, JSON.stringify(job)];
  const child = execa(program!, args, { reject: false });
  onTestFinished(() => void child.kill('SIGKILL'));
  return child;
}

export function firstLine(child: ResultPromise<{ reject: false }>): Promise<string> {
  return new Promise((resolve, reject) => {
    child.stdout.once('data', (data) => resolve(String(data).trim()));
    void child.then(({ stderr }) => reject(new Error(`The child ended first: ${stderr}`)));
  });
}
