import { existsSync } from 'node:fs';
import { join, relative, resolve } from 'node:path';
import { attempt } from '../diagnostics/attempt.js';
import { warning } from '../diagnostics/diagnostic.js';
import type { InputLayer, LoadRequest, TemplateSource } from '../loader/request.js';
import { digestsOf, type ContentReader, type SourceSet, type Sources } from '../model/sources.js';
import type { Topology } from '../model/topology.js';
import type { Records } from '../records/record.js';
import { KnownSecrets } from '../secrets/known-secrets.js';
import type { Recipe, Revision } from '../storage/documents.js';
import { hasSensitive } from '../values/value.js';
import { fileLayers, sourceLayers, withConfiguredFiles } from './inputs.js';
import { loadRequest } from './load-request.js';
import { templateOf, warn, type CommonOptions, type InputOptions, type TemplateOptions } from './options.js';

/** A wanted topology, and the revision that would reproduce it. */
export interface Desired {
  readonly topology: Topology;
  readonly revision: Revision;
  readonly readContent: ContentReader;
}

/** What is deployed, which supplies every default. */
export interface LoadDefaults {
  readonly records: Records;
  readonly revision?: Pick<Revision, 'recipe'>;
  readonly readContent: ContentReader;
  /** The local state folder. */
  readonly home?: string;
  /** The same, if a zip is shown unpacked in it. */
  readonly csarHome?: string;
}

export const CSAR_FOLDER = join('csars', 'csar');

/** Loads the given template, or else the deployed one from where it came, or else its stored copy. */
export async function loadDesired(
  options: TemplateOptions & CommonOptions,
  defaults: LoadDefaults,
  onPlaybookSeen?: () => void,
): Promise<Desired> {
  const stored = defaults.revision?.recipe;
  const inherited = templateOf(options) === undefined ? stored : undefined;
  const pathOf = (set: SourceSet): string | undefined => pathOnDisk(set, stored, defaults.home);
  const locate = (set: SourceSet): TemplateSource => {
    if (inherited?.pinned) return { stored: set };
    const path = pathOf(set);
    if (path !== undefined) return { path };
    const message = `${set.origin} is not here, so its stored copy is used`;
    warn(options, [warning('stored-template', message, 'If it has moved, name it on the command line.')]);
    return { stored: set };
  };

  const { givesInputs } = await import('../loader/inputs.js');
  const files = await fileLayers(withConfiguredFiles(options));
  const kept: InputLayer[] = stored
    ? [{ kind: 'values', values: stored.inputs, from: 'the stored inputs', optional: true }]
    : [];
  // As in xOpera, an empty inputs file counts as none.
  const base = [
    ...(files.some(givesInputs) ? files : kept),
    ...(await sourceLayers(options, new KnownSecrets().learnFrom({ inputs: stored?.inputs }))),
  ];
  const request = loadRequest('deploy', options, base, { ...defaults, recipe: stored, locate });
  const typedPath = templateOf(options) ?? stored!.rootFile;
  const desired = await loadRevision({ ...request, onPlaybookSeen }, options, typedPath, defaults);
  if (!inherited?.pinned) return desired;
  if (await differsOnDisk(request, desired.revision.recipe.sources, pathOf)) {
    const message = `After a rollback the stored copy of ${inherited.rootFile} is used, and the files here differ from it`;
    warn(options, [warning('rolled-back', message, 'To use them, name the template on the command line.')]);
  }
  return withRecipe(desired, { ...desired.revision.recipe, pinned: true });
}

/** Where a recipe's sources are now. They may have moved together with the state folder `home`. */
export function pathOnDisk(set: SourceSet, recipe: Recipe | undefined, home: string | undefined): string | undefined {
  const moved = recipe?.home && home ? [resolve(home, relative(recipe.home, set.origin))] : [];
  return [...moved, set.origin].find((candidate) => existsSync(candidate));
}

export function withRecipe(desired: Desired, recipe: Recipe): Desired {
  return { ...desired, revision: { ...desired.revision, recipe } };
}

/** Whether a request for stored copies would load other files from where they came. */
async function differsOnDisk(
  request: LoadRequest,
  loaded: Sources,
  pathOf: (set: SourceSet) => string | undefined,
): Promise<boolean> {
  const onDisk = (source: TemplateSource): TemplateSource => {
    const path = 'stored' in source ? pathOf(source.stored) : undefined;
    return path === undefined ? source : { path };
  };
  const { load } = await import('../loader/load.js');
  const found = await attempt(() =>
    load({
      ...request,
      template: onDisk(request.template),
      substitutes: request.substitutes.map(onDisk),
      profilePaths: request.profilePaths.map(onDisk),
      inventory: request.inventory && onDisk(request.inventory),
      offline: true,
    }),
  );
  return !found.ok || digestsOf(found.value.sources).sort().join() !== digestsOf(loaded).sort().join();
}

/** Loads exactly what a revision was made from, but for the single inputs of `overrides`. */
export async function reloadRevision(
  recipe: Recipe,
  readStored: ContentReader,
  options: CommonOptions,
  defaults: LoadDefaults,
  overrides: InputOptions = {},
): Promise<Desired> {
  const inputs: InputLayer = { kind: 'values', values: recipe.inputs, from: 'the stored inputs' };
  const deployed = { recipe, records: defaults.records, readContent: readStored };
  const request = loadRequest('deploy', { ...overrides, env: {}, offline: true }, [inputs], deployed);
  const desired = await loadRevision(request, options, recipe.rootFile, defaults);
  // Loading says where the state is now, which for a saved plan may be another folder. The rest of the recipe stays.
  return withRecipe(desired, { ...recipe, ...desired.revision.recipe });
}

export async function loadRevision(
  request: LoadRequest,
  options: CommonOptions,
  typedPath: string,
  { home, csarHome }: Pick<LoadDefaults, 'home' | 'csarHome'>,
): Promise<Desired> {
  const { load } = await import('../loader/load.js');
  const { topology, sources, readContent, warnings } = await load(request);
  const secrets = new KnownSecrets().learnFrom(topology);
  options.onInputs?.((name) =>
    topology.inputs.some(([it, value]) => it === name && !hasSensitive(secrets.mark(value))),
  );
  warn(options, warnings);

  const { lenient, allowDangling, inputsJinja } = request;
  const recipe: Recipe = {
    sources,
    rootFile:
      sources.template.kind === 'zip' && csarHome ? join(csarHome, CSAR_FOLDER, sources.template.entry) : typedPath,
    home,
    inputs: topology.inputs,
    ephemeral: topology.ephemeral,
    settings: { lenient, allowDangling, inputsJinja },
  };
  const revision: Revision = {
    recipe,
    order: topology.nodes.map(({ id }) => id),
    outputs: topology.outputs,
    workflows: topology.workflows,
    triggers: topology.triggers,
  };
  return { topology, revision, readContent };
}
