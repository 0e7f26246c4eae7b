import { attempt } from '../diagnostics/attempt.js';
import { OperaError, error, refusal, warning } from '../diagnostics/diagnostic.js';
import { KEYS } from '../storage/documents.js';
import { Repair, type Repaired } from '../storage/repair/repair.js';
import type { Snapshot, StateStore } from '../storage/store.js';
import { entry } from '../values/value.js';
import { loadDesired, reloadRevision, withRecipe, type Desired } from './load.js';
import { passphraseOf, type StateOptions, type TemplateOptions } from './options.js';
import { LOST_REVISION_HINT } from './require-state.js';
import { withDefaultsFromFiles, xoperaInputs } from './take-over.js';

/** Works out the state that a repair will leave. It refuses, rather than forget an instance that it could rebuild. */
export async function planRepair(
  store: StateStore,
  found: Snapshot,
  options: StateOptions & TemplateOptions,
): Promise<Repaired> {
  const repair = await Repair.of(store, found, passphraseOf(options));
  if (!repair.hasGaps) return repair.finish();
  const loaded = await attempt(() => loadDeployed(repair, options));
  if (loaded.ok) {
    repair.rebuild(loaded.value.topology, loaded.value.revision);
    return repair.finish();
  }

  const { unrecorded } = repair;
  const repaired = repair.finish();
  const isNews = found.damage.length > 0 || repaired.changes.size > 0;
  if (unrecorded.length > 0 || !isNews) {
    const lost = unrecorded.length > 0 ? `The records of ${unrecorded.join(', ')}` : 'The deployed revision';
    const hint = `Nothing was changed. ${LOST_REVISION_HINT}\nOr forget what is deployed, with 'opera deploy --clean-state'.`;
    throw new OperaError([
      ...loaded.diagnostics,
      error('damaged-state', `${lost} cannot be rebuilt without the deployed template and its inputs`, hint),
    ]);
  }
  if (repaired.reader.revision) return repaired;
  const hint = `${LOST_REVISION_HINT}\nAn undeploy works without, and so does an update that names them.`;
  const lost = warning(
    'lost-revision',
    `The deployed revision is lost, and cannot be rebuilt: ${new OperaError(loaded.diagnostics).message}`,
    hint,
  );
  return { ...repaired, warnings: [...repaired.warnings, lost] };
}

/** From the stored revision if it is there, or else as xOpera's files and the options describe it. */
async function loadDeployed(
  { recipe, records, damaged }: Repair,
  options: StateOptions & TemplateOptions,
): Promise<Desired> {
  const defaults = {
    records,
    revision: recipe && { recipe },
    readContent: damaged.readContent,
    home: damaged.store.folder,
  };
  if (recipe && options.template === undefined) return reloadRevision(recipe, damaged.readContent, options, defaults);
  if (recipe) return loadDesired({ ...options, ...recipe.settings }, defaults);

  const defaulted = withDefaultsFromFiles(options, damaged);
  const rootFile = options.template ?? damaged.documents.get(KEYS.rootFile);
  if (defaulted.template === undefined) throw refusal('no-template', `${rootFile ?? 'The template'} cannot be found`);
  const desired = await loadDesired(defaulted, defaults);
  // A default must not stand in, unnoticed, for a secret that was given.
  const lacking = xoperaInputs(damaged).filter(([name]) => !entry(desired.revision.recipe.inputs, name));
  if (lacking.length > 0)
    throw refusal('lost-input', `No value is given for ${lacking.map(([name]) => name).join(', ')}`);
  return withRecipe(desired, { ...desired.revision.recipe, rootFile: rootFile! });
}
