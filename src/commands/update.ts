import { afterSavedPlan, afterUpdate } from '../engine/advice.js';
import { planFor } from '../engine/apply-plan.js';
import { applyUpdate } from '../engine/apply-update.js';
import { refuseOtherInputs } from '../engine/ephemeral-inputs.js';
import { loadDesired, reloadRevision } from '../engine/load.js';
import { withLockedState, type LockedState } from '../engine/open-state.js';
import {
  steeringOf,
  templateOf,
  type KeepGoingOptions,
  type RunOptions,
  type SteeringOptions,
  type TemplateOptions,
} from '../engine/options.js';
import type { PlanReport } from '../engine/plan-report.js';
import { refuseUnknownDeployment } from '../engine/require-state.js';
import { withRunner, type LazyRunner } from '../engine/runner.js';
import { checkSavedPlan, readSavedPlan } from '../engine/saved-plan.js';
import { planDestroy, tearDown } from '../engine/tear-down.js';
import { isBegun } from '../records/record.js';

export interface UpdateOptions extends RunOptions, KeepGoingOptions, TemplateOptions, SteeringOptions {
  /** A file saved by `plan`, which then stands for the template, the steering and all inputs but ephemeral ones. */
  readonly planFile?: string;
}

/** Takes the deployment, whatever state it is in, to the template. */
export function update(options: UpdateOptions = {}): Promise<PlanReport> {
  return withRunner(options, (runner) =>
    withLockedState('update', options, async (state) => {
      if (options.planFile !== undefined) return applySaved(options.planFile, state, runner, options);
      if (templateOf(options) === undefined) await refuseUnknownDeployment(state);
      const willRun = state.last?.finished === false || ![...state.records.values()].some(isBegun);
      const desired = await loadDesired(options, state, willRun ? runner.warmUp : undefined);
      const steering = steeringOf(options);
      return applyUpdate(
        { command: 'update', advice: afterUpdate(steering) },
        planFor(state, desired, steering),
        state,
        runner,
        options,
      );
    }),
  );
}

async function applySaved(
  file: string,
  state: LockedState,
  runner: LazyRunner,
  options: UpdateOptions,
): Promise<PlanReport> {
  const saved = await readSavedPlan(file, state, options);
  refuseOtherInputs(options, saved.revision ?? state.revision?.recipe);
  // Saving the plan and naming it here is the approval.
  const approved = { ...options, confirm: undefined };
  if (!saved.revision) {
    const planned = planDestroy(state, saved.steering.targets);
    checkSavedPlan(file, saved, planned.changes);
    return tearDown(planned, state, runner, approved);
  }
  const planned = planFor(
    state,
    await reloadRevision(saved.revision, saved.readContent, options, state),
    saved.steering,
  );
  checkSavedPlan(file, saved, planned.plan.changes);
  return applyUpdate(
    { command: 'update', advice: afterSavedPlan(file, saved.steering) },
    planned,
    state,
    runner,
    approved,
  );
}
