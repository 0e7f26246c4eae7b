import { OperaError, type Diagnostic } from '../diagnostics/diagnostic.js';
import { refuseOtherInputs } from '../engine/ephemeral-inputs.js';
import { withLockedState } from '../engine/open-state.js';
import { say, type InputOptions, type RunOptions } from '../engine/options.js';
import { reportOn, type PlanReport } from '../engine/plan-report.js';
import { attemptRun } from '../engine/record-run.js';
import { requireState } from '../engine/require-state.js';
import { withRunner } from '../engine/runner.js';
import { refreshChanges } from '../planner/refresh-changes.js';
import { scheduleRefresh } from '../workflows/schedules.js';

/** Some instances could not be read. What moved in the others is stored, so no later refresh would show it. */
export class IncompleteRefresh extends OperaError {
  constructor(
    failures: readonly Diagnostic[],
    readonly report: PlanReport,
  ) {
    super(failures);
  }
}

/** Runs each started instance's `opera.refresh` operation, stores what it reports, and resolves to what moved. */
export function refresh(options: RunOptions & InputOptions = {}): Promise<PlanReport> {
  return withRunner(options, (runner) =>
    withLockedState('refresh', options, async (state) => {
      refuseOtherInputs(options, (await requireState(state)).recipe);
      const schedule = scheduleRefresh(state.records);
      if (schedule.tasks.length === 0) say(options, 'No started instance has an opera.refresh operation.');
      const { records, failures } = await attemptRun(
        {
          command: 'refresh',
          schedule,
          changes: [],
          advice: "Mend the cause, then run 'opera refresh' again.",
        },
        state,
        runner,
        { ...options, keepGoing: true },
      );
      const report = reportOn({ changes: refreshChanges(state.records, records), warnings: [] }, state.secrets);
      if (failures.length > 0) throw new IncompleteRefresh(failures, report);
      return report;
    }),
  );
}
