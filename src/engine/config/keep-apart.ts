import { existsSync, realpathSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { refusal } from '../../diagnostics/diagnostic.js';
import { KEYS } from '../../storage/documents.js';
import { decodeHeader } from '../../storage/format/upgrade.js';
import type { StateReader } from '../../storage/reader.js';
import { openStore } from '../../stores/open.js';
import { defaultStateFolder } from '../../support/file-names.js';
import type { CommonOptions } from '../options.js';
import { lacksEnvironment, type Configuration } from './configuration.js';

// The refusals that keep one environment's inputs away from another's state.

export function requireEnvironment({ config }: CommonOptions): void {
  if (!config || !lacksEnvironment(config)) return;
  throw refusal(
    'no-environment',
    `Name one of the environments of ${config.path}: ${[...config.environments.keys()].join(', ')}`,
    'Give --env NAME, or set OPERA_ENV.',
  );
}

/** Without a configuration file any deployment opens, so that a fresh runner can tear it down. */
export function refuseOtherEnvironment({ header, store }: StateReader, { config }: CommonOptions): void {
  const owner = header?.environment;
  if (!config || owner === undefined || [config.environment, config.renamedFrom].includes(owner)) return;
  const chosen = config.environment === undefined ? 'none is named' : `this command is for '${config.environment}'`;
  throw refusal(
    'wrong-environment',
    `The state in ${store.location} belongs to the environment '${owner}', but ${chosen}`,
    config.environments.has(owner)
      ? `Give --env ${owner}, or check the state flags, OPERA_STATE_URL and OPERA_DEPLOYMENT.`
      : `Add '${owner}' to the environments of ${config.path}. If it has a new name, add 'renamed_from: ${owner}' to that entry.`,
  );
}

export function refuseOthersInputs(files: readonly string[], config: Configuration): void {
  const real = (path: string): string => (existsSync(path) ? realpathSync(path) : resolve(path));
  const own = new Set(config.inputs.map(real));
  for (const file of files.filter((path) => !own.has(real(path)))) {
    const [owner] = [...config.environments].find(([, { inputs }]) => inputs.map(real).includes(real(file))) ?? [];
    if (owner === undefined) continue;
    throw refusal(
      'wrong-environment',
      `${file} holds the inputs of the environment '${owner}', but this command is for '${config.environment}'`,
      `If both need it, list it for both in ${config.path}.`,
    );
  }
}

/** An environment that finds no state would deploy everything again, next to what a folder left behind still holds. */
export async function refuseStateLeftBehind(
  { documents, store }: StateReader,
  { config }: CommonOptions,
): Promise<void> {
  if (documents.size > 0 || config?.environment === undefined) return;
  const { environment, environments } = config;
  const inUse = [...environments].flatMap(([name, { store }]) => (name === environment ? [] : [resolve(store.folder)]));
  const local = (name?: string): string => join(dirname(config.path), defaultStateFolder(name));
  for (const folder of new Set([local(), local(config.renamedFrom), config.store.folder])) {
    if ([store.folder, ...inUse].includes(resolve(folder)) || !(await holdsDeployment(folder))) continue;
    const move = store.folder
      ? `'mkdir -p ${store.location} && mv ${folder}/* ${store.location}'`
      : `'opera state push --env ${environment} -p ${folder}', then move ${folder} away`;
    throw refusal(
      'state-left-behind',
      `The environment '${environment}' has no state in ${store.location}, but ${folder} holds a deployment`,
      `If that is this environment's, run ${move}. If it is another's, move it there first.`,
    );
  }
}

/** It reads only what is never encrypted. */
async function holdsDeployment(folder: string): Promise<boolean> {
  const { documents } = await (await openStore({ folder })).read();
  const last = decodeHeader(documents.get(KEYS.header), folder)?.last;
  return (
    !(last?.command === 'undeploy' && last.finished) &&
    [...documents.keys()].some((key) => key.startsWith(KEYS.instance))
  );
}
