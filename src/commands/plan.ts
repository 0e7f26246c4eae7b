import { planFor } from '../engine/apply-plan.js';
import { loadDesired } from '../engine/load.js';
import { withState } from '../engine/open-state.js';
import {
  steeringOf,
  templateOf,
  type StateOptions,
  type SteeringOptions,
  type TemplateOptions,
} from '../engine/options.js';
import { readDiffs } from '../engine/plan-diffs.js';
import { reportOn, type PlanReport } from '../engine/plan-report.js';
import { withForecast } from '../engine/preflight/preflight.js';
import { refuseUnknownDeployment } from '../engine/require-state.js';
import { writeSavedPlan } from '../engine/saved-plan.js';
import { findingsOf, planDestroy } from '../engine/tear-down.js';

export interface PlanOptions extends StateOptions, TemplateOptions, SteeringOptions {
  /** Previews an undeploy. */
  readonly destroy?: boolean;
  /** Saves the plan to this file, for `update`. */
  readonly out?: string;
  /** Adds the texts of the edited files, as `diffs`. */
  readonly diff?: boolean;
  /** Masks no secret. */
  readonly showSensitive?: boolean;
}

/** What `update` would do. It changes nothing, and takes no lock. */
export function plan(options: PlanOptions = {}): Promise<PlanReport> {
  return withState(options, async (state) => {
    const { out, destroy, targets } = options;
    if (destroy || templateOf(options) === undefined) await refuseUnknownDeployment(state);
    const secrets = options.showSensitive ? undefined : state.secrets;
    if (destroy) {
      const planned = planDestroy(state, targets);
      if (out !== undefined)
        await writeSavedPlan(out, { steering: { targets }, changes: planned.changes }, state, options);
      return withForecast(reportOn(findingsOf(planned), secrets), { plan: planned }, state, options);
    }
    const steering = steeringOf(options);
    const { desired, plan: planned, findings } = planFor(state, await loadDesired(options, state), steering);
    if (out !== undefined) await writeSavedPlan(out, { desired, steering, changes: planned.changes }, state, options);
    const report = await withForecast(reportOn(findings, secrets), { plan: planned, desired }, state, options);
    const diffs = options.diff ? await readDiffs(findings, desired.readContent, secrets) : [];
    return diffs.length > 0 ? { ...report, diffs } : report;
  });
}
