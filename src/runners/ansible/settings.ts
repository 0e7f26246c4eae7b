import { existsSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import type { WorkFile } from '../../executor/runner.js';
import { sha256 } from '../../support/sha256.js';
import type { Environment } from '../process/environment.js';
import { checksKeysByDefault } from '../ssh/target.js';

/** A file or folder of the package's python/ folder, from the source tree or from the bundle. */
export function pythonPath(name: string): string {
  let folder = dirname(fileURLToPath(import.meta.url));
  while (!existsSync(join(folder, 'python', 'callback_plugins'))) {
    if (folder === dirname(folder)) throw new Error("the package's python folder is missing; install it again");
    folder = dirname(folder);
  }
  return join(folder, 'python', name);
}

/** As in xOpera, it lies in the working folder and hides the user's own, unless ANSIBLE_CONFIG names one. */
export function configFile(env: Environment): WorkFile {
  const lines = ['[defaults]', 'retry_files_enabled = False'];
  if (!checksKeysByDefault(env)) lines.push('host_key_checking = False');
  return { path: 'ansible.cfg', content: Buffer.from(`${lines.join('\n')}\n`), executable: false };
}

/** The same for every playbook of a run, so that the warm helper can read it once. */
export function ansibleEnvironment(env: Environment, settings: Environment): Environment {
  const callbacks =
    settings.ANSIBLE_CALLBACK_PLUGINS ??
    `${settings.ANSIBLE_HOME ?? '~/.ansible'}/plugins/callback:/usr/share/ansible/plugins/callback`;
  const inventories = settings.ANSIBLE_INVENTORY_ENABLED;
  return {
    ...env,
    ANSIBLE_CALLBACK_PLUGINS: `${pythonPath('callback_plugins')}:${callbacks}`,
    ANSIBLE_NOCOWS: '1',
    // Colour codes could split a secret and so hide it from masking.
    ANSIBLE_FORCE_COLOR: '0',
    ANSIBLE_INVENTORY_UNPARSED_FAILED: '1',
    ...(inventories !== undefined && { ANSIBLE_INVENTORY_ENABLED: `yaml,${inventories}` }),
  };
}

/** A cache keeps facts by a host's name. Where one name stands for several machines, `owner` tells them apart. */
export function factCacheOf(owner: string | undefined, settings: Environment): Environment {
  if (owner === undefined || /(^|\.)memory$/.test(settings.ANSIBLE_CACHE_PLUGIN ?? 'memory')) return {};
  return { ANSIBLE_CACHE_PLUGIN_PREFIX: `${settings.ANSIBLE_CACHE_PLUGIN_PREFIX ?? ''}${sha256(owner).slice(0, 12)}_` };
}
