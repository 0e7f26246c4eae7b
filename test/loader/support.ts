import { execFileSync } from 'node:child_process';
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { createServer, type RequestListener } from 'node:http';
import type { AddressInfo } from 'node:net';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { zipSync, type Zippable } from 'fflate';
import { onTestFinished } from 'vitest';
import { sha256 } from '../../src/support/sha256.js';
import { OperaError, type Diagnostic } from '../../src/diagnostics/diagnostic.js';
import { vaultOpener } from '../../src/engine/inputs.js';
import { Contents } from '../../src/loader/contents.js';
import { readDefinitions } from '../../src/loader/definitions.js';
import type { LoadRequest } from '../../src/loader/request.js';

export const HEADER = 'tosca_definitions_version: tosca_simple_yaml_1_3\n';
export const META = 'TOSCA-Meta-File-Version: 1.1\nCSAR-Version: 1.1\nCreated-By: Tests\n';

/** A temporary folder that holds these files until the test ends. */
export function folderWith(files: Record<string, string | Uint8Array>): string {
  const folder = mkdtempSync(join(tmpdir(), 'opera-loader-'));
  onTestFinished(() => rmSync(folder, { recursive: true, force: true }));
  for (const [path, content] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, path)), { recursive: true });
    writeFileSync(join(folder, path), content);
  }
  return folder;
}

export function zipOf(files: Record<string, string | Zippable[string]>): Buffer {
  const entries = Object.entries(files).map(([path, file]) => [
    path,
    typeof file === 'string' ? Buffer.from(file) : file,
  ]);
  return Buffer.from(zipSync(Object.fromEntries(entries)));
}

/** Packs these files with the system's tar. `flags` come before the folder. */
export function tarOf(
  files: Record<string, string | Uint8Array>,
  flags: string[] = [],
  folder = folderWith(files),
): Buffer {
  return execFileSync('tar', ['-c', '-b1', '--mtime=2020-01-02', '--sort=name', ...flags, '-C', folder, '.'], {
    stdio: 'pipe',
  });
}

/** Serves on loopback until the test ends, and gives the base URL. */
export async function serve(listener: RequestListener): Promise<string> {
  const server = createServer(listener);
  await new Promise<void>((listening) => server.listen(0, '127.0.0.1', listening));
  onTestFinished(() => void server.close().closeAllConnections());
  return `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
}

export function requestFor(path: string, overrides: Partial<LoadRequest> = {}): LoadRequest {
  return {
    purpose: 'deploy',
    template: { path },
    substitutes: [],
    profilePaths: [],
    inputs: [],
    lenient: false,
    allowDangling: false,
    offline: false,
    env: {},
    bindings: [],
    downloads: [],
    readStored: () => Promise.reject(new Error('nothing is stored')),
    digestOf: sha256,
    openVaults: vaultOpener(process.env),
    ...overrides,
  };
}

/** Loads as far as the resolver's input. */
export async function parse(path: string) {
  const request = requestFor(path, { offline: true });
  const diagnostics: Diagnostic[] = [];
  const read = await readDefinitions(request, new Contents(request), (diagnostic) => diagnostics.push(diagnostic));
  return { definitions: read?.definitions, diagnostics };
}

/** What an action is refused with: nothing, if it succeeds. Any other exception fails the test. */
export async function refusalsOf(action: () => unknown): Promise<readonly Diagnostic[]> {
  try {
    await action();
    return [];
  } catch (thrown) {
    if (thrown instanceof OperaError) return thrown.diagnostics;
    throw thrown;
  }
}

export async function codesOf(action: () => unknown): Promise<string[]> {
  return (await refusalsOf(action)).map(({ code }) => code);
}
