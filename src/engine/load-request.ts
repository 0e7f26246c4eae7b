import { refusal } from '../diagnostics/diagnostic.js';
import type { InputLayer, LoadRequest, TemplateSource } from '../loader/request.js';
import { isSetAside } from '../model/instance-id.js';
import type { ContentReader, SourceSet } from '../model/sources.js';
import { servingBindings } from '../records/generations.js';
import { isBegun, isNode, type Records } from '../records/record.js';
import type { Recipe } from '../storage/documents.js';
import { sha256 } from '../support/sha256.js';
import { inputsJinjaOf, singleLayers, vaultOpener } from './inputs.js';
import { environmentOf, templateOf, type CommonOptions, type TemplateOptions } from './options.js';

/** What supplies the parts of a request that the options leave out. */
export interface Deployed {
  readonly recipe?: Recipe;
  readonly records: Records;
  readonly readContent: ContentReader;
  /** Where to read a set of the recipe's sources. Default: its stored copy. */
  readonly locate?: (set: SourceSet) => TemplateSource;
}

export const NOTHING_DEPLOYED: Deployed = {
  records: new Map(),
  readContent: () => Promise.reject(new Error('Nothing is deployed, so no file is stored')),
};

/** `baseInputs` lie under the single inputs of the options and of their environment. */
export function loadRequest(
  purpose: LoadRequest['purpose'],
  options: TemplateOptions & CommonOptions,
  baseInputs: readonly InputLayer[],
  { recipe, records, readContent, locate = (stored) => ({ stored }) }: Deployed,
): LoadRequest {
  const env = environmentOf(options);
  const sourceOf = (path: string | undefined, set: SourceSet | undefined): TemplateSource | undefined =>
    path !== undefined ? { path } : set && locate(set);
  const template = sourceOf(templateOf(options), recipe?.sources.template);
  if (!template)
    throw refusal(
      'no-template',
      'There is no root_file in storage.',
      "Name a template, as in 'opera deploy service.yaml'.",
    );
  const profilePaths = [...(options.profilePaths ?? []), ...(env.OPERA_PROFILE_PATH?.split(':').filter(Boolean) ?? [])];
  const inherited = templateOf(options) === undefined ? recipe?.settings : undefined;
  return {
    purpose,
    template,
    substitutes: options.substitutes?.length
      ? options.substitutes.map((path) => ({ path }))
      : (recipe?.sources.substitutes.map(locate) ?? []),
    profilePaths:
      profilePaths.length > 0 ? profilePaths.map((path) => ({ path })) : (recipe?.sources.profiles.map(locate) ?? []),
    inventory: sourceOf(options.inventory, recipe?.sources.inventory),
    inputs: [...baseInputs, ...singleLayers(options, env)],
    privateFiles: [...(options.config ? [options.config, ...options.config.environments.values()] : [])].flatMap(
      ({ inputs, sshIdentityFile }) => [...inputs, ...(sshIdentityFile === undefined ? [] : [sshIdentityFile])],
    ),
    openVaults: vaultOpener(env),
    inputsJinja: inputsJinjaOf(options.inputsJinja, env) ?? recipe?.settings.inputsJinja,
    lenient: lenienceOf(options, env) ?? recipe?.settings.lenient === true,
    allowDangling: options.allowDangling || inherited?.allowDangling === true,
    offline: options.offline === true,
    env,
    bindings: servingBindings(records),
    deployedNodes: [...records.values()]
      .filter(isNode)
      .filter((record) => isBegun(record) && !isSetAside(record.spec.id))
      .map(({ spec }) => spec),
    downloads: recipe?.sources.downloads ?? [],
    readStored: readContent,
    digestOf: sha256,
  };
}

function lenienceOf(
  { lenient, strict }: TemplateOptions,
  { OPERA_LENIENT: setting }: NodeJS.ProcessEnv,
): boolean | undefined {
  if (strict || lenient) return !strict;
  if (!setting) return undefined;
  if (/^(1|true|yes|on)$/i.test(setting)) return true;
  if (/^(0|false|no|off)$/i.test(setting)) return false;
  throw refusal('bad-setting', `OPERA_LENIENT must be true or false, not '${setting}'`);
}
