import { promises } from 'node:fs';
import { messageOf, refusal } from '../diagnostics/diagnostic.js';
import type { InputLayer, VaultOpener } from '../loader/request.js';
import type { KnownSecrets } from '../secrets/known-secrets.js';
import { fromPlain } from '../values/plain.js';
import { lacksEnvironment } from './config/configuration.js';
import { refuseOthersInputs } from './config/keep-apart.js';
import { environmentOf, type CommonOptions, type InputOptions } from './options.js';

const PREFIX = 'OPERA_INPUT_';

/** A template's inputs files: the configuration's, then those of the options. With no environment chosen, it gives none. */
export function withConfiguredFiles({ config, inputFiles = [] }: InputOptions & CommonOptions): InputOptions {
  if (!config || lacksEnvironment(config)) return { inputFiles };
  refuseOthersInputs(
    inputFiles.map((file) => (typeof file === 'string' ? file : file.name)),
    config,
  );
  return { inputFiles: [...config.inputs, ...inputFiles] };
}

export async function fileLayers({ inputFiles = [] }: InputOptions): Promise<InputLayer[]> {
  return Promise.all(
    inputFiles.map(async (file): Promise<InputLayer> => {
      if (typeof file !== 'string') return { kind: 'file', ...file };
      const content = await promises.readFile(file).catch((thrown: unknown) => {
        throw refusal('unreadable-file', `Cannot read the inputs file ${file}: ${messageOf(thrown)}`);
      });
      return { kind: 'file', name: file, content };
    }),
  );
}

/**
 * What the configuration's sources give, one at a time, as each may ask for a password.
 * A source whose input is also given singly is not read. `secrets` are kept out of its errors.
 */
export async function sourceLayers(
  options: InputOptions & CommonOptions,
  secrets: KnownSecrets,
): Promise<InputLayer[]> {
  const given = new Set(
    singleLayers(options, environmentOf(options)).flatMap((layer) =>
      layer.kind === 'values' ? layer.values.map(([name]) => name) : [layer.name],
    ),
  );
  const layers: InputLayer[] = [];
  for (const source of options.sources ?? []) if (!given.has(source.name)) layers.push(await source.read(secrets));
  return layers;
}

export const vaultOpener =
  (env: NodeJS.ProcessEnv): VaultOpener =>
  async (vaulted, project) =>
    (await import('../runners/ansible/vault.js')).openVaults(vaulted, project, env);

/** An input that is `undefined` is not given. */
export function givenEntries<Item>(inputs: Readonly<Record<string, Item | undefined>> = {}): [string, Item][] {
  return Object.entries(inputs).filter((pair): pair is [string, Item] => pair[1] !== undefined);
}

/** Variables that name no input are dropped, as one environment often serves several templates. */
export function singleLayers({ inputTexts, inputs }: InputOptions, env: NodeJS.ProcessEnv): InputLayer[] {
  const variables = Object.entries(env).filter(([name]) => name.startsWith(PREFIX));
  const values = givenEntries(inputs).map(([name, plain]) => [name, fromPlain(plain)] as const);
  return [
    ...variables.map(([from, text = '']): InputLayer => ({
      kind: 'text',
      name: from.slice(PREFIX.length),
      text,
      from,
      optional: true,
    })),
    ...givenEntries(inputTexts).map(([name, text]): InputLayer => ({ kind: 'text', name, text, from: '--input' })),
    ...(values.length > 0 ? [{ kind: 'values', values, from: 'the given inputs' } as const] : []),
  ];
}

export function inputsJinjaOf(chosen: boolean | undefined, env: NodeJS.ProcessEnv): boolean | undefined {
  const setting = env.OPERA_INPUTS_JINJA?.toLowerCase();
  if (chosen !== undefined || !setting) return chosen;
  if (setting !== 'on' && setting !== 'off')
    throw refusal('bad-setting', `OPERA_INPUTS_JINJA must be on or off, not '${setting}'`);
  return setting === 'on';
}
