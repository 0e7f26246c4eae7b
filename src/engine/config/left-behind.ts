import { dirname, join, resolve } from 'node:path';
import { refusal } from '../../diagnostics/diagnostic.js';
import { KEYS } from '../../storage/documents.js';
import { decodeHeader } from '../../storage/format/upgrade.js';
import { StateReader } from '../../storage/reader.js';
import { openStore } from '../../stores/open.js';
import { defaultStateFolder } from '../../support/file-names.js';
import type { CommonOptions } from '../options.js';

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
