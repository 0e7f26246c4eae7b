import { planFor } from '../engine/apply-plan.js';
import { apply } from '../engine/apply-update.js';
import { loadDesired, reloadRevision } from '../engine/load.js';
import { withLockedState, type LockedState } from '../engine/open-state.js';
import type { RunOptions, SteeringOptions, TemplateOptions } from '../engine/options.js';
import type { PlanReport } from '../engine/plan-report.js';
import { refuseUnknownDeployment } from '../engine/require-state.js';
import { withRunner, type LazyRunner } from '../engine/runner.js';
import { checkSavedPlan, readSavedPlan } from '../engine/saved-plan.js';
import { planDestroy, tearDown } from '../engine/tear-down.js';
import { isBegun } from '../records/record.js';

export interface UpdateOptions extends RunOptions, TemplateOptions, SteeringOptions {
  /** A file saved by `plan`, which then stands for the template, inputs and steering. */
  readonly planFile?: string;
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
