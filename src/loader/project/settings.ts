import { posix } from 'node:path';
import { leavesRoot } from '../../source/address.js';
import { listed, type AnsibleConfig } from '../../source/ansible-config.js';

/** The paths in a project's `ansible.cfg`. A relative one is normalised, and starts at the project. */
export interface ProjectSettings {
  readonly roles: readonly string[];
  readonly collections: readonly string[];
  readonly plugins: readonly { readonly kind: string; readonly path: string }[];
  readonly inventories: readonly string[];
  readonly passwordFiles: readonly string[];
  /** What Ansible itself writes, and wants to find again. */
  readonly written: readonly string[];
  /** Every path that playbooks are read from or depend on, by the name of its setting. */
  readonly read: readonly { readonly setting: string; readonly path: string }[];
}

export function settingsOf(config: AnsibleConfig): ProjectSettings {
  const paths = (key: string, separator: ':' | ',' = ':'): string[] =>
    listed(config.get(`defaults.${key}`), separator).map(normalise);
  const pluginKeys = [...config.keys()].flatMap(
    (name) => /^defaults\.(\w+_plugins|library|module_utils)$/.exec(name)?.[1] ?? [],
  );
  const inventories = paths('inventory', ',');
  const identities = listed(config.get('defaults.vault_identity_list'), ',').map((id) =>
    normalise(id.replace(/^[^@]*@/, '')),
  );
  const cachesInFiles = /(jsonfile|yaml|pickle)$/.test(config.get('defaults.fact_caching') ?? '');
  const readKeys = ['roles_path', 'collections_path', 'collections_paths', 'private_key_file', ...pluginKeys];
  return {
    roles: paths('roles_path'),
    collections: [...paths('collections_path'), ...paths('collections_paths')],
    plugins: pluginKeys.flatMap((kind) => paths(kind).map((path) => ({ kind, path }))),
    inventories,
    passwordFiles: [
      ...['vault', 'become', 'connection'].flatMap((kind) => paths(`${kind}_password_file`)),
      ...identities,
    ],
    written: [
      ...paths('log_path'),
      ...(cachesInFiles ? paths('fact_caching_connection').map((path) => `${path}/`) : []),
    ],
    read: readKeys.flatMap((setting) => paths(setting).map((path) => ({ setting, path }))),
  };
}

/** It means the same wherever the project is. */
export function isAbsolute(path: string): boolean {
  return /^[/~$]/.test(path);
}

export function isInside(path: string): boolean {
  return !isAbsolute(path) && !leavesRoot(path);
}

function normalise(path: string): string {
  return posix.normalize(path.replace(/^(\{\{CWD\}\}|\$PWD|\$\{PWD\})/, '.')).replace(/(?<=.)\/$/, '');
}
