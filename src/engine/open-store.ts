import { statSync } from 'node:fs';
import { hostname, userInfo } from 'node:os';
import { refusal } from '../diagnostics/diagnostic.js';
import type { StateStore, StoreWriter } from '../storage/store.js';
import { openStore } from '../stores/open.js';
import { defaultStateFolder } from '../support/file-names.js';
import { requireEnvironment } from './config/keep-apart.js';
import { environmentOf, type StateOptions, type WriteOptions } from './options.js';

export function stateUrlOf(options: StateOptions): string | undefined {
  return options.stateUrl || environmentOf(options).OPERA_STATE_URL || options.config?.store.url;
}

function deploymentNameOf(options: StateOptions): string | undefined {
  return options.deployment || environmentOf(options).OPERA_DEPLOYMENT || options.config?.store.deployment;
}

export function openSharedStore(options: StateOptions, url: string): Promise<StateStore> {
  const deployment = deploymentNameOf(options) ?? options.config?.environment ?? 'default';
  return (options.backends?.openStore ?? openStore)({ url, deployment });
}

/** A folder that is named wins over the variables and the configuration. */
export function openNamedStore(options: StateOptions): Promise<StateStore> {
  requireEnvironment(options);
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
  return openLocalStore(options);
}

export function openLocalStore(options: StateOptions): Promise<StateStore> {
  const { instancePath } = options;
  if (instancePath !== undefined && !statSync(instancePath, { throwIfNoEntry: false })?.isDirectory()) {
    throw refusal(
      'no-state-folder',
      `The state folder ${instancePath} does not exist`,
      'Check the path, or make the folder first.',
    );
  }
  return (options.backends?.openStore ?? openStore)({
    folder: instancePath ?? options.config?.store.folder ?? defaultStateFolder(),
  });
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
