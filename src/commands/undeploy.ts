import { refusal } from '../diagnostics/diagnostic.js';
import { confirm } from '../engine/confirm.js';
import { refuseOtherInputs } from '../engine/ephemeral-inputs.js';
import { withLockedState } from '../engine/open-state.js';
import { say, type InputOptions, type KeepGoingOptions, type RunOptions } from '../engine/options.js';
import type { PlanReport } from '../engine/plan-report.js';
import { refuseUnknownDeployment } from '../engine/require-state.js';
import { withRunner } from '../engine/runner.js';
import { planDestroy, tearDown } from '../engine/tear-down.js';
import { isBegun } from '../records/record.js';
import { statusOf } from '../records/status.js';

export interface UndeployOptions extends RunOptions, KeepGoingOptions, InputOptions {
  /** Finishes an interrupted undeploy, or cleans up after a failed deploy. */
  readonly resume?: boolean;
  /** Tears down only these nodes, and what depends on them. */
  readonly targets?: readonly string[];
}

/** Tears everything down as it was deployed. It reads no template. */
export function undeploy(options: UndeployOptions = {}): Promise<PlanReport> {
  return withRunner(options, (runner) =>
    withLockedState('undeploy', options, async (state) => {
      await refuseUnknownDeployment(state);
      refuseOtherInputs(options, state.revision?.recipe);
      const status = statusOf(state.records, state.last, false);
      if ((!state.revision || status === 'undeployed') && ![...state.records.values()].some(isBegun)) {
        say(
          options,
          state.revision ? 'All instances have already been undeployed.' : 'There is no root_file in storage.',
        );
        return { changes: [], warnings: [] };
      }
      // Naming a target says what to do with an unfinished run, as --resume does.
      if (status === 'error' && !options.resume && !options.targets?.length) {
        throw refusal(
          'unfinished',
          'The instance model already exists, and its last run did not finish',
          'Use --resume/-r to tear down whatever was begun.',
        );
      }
      const planned = planDestroy(state, options.targets);
      if (status === 'error' && planned.targets.length === 0)
        await confirm(options, { text: 'Resuming tears down every instance that was begun.' });
      return tearDown(planned, state, runner, options);
    }),
  );
}
