import { refusal } from '../diagnostics/diagnostic.js';
import { applyPlan, planFor, type Planned } from '../engine/apply-plan.js';
import { loadDesired, reloadRevision, withRecipe } from '../engine/load.js';
import {
  confirmPlan,
  refuseUnknownDeployment,
  requireState,
  withLockedState,
  type LockedState,
} from '../engine/open-state.js';
import { say, warn, type RunOptions, type SteeringOptions, type TemplateOptions } from '../engine/options.js';
import type { PlanReport } from '../engine/plan-report.js';
import { withRunner, type LazyRunner } from '../engine/runner.js';
import { checkSavedPlan, readSavedPlan } from '../engine/saved-plan.js';
import { isBegun } from '../records/record.js';
import { KEYS, type Run } from '../storage/documents.js';
import { isDeploying } from '../storage/retention.js';
import { planDestroy, tearDown } from './undeploy.js';

export interface UpdateOptions extends RunOptions, TemplateOptions, SteeringOptions {
  /** A file saved by `plan`, which then stands for the template, inputs and steering. */
  readonly planFile?: string;
}

export interface RollbackOptions extends RunOptions, Pick<SteeringOptions, 'onImmutable'> {
  /** A number from the history. Default: the last successful run with another revision than the current one. */
  readonly run?: number;
}

/** Takes the deployment, whatever state it is in, to the template. */
export function update(options: UpdateOptions = {}): Promise<PlanReport> {
  return withRunner(options, (runner) =>
    withLockedState('update', options, async (session) => {
      if (options.planFile !== undefined) return applySaved(options.planFile, session, runner, options);
      if (options.template === undefined) await refuseUnknownDeployment(session);
      const willRun = session.last?.finished === false || ![...session.records.values()].some(isBegun);
      const desired = await loadDesired(options, session, willRun ? runner.warmUp : undefined);
      const { targets, replace, onImmutable } = options;
      return apply(
        'update',
        planFor(session.records, desired, { targets, replace, onImmutable }),
        session,
        runner,
        options,
      );
    }),
  );
}

/** Updates to the revision of an earlier run. */
export function rollback(options: RollbackOptions = {}): Promise<PlanReport> {
  return withRunner(options, (runner) =>
    withLockedState('rollback', options, async (session) => {
      await requireState(session);
      const { deployment } = session;
      const [number, revision] = revisionToRestore(session, options.run);
      const desired = await reloadRevision(
        deployment.readRevision(revision).recipe,
        deployment.readContent,
        options,
        session,
      );
      say(options, `Rolling back to run ${number}.`);
      const pinned = withRecipe(desired, { ...desired.revision.recipe, pinned: true });
      return apply(
        'rollback',
        planFor(session.records, pinned, { onImmutable: options.onImmutable }),
        session,
        runner,
        options,
      );
    }),
  );
}

function revisionToRestore({ deployment }: LockedState, asked: number | undefined): [run: number, revision: number] {
  const isEarlier = (run: Run): boolean =>
    isDeploying(run) && run.outcome === 'succeeded' && run.revision !== deployment.header?.revision;
  const [number, run] =
    [...deployment.runs()].findLast(([it, run]) => (asked === undefined ? isEarlier(run) : it === asked)) ?? [];
  if (number !== undefined && run?.revision !== undefined && deployment.documents.has(KEYS.revision + run.revision))
    return [number, run.revision];
  const message =
    asked === undefined
      ? 'There is no earlier successful run to roll back to'
      : `There is no run ${asked} in the history`;
  throw refusal('unknown-run', message, "See 'opera history'.");
}

async function apply(
  command: string,
  planned: Planned,
  session: LockedState,
  runner: LazyRunner,
  options: RunOptions,
): Promise<PlanReport> {
  const { report } = planned;
  warn(options, report.warnings);
  await confirmPlan(options, planned.plan.changes, report);
  await applyPlan(
    planned,
    { command, advice: "Mend the cause, then run 'opera update' again to finish." },
    session,
    runner,
    options,
  );
  if (report.changes.length === 0) say(options, 'No changes.');
  return report;
}

async function applySaved(
  file: string,
  session: LockedState,
  runner: LazyRunner,
  options: UpdateOptions,
): Promise<PlanReport> {
  const saved = await readSavedPlan(file, session, options);
  // Saving the plan and naming it here is the approval.
  const approved = { ...options, confirm: undefined };
  if (!saved.revision) {
    const planned = planDestroy(session);
    checkSavedPlan(file, saved, planned.changes);
    return tearDown(planned, session, runner, approved);
  }
  const planned = planFor(
    session.records,
    await reloadRevision(saved.revision, saved.readContent, options, session),
    saved.steering,
  );
  checkSavedPlan(file, saved, planned.plan.changes);
  return apply('update', planned, session, runner, approved);
}
