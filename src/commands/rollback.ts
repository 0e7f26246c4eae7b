import { refusal, warning, type Diagnostic } from '../diagnostics/diagnostic.js';
import { afterRollback } from '../engine/advice.js';
import { planFor, type Planned } from '../engine/apply-plan.js';
import { applyUpdate } from '../engine/apply-update.js';
import { givenEntries } from '../engine/inputs.js';
import { reloadRevision, withRecipe } from '../engine/load.js';
import { withLockedState, withState, type OpenState } from '../engine/open-state.js';
import { say, type InputOptions, type RunOptions, type SteeringOptions } from '../engine/options.js';
import type { PlanReport } from '../engine/plan-report.js';
import { withForecast } from '../engine/preflight/preflight.js';
import { requireState } from '../engine/require-state.js';
import { withRunner } from '../engine/runner.js';
import { digestsOf } from '../model/sources.js';
import type { Change } from '../planner/change.js';
import { leftPending, withRenamesUndone, type PastChange } from '../planner/rollback.js';
import { KEYS, type Recipe, type Run } from '../storage/documents.js';
import { isDeploying } from '../storage/retention.js';
import { shellWord } from '../support/shell-word.js';
import { listed } from '../support/words.js';
import { sameValue } from '../values/meaning.js';
import { ANY } from '../values/schema.js';
import { entry, hasSensitive, map } from '../values/value.js';

/** Single inputs override those of the earlier run. Inputs files and the environment supply only ephemeral ones. */
export interface RollbackOptions extends RunOptions, InputOptions, Pick<SteeringOptions, 'onImmutable'> {
  /** A number from the history. Default: the last successful run with other files or inputs than the current ones. */
  readonly run?: number;
}

/** Takes back what the runs after an earlier one changed. */
export function rollback(options: RollbackOptions = {}): Promise<PlanReport> {
  return withRunner(options, (runner) =>
    withLockedState('rollback', options, async (state) => {
      const { number, planned } = await planRollback(state, options);
      say(options, `Rolling back to run ${number}.`);
      const isStored = (name: string): boolean => !planned.desired.topology.ephemeral?.includes(name);
      const advice = afterRollback(
        number,
        { onImmutable: options.onImmutable },
        overriddenBy(options).filter(isStored),
      );
      return applyUpdate({ command: 'rollback', advice }, planned, state, runner, options);
    }),
  );
}

/** What `rollback` would do. It changes nothing, and takes no lock. */
export function previewRollback(options: RollbackOptions = {}): Promise<PlanReport> {
  return withState(options, async (state) => {
    const { number, planned } = await planRollback(state, options);
    say(options, `A rollback would go back to run ${number}.`);
    return withForecast(planned.report, planned, state, options);
  });
}

async function planRollback(state: OpenState, options: RollbackOptions): Promise<{ number: number; planned: Planned }> {
  const current = await requireState(state);
  const { reader, records } = state;
  const { inputTexts, inputs, onImmutable } = options;
  const [number, revision] = revisionToRestore(state, current.recipe, options.run);
  const { recipe } = reader.readRevision(revision);
  const loaded = await reloadRevision(recipe, reader.readContent, options, state, { inputTexts, inputs });
  const since = [...reader.runs()]
    .flatMap(([later, run]) => (later > number ? run.changes : []))
    .filter(({ action }) => action !== 'trust');
  const topology = withRenamesUndone(loaded.topology, records, since);
  const desired = { ...withRecipe(loaded, { ...loaded.revision.recipe, pinned: true }), topology };
  const exclude = leftPending(topology, records, since);
  const planned = planFor(state, desired, { onImmutable, exclude });
  const warnings = [
    ...planned.report.warnings,
    ...secretsTakenBack(current.recipe, desired.revision.recipe, overriddenBy(options)),
    ...beyondOurCare(planned.plan.changes, since),
    ...(exclude.length > 0 ? [stayPending(exclude, number)] : []),
  ];
  return { number, planned: { ...planned, report: { ...planned.report, warnings } } };
}

function overriddenBy({ inputTexts, inputs }: InputOptions): string[] {
  return [...givenEntries(inputTexts), ...givenEntries(inputs)].map(([name]) => name);
}

/** A secret is often rotated because it leaked, and a plan does not show its values. */
function secretsTakenBack(current: Recipe, earlier: Recipe, overridden: readonly string[]): Diagnostic[] {
  const names = new Set([...current.inputs, ...earlier.inputs].map(([name]) => name));
  return [...names].flatMap((name) => {
    const [now, then] = [entry(current.inputs, name), entry(earlier.inputs, name)];
    const isSecret = hasSensitive(now) || hasSensitive(then);
    if (!now || !isSecret || overridden.includes(name) || sameValue(now, then, ANY)) return [];
    const message = `The rollback takes the sensitive input '${name}' back to an earlier value`;
    return [warning('rolled-back-secret', message, `If it was rotated, keep the new one with --input ${name}=VALUE.`)];
  });
}

/** To take back an import or a forget is not to undo it: the thing itself would be deleted, or created a second time. */
function beyondOurCare(changes: readonly Change[], since: readonly PastChange[]): Diagnostic[] {
  const [first, last] = [since.toReversed(), since].map((past) => new Map(past.map(({ id, action }) => [id, action])));
  return changes.flatMap(({ id, kind, action }) => {
    if (action === 'delete' && first!.get(id) === 'import') {
      const hint = `To keep it running, first forget it with 'opera state rm ${shellWord(id)}'.`;
      return warning('rolled-back', `The rollback deletes ${id}, which was imported`, hint);
    }
    if (action !== 'create' || kind !== 'node' || last!.get(id) !== 'forget') return [];
    const hint = `If it still exists, first adopt it with 'opera import ${shellWord(id)} TEMPLATE'.`;
    return warning('rolled-back', `The rollback creates ${id}, which was forgotten and not deleted`, hint);
  });
}

function stayPending(ids: readonly string[], run: number): Diagnostic {
  const message = `No run after run ${run} changed ${listed(ids, ', ', 10)}, so what differs there stays pending`;
  return warning('changes-pending', message, "See it with 'opera plan' after the rollback.");
}

function isSameRecipe(a: Recipe, b: Recipe): boolean {
  const filesOf = ({ sources }: Recipe): string => {
    const { entry: main, files } = sources.template;
    return JSON.stringify([main, files.map(({ path, digest }) => [path, digest]).sort(), digestsOf(sources).sort()]);
  };
  return filesOf(a) === filesOf(b) && sameValue(map(a.inputs), map(b.inputs), ANY);
}

function revisionToRestore(
  { reader }: OpenState,
  current: Recipe,
  asked: number | undefined,
): [run: number, revision: number] {
  // A newer release stores the same files and inputs as a revision of its own.
  const isCurrent = ({ revision }: Run): boolean =>
    reader.documents.has(KEYS.revision + revision) && isSameRecipe(reader.readRecipe(revision!), current);
  const isEarlier = (run: Run): boolean => isDeploying(run) && run.outcome === 'succeeded' && !isCurrent(run);
  const [number, run] =
    [...reader.runs()].findLast(([it, run]) => (asked === undefined ? isEarlier(run) : it === asked)) ?? [];
  if (number !== undefined && run?.revision !== undefined && reader.documents.has(KEYS.revision + run.revision))
    return [number, run.revision];
  const message =
    asked === undefined
      ? 'There is no earlier successful run to roll back to'
      : `There is no run ${asked} in the history`;
  throw refusal('unknown-run', message, "See 'opera history'.");
}
