import { statSync } from 'node:fs';
import { hostname, userInfo } from 'node:os';
import { refusal } from '../diagnostics/diagnostic.js';
import type { StateStore, StoreWriter } from '../storage/store.js';
import { openStore } from '../stores/open.js';
import { environmentOf, type StateOptions, type WriteOptions } from './options.js';

export function stateUrlOf(options: StateOptions): string | undefined {
  return options.stateUrl || environmentOf(options).OPERA_STATE_URL || undefined;
}

function deploymentNameOf(options: StateOptions): string | undefined {
  return options.deployment || environmentOf(options).OPERA_DEPLOYMENT || undefined;
}

export function openSharedStore(options: StateOptions, url: string): Promise<StateStore> {
  return (options.backends?.openStore ?? openStore)({ url, deployment: deploymentNameOf(options) ?? 'default' });
}

/** A folder that is named wins over the environment. */
export function openNamedStore(options: StateOptions): Promise<StateStore> {
  const { instancePath } = options;
  const url = stateUrlOf(options);
  if (instancePath === undefined && url) return openSharedStore(options, url);
  // A pipeline whose URL is an unset secret must not deploy everything again into a fresh folder.
  const name = instancePath === undefined ? deploymentNameOf(options) : options.deployment;
  if (!url && (name || options.stateUrl === '')) {
    throw refusal(
      'no-state-url',
      name ? `The deployment '${name}' is in a database, but no state URL is given` : 'The state URL is empty',
      'Give --state-url, or set OPERA_STATE_URL. For local state, unset OPERA_DEPLOYMENT or name a folder with -p.',
    );
  }
  if (instancePath !== undefined && !statSync(instancePath, { throwIfNoEntry: false })?.isDirectory()) {
    throw refusal(
      'no-state-folder',
      `The state folder ${instancePath} does not exist`,
      'Check the path, or make the folder first.',
    );
  }
  return (options.backends?.openStore ?? openStore)({ folder: instancePath ?? '.opera' });
}

export async function withStore<Result>(
  opening: Promise<StateStore>,
  use: (store: StateStore) => Promise<Result>,
): Promise<Result> {
  const store = await opening;
  try {
    return await use(store);
  } finally {
    await store.close();
  }
}

export async function withLock<Result>(
  store: StateStore,
  command: string,
  options: WriteOptions,
  use: (storeWriter: StoreWriter) => Promise<Result>,
): Promise<Result> {
  const holder = {
    command,
    user: currentUser(),
    machine: hostname(),
    pid: process.pid,
    since: new Date().toISOString(),
  };
  const storeWriter = await store.lock(holder, options.lockTimeout ?? 0, options.signal);
  try {
    return await use(storeWriter);
  } finally {
    await storeWriter.release();
  }
}

export function currentUser(): string {
  try {
    return userInfo().username;
  } catch {
    // Containers often run under a uid that has no name.
    return `uid ${process.getuid?.() ?? 'unknown'}`;
  }
}
