import { existsSync, promises } from 'node:fs';
import { homedir } from 'node:os';
import { isAbsolute, join, resolve } from 'node:path';
import { OperaError, error, hasErrors, messageOf, refusal } from '../../diagnostics/diagnostic.js';
import { suggest } from '../../diagnostics/suggest.js';
import type { ConfigEntry, ConfigFile } from '../../parser/config-file.js';
import { CONFIG_FILE, defaultStateFolder } from '../../support/file-names.js';

/** Where the configuration puts a state, unless a flag or variable says otherwise. */
export interface ConfiguredStore {
  /** Also the local side of `state push` and `state pull`. */
  readonly folder: string;
  readonly url?: string;
  readonly deployment?: string;
}

/** What a configuration file says for one environment, or for none. Paths are from the working folder. */
export interface EnvironmentSettings extends Omit<ConfigEntry, 'instancePath' | 'stateUrl' | 'deployment'> {
  readonly store: ConfiguredStore;
}

/** A configuration file, seen from the environment that was chosen. */
export interface Configuration extends EnvironmentSettings {
  readonly path: string;
  readonly environment?: string;
  readonly environments: ReadonlyMap<string, EnvironmentSettings>;
}

/** Reads the configuration file of `folder`, if it has one. Its parser is loaded only then. */
export async function readConfiguration(folder: string, environment?: string): Promise<Configuration | undefined> {
  const path = join(folder, CONFIG_FILE);
  if (!existsSync(path)) {
    if (environment === undefined) return undefined;
    const hint = existsSync(path.replace(/yaml$/, 'yml'))
      ? `Rename opera.config.yml to ${CONFIG_FILE}.`
      : 'Run opera in the folder that holds it, or name no environment.';
    throw refusal('unknown-environment', `There is no ${path} to define the environment '${environment}'`, hint);
  }
  const { top, environments: entries } = await parse(path);
  const environments = new Map([...entries].map(([name, own]) => [name, settingsOf(folder, top, own, name)]));
  refuseSharedStores(environments);
  const settings = environment === undefined ? settingsOf(folder, top) : environments.get(environment);
  if (settings) return { ...settings, path, environment, environments };
  const names = [...environments.keys()];
  const hints = [suggest(environment!, names), `It has: ${names.join(', ') || 'none'}.`];
  throw refusal('unknown-environment', `${path} has no environment '${environment}'`, hints.filter(Boolean).join(' '));
}

/** Whether the file has environments, and none was chosen. */
export const lacksEnvironment = ({ environment, environments }: Configuration): boolean =>
  environment === undefined && environments.size > 0;

async function parse(path: string): Promise<ConfigFile> {
  const [{ decodeText }, { parseYaml }, { readConfigFile }] = await Promise.all([
    import('../../source/text.js'),
    import('../../source/yaml.js'),
    import('../../parser/config-file.js'),
  ]);
  const content = await promises.readFile(path).catch((thrown: unknown) => {
    throw refusal('unreadable-file', `Cannot read ${path}: ${messageOf(thrown)}`);
  });
  const { tree, diagnostics } = parseYaml(decodeText(path, content, 'template'));
  const file = readConfigFile(tree);
  if (hasErrors(diagnostics)) throw new OperaError(diagnostics);
  return file;
}

function settingsOf(folder: string, top: ConfigEntry, own?: ConfigEntry, name?: string): EnvironmentSettings {
  const given = Object.entries(own ?? {}).filter(([, value]) => value !== undefined);
  const { instancePath, stateUrl, deployment, ...entry }: ConfigEntry = { ...top, ...Object.fromEntries(given) };
  const locate = (path: string): string =>
    path.startsWith('~/') ? join(homedir(), path.slice(1)) : isAbsolute(path) ? path : join(folder, path);
  const sources = [...new Map([...top.sources, ...(own?.sources ?? [])])];
  return {
    ...entry,
    template: entry.template && locate(entry.template),
    inputs: [...top.inputs, ...(own?.inputs ?? [])].map(locate),
    sources: sources.map(([input, source]) => [
      input,
      source.kind === 'output' ? { ...source, project: locate(source.project) } : source,
    ]),
    substitutes: entry.substitutes?.map(locate),
    profilePaths: entry.profilePaths?.map(locate),
    inventory: entry.inventory && locate(entry.inventory),
    sshIdentityFile: entry.sshIdentityFile && locate(entry.sshIdentityFile),
    store: {
      folder: locate(instancePath ?? defaultStateFolder(name)),
      // An environment's own folder wins over the top level's database.
      ...(own?.instancePath === undefined && { url: stateUrl, deployment }),
    },
  };
}

function refuseSharedStores(environments: ReadonlyMap<string, EnvironmentSettings>): void {
  const owners = new Map<string, string>();
  for (const [name, { store, location }] of environments) {
    const { folder, url, deployment } = store;
    const key = (url ?? deployment) === undefined ? resolve(folder) : JSON.stringify([url, deployment ?? name]);
    const owner = owners.get(key);
    if (owner !== undefined) {
      const message = `The environments '${owner}' and '${name}' would share one state.`;
      const hint = "Give each its own 'deployment' or 'instance_path', or leave those keys out.";
      throw new OperaError([{ ...error('bad-config', message, hint), location }]);
    }
    owners.set(key, name);
  }
}
