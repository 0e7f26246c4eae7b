import { warning, type Diagnostic } from '../diagnostics/diagnostic.js';
import type { OperationRunner } from '../executor/runner.js';
import type { Workflow } from '../model/workflow.js';
import type { PlanOptions } from '../planner/change.js';
import { plan, type Plan } from '../planner/plan.js';
import { laterRounds } from '../planner/rounds.js';
import type { Schedule } from '../planner/tasks/task.js';
import { isBegun, isUp, type Records } from '../records/record.js';
import { listed } from '../support/words.js';
import { checkPreconditions } from '../workflows/preconditions.js';
import { replaceWithWorkflow, warnOfSkippedNodes } from '../workflows/schedules.js';
import type { Desired } from './load.js';
import type { LockedState, OpenState } from './open-state.js';
import { warn, type RunOptions } from './options.js';
import { reportOn, type PlanReport } from './plan-report.js';
import { recordRun, type PendingRun } from './record-run.js';

export interface Planned {
  readonly desired: Desired;
  readonly plan: Plan;
  readonly report: PlanReport;
}

/** Plans, and warns of the changes that `targets` or `resume` leave out. */
export function planFor({ records, secrets }: OpenState, desired: Desired, options: PlanOptions): Planned {
  const planned = plan(records, desired.topology, options);
  secrets.learnFrom(desired.topology).learnFrom({ records: planned.records });
  const warnings = [
    ...planned.warnings,
    ...(options.resume || options.targets?.length ? leftOut(records, desired, planned) : []),
    ...(options.targets?.length ? skippedWorkflow(records, desired, planned) : []),
  ];
  return { desired, plan: planned, report: reportOn(planned.changes, warnings, secrets) };
}

function leftOut(records: Records, { topology }: Desired, partial: Plan): Diagnostic[] {
  const covered = new Set(partial.changes.map(({ id }) => id));
  const ids = plan(records, topology, { preview: true }).changes.flatMap(({ id, incidental }) =>
    covered.has(id) || incidental ? [] : [id],
  );
  if (ids.length === 0) return [];
  return [
    warning(
      'changes-pending',
      `Changes to ${listed(ids, ', ', 10)} stay pending`,
      "See them with 'opera plan', and apply them with 'opera update'.",
    ),
  ];
}

function skippedWorkflow(records: Records, desired: Desired, partial: Plan): Diagnostic[] {
  const hasOne = desired.topology.workflows.some(({ name }) => name === 'deploy');
  if (!hasOne || [...records.values()].some(isBegun) || coversAll(desired, partial)) return [];
  const message = "The template's deploy workflow is not used, now or in later updates, as it builds all nodes at once";
  return [warning('workflow-skipped', message, 'To use it, make the first deployment without --target.')];
}

/** A resume leaves out the nodes that have started. */
function coversAll({ topology }: Desired, { wanted, records }: Plan): boolean {
  return topology.nodes.every(({ id }) => wanted.has(id) || isUp(records.get(id)));
}

/** Runs a deploy's or an update's plan. */
export async function applyPlan(
  planned: Planned,
  how: Pick<PendingRun, 'command' | 'advice' | 'prepare'>,
  state: LockedState,
  runner: OperationRunner,
  options: RunOptions,
): Promise<PlanReport> {
  const { desired, plan: first, report } = planned;
  const said = new Set(report.warnings.map(({ message }) => message));
  const rounds = laterRounds(first, desired.topology);
  const next = (records: Records): Schedule | undefined => {
    const round = rounds(records);
    const news = round?.warnings.filter(({ message }) => !said.has(message)) ?? [];
    for (const { message } of news) said.add(message);
    warn(options, news);
    return round;
  };

  const workflow = deployWorkflow(planned, state);
  const schedule = workflow ? replaceWithWorkflow(first, desired.topology.workflows, workflow, 'deploy') : first;
  if (workflow) {
    if (!state.last?.byWorkflow || state.last.finished) checkPreconditions(workflow, [], first.records);
    warn(options, warnOfSkippedNodes(first, schedule, 'deploy'));
  }
  options.onEvent?.({ type: 'plan', plan: report });
  const lifecycle = { command: how.command === 'deploy' ? 'deploy' : 'update', byWorkflow: workflow && true } as const;
  await recordRun(
    { ...how, schedule, changes: first.changes, next: first.next && next, desired, lifecycle },
    state,
    runner,
    options,
  );
  return report;
}

/** A `deploy` workflow describes how to build everything from nothing, so it serves a first deploy and its resumes. */
function deployWorkflow({ desired, plan: first }: Planned, { last }: OpenState): Workflow | undefined {
  const resumes = last?.byWorkflow && !last.finished && last.command !== 'undeploy';
  const onlyCreates = first.changes.every(({ action }) => action === 'create');
  const applies = onlyCreates && coversAll(desired, first) && (resumes || ![...first.records.values()].some(isBegun));
  return applies ? desired.topology.workflows.find(({ name }) => name === 'deploy') : undefined;
}
