import { existsSync, realpathSync } from 'node:fs';
import { resolve } from 'node:path';
import { refusal } from '../../diagnostics/diagnostic.js';
import type { StateReader } from '../../storage/reader.js';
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
