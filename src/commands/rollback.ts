import { refusal } from '../diagnostics/diagnostic.js';
import { planFor } from '../engine/apply-plan.js';
import { applyUpdate } from '../engine/apply-update.js';
import { reloadRevision, withRecipe } from '../engine/load.js';
import { withLockedState, type LockedState } from '../engine/open-state.js';
import { say, type RunOptions, type SteeringOptions } from '../engine/options.js';
import type { PlanReport } from '../engine/plan-report.js';
import { requireState } from '../engine/require-state.js';
import { withRunner } from '../engine/runner.js';
import { KEYS, type Run } from '../storage/documents.js';
import { isDeploying } from '../storage/retention.js';

export interface RollbackOptions extends RunOptions, Pick<SteeringOptions, 'onImmutable'> {
  /** A number from the history. Default: the last successful run with another revision than the current one. */
  readonly run?: number;
}

/** Updates to the revision of an earlier run. */
export function rollback(options: RollbackOptions = {}): Promise<PlanReport> {
  return withRunner(options, (runner) =>
    withLockedState('rollback', options, async (state) => {
      await requireState(state);
      const { reader } = state;
      const [number, revision] = revisionToRestore(state, options.run);
      const desired = await reloadRevision(reader.readRevision(revision).recipe, reader.readContent, options, state);
      say(options, `Rolling back to run ${number}.`);
      const pinned = withRecipe(desired, { ...desired.revision.recipe, pinned: true });
      return applyUpdate(
        'rollback',
        planFor(state, pinned, { onImmutable: options.onImmutable }),
        state,
        runner,
        options,
      );
    }),
  );
}

function revisionToRestore({ reader }: LockedState, asked: number | undefined): [run: number, revision: number] {
  const isEarlier = (run: Run): boolean =>
    isDeploying(run) && run.outcome === 'succeeded' && run.revision !== reader.header?.revision;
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
