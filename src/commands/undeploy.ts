import { refusal } from '../diagnostics/diagnostic.js';
import {
  confirm,
  confirmPlan,
  refuseUnknownDeployment,
  withLockedState,
  type OpenState,
  type LockedState,
} from '../engine/open-state.js';
import { say, warn, type RunOptions } from '../engine/options.js';
import { reportOn, type PlanReport } from '../engine/plan-report.js';
import { recordRun } from '../engine/record-run.js';
import { withRunner } from '../engine/runner.js';
import type { OperationRunner } from '../executor/runner.js';
import { NOTHING, plan, type Plan } from '../planner/plan.js';
import { isBegun } from '../records/record.js';
import { statusOf } from '../records/status.js';
import { checkPreconditions } from '../workflows/preconditions.js';
import { warnOfSkippedNodes, replaceWithWorkflow } from '../workflows/schedules.js';

export interface UndeployOptions extends RunOptions {
  /** Finishes an interrupted undeploy, or cleans up after a failed deploy. */
  readonly resume?: boolean;
}

/** Tears everything down as it was deployed. It reads no template. */
export function undeploy(options: UndeployOptions = {}): Promise<PlanReport> {
  return withRunner(options, (runner) =>
    withLockedState('undeploy', options, async (session) => {
      await refuseUnknownDeployment(session);
      const status = statusOf(session.records, session.last, false);
      if ((!session.revision || status === 'undeployed') && ![...session.records.values()].some(isBegun)) {
        say(
          options,
          session.revision ? 'All instances have already been undeployed.' : 'There is no root_file in storage.',
        );
        return { changes: [], warnings: [] };
      }
      if (status === 'error' && !options.resume) {
        throw refusal(
          'unfinished',
          'The instance model already exists, and its last run did not finish',
          'Use --resume/-r to tear down whatever was begun.',
        );
      }
      const planned = planDestroy(session);
      if (status === 'error') await confirm(options, { text: 'Resuming tears down every instance that was begun.' });
      return tearDown(planned, session, runner, options);
    }),
  );
}

export function planDestroy({ records }: OpenState): Plan {
  return plan(records, NOTHING, { destroy: true });
}

export async function tearDown(
  planned: Plan,
  session: LockedState,
  runner: OperationRunner,
  options: RunOptions,
): Promise<PlanReport> {
  const workflows = session.revision?.workflows ?? [];
  const workflow = workflows.find(({ name }) => name === 'undeploy');
  if (workflow && session.last?.finished) checkPreconditions(workflow, [], planned.records);
  const program = workflow ? replaceWithWorkflow(planned, workflows, workflow, 'undeploy') : planned;
  if (workflow) warn(options, warnOfSkippedNodes(planned, program, 'undeploy'));
  const report = reportOn(planned.changes, planned.warnings, planned);
  await confirmPlan(options, planned.changes, report);
  options.onEvent?.({ type: 'plan', plan: report });
  await recordRun(
    {
      command: 'undeploy',
      schedule: program,
      changes: planned.changes,
      lifecycle: { command: 'undeploy' },
      advice: "Mend the cause, then go on with 'opera undeploy --resume'.",
    },
    session,
    runner,
    options,
  );
  return report;
}
