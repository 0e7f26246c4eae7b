import { existsSync, readFileSync, statSync } from 'node:fs';
import { homedir } from 'node:os';
import { dirname, join, resolve } from 'node:path';
import { listed, parseAnsibleConfig } from '../../source/ansible-config.js';
import type { Environment } from '../process/environment.js';

/** The variables that we read or lay over, each with its names in `ansible.cfg`, strongest first. */
const SETTINGS = {
  ANSIBLE_SSH_ARGS: ['ssh_connection.ssh_args'],
  ANSIBLE_SSH_COMMON_ARGS: ['ssh_connection.ssh_common_args'],
  ANSIBLE_SSH_EXTRA_ARGS: ['ssh_connection.ssh_extra_args'],
  ANSIBLE_REMOTE_USER: ['defaults.remote_user'],
  ANSIBLE_REMOTE_PORT: ['defaults.remote_port'],
  ANSIBLE_TIMEOUT: ['ssh_connection.timeout', 'defaults.timeout'],
  ANSIBLE_HOST_KEY_CHECKING: ['ssh_connection.host_key_checking', 'defaults.host_key_checking'],
  ANSIBLE_PYTHON_INTERPRETER: ['defaults.interpreter_python'],
  ANSIBLE_CACHE_PLUGIN: ['defaults.fact_caching'],
  ANSIBLE_CACHE_PLUGIN_PREFIX: ['defaults.fact_caching_prefix'],
  ANSIBLE_INVENTORY_ENABLED: ['inventory.enable_plugins'],
  ANSIBLE_VAULT_IDENTITY_LIST: ['defaults.vault_identity_list'],
};

/** Likewise for paths, which start at the file's folder. */
const PATH_SETTINGS = {
  ANSIBLE_HOME: ['defaults.home'],
  ANSIBLE_CALLBACK_PLUGINS: ['defaults.callback_plugins'],
  ANSIBLE_PRIVATE_KEY_FILE: ['defaults.private_key_file'],
  ANSIBLE_VAULT_PASSWORD_FILE: ['defaults.vault_password_file'],
};

const FILE_VARIABLES = ['ANSIBLE_CONFIG', 'ANSIBLE_VAULT_PASSWORD_FILE', 'ANSIBLE_PRIVATE_KEY_FILE'];

/** Playbooks run in another folder, where a relative path would no longer lead to the file that the user meant. */
export function withAbsoluteFiles(env: Environment): Environment {
  const anchor = (path: string): string => (path !== '' && existsSync(path) ? resolve(path) : path);
  const identities = listed(env.ANSIBLE_VAULT_IDENTITY_LIST, ',').map((id) => id.replace(/[^@]*$/, anchor));
  return {
    ...env,
    ...Object.fromEntries(FILE_VARIABLES.flatMap((name) => (env[name] ? [[name, anchor(env[name])]] : []))),
    ...(identities.length > 0 && { ANSIBLE_VAULT_IDENTITY_LIST: identities.join(',') }),
  };
}

/** The variables that `withAbsoluteFiles` may have changed. */
export function fileVariablesOf(env: Environment): [name: string, value: string][] {
  return [...FILE_VARIABLES, 'ANSIBLE_VAULT_IDENTITY_LIST'].flatMap((name) => (env[name] ? [[name, env[name]]] : []));
}

/** The file that `ANSIBLE_CONFIG` names, if it exists. As in Ansible, it may name the file's folder. */
export function namedConfig(env: Environment): string | undefined {
  if (!env.ANSIBLE_CONFIG) return undefined;
  const path = absolute(env.ANSIBLE_CONFIG, '.', env);
  const file = statSync(path, { throwIfNoEntry: false })?.isDirectory() ? join(path, 'ansible.cfg') : path;
  return existsSync(file) ? file : undefined;
}

/** The file that Ansible would read in a folder that has none. */
export function ambientConfig(env: Environment): string | undefined {
  return namedConfig(env) ?? [absolute('~/.ansible.cfg', '.', env), '/etc/ansible/ansible.cfg'].find(existsSync);
}

/** The environment, with a file's settings as the variables that would outrank them. It is for reading, not passing on. */
export function effectiveSettings(file: string | undefined, env: Environment): Environment {
  if (file === undefined) return env;
  const config = parseAnsibleConfig(readFileSync(file));
  const found = (table: Record<string, string[]>, read: (text: string) => string): [string, string][] =>
    Object.entries(table).flatMap(([variable, names]) => {
      const text = names.map((name) => config.get(name)).find((value) => value !== undefined);
      return text === undefined ? [] : [[variable, read(text)]];
    });
  const paths = (text: string): string =>
    listed(text, ':')
      .map((path) => absolute(path, dirname(file), env))
      .join(':');
  return { ...Object.fromEntries([...found(SETTINGS, (text) => text), ...found(PATH_SETTINGS, paths)]), ...env };
}

function absolute(path: string, base: string, env: Environment): string {
  // Ansible expands these itself.
  if (/^\$|^\{\{/.test(path)) return path;
  return resolve(
    base,
    path.replace(/^~(?=\/|$)/, () => env.HOME ?? homedir()),
  );
}
