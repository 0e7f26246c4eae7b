import { warning, type Diagnostic } from '../diagnostics/diagnostic.js';
import type { NextRound } from '../executor/execute.js';
import type { OperationRunner } from '../executor/runner.js';
import { isPartial, type PlanOptions } from '../planner/change.js';
import { plan, type Plan } from '../planner/plan.js';
import { behaviourEdits } from '../planner/recorded/behaviour.js';
import { TOPOLOGY, valueEdits, type RecordedEdit } from '../planner/recorded/edit.js';
import { recordedForInstances } from '../planner/recorded/instances.js';
import { unusedProjectEdits } from '../planner/recorded/projects.js';
import { likelyRenames } from '../planner/rename-hints.js';
import { laterRounds } from '../planner/rounds.js';
import { isBegun, type Records } from '../records/record.js';
import type { Revision } from '../storage/documents.js';
import { listed } from '../support/words.js';
import { string } from '../values/value.js';
import {
  forecastDeployWorkflow,
  planAfterEdits,
  planDeployWorkflow,
  scheduleDeployWorkflow,
  type DeployByWorkflow,
} from '../workflows/deploy.js';
import { warnOfOverlooked } from '../workflows/overlooked.js';
import { warnOfPassedOverSteps } from '../workflows/passed-over.js';
import { checkPreconditions } from '../workflows/preconditions.js';
import type { Desired } from './load.js';
import type { LockedState, OpenState } from './open-state.js';
import { warn, type RunOptions } from './options.js';
import { reportOn, type Findings, type PlanReport } from './plan-report.js';
import { recordRun, type PendingRun } from './record-run.js';

export interface Planned {
  readonly desired: Desired;
  readonly plan: Plan;
  readonly byWorkflow: DeployByWorkflow | undefined;
  /** All that the plan shows, before its secrets are masked. */
  readonly findings: Findings;
  readonly report: PlanReport;
}

/** Plans, and adds what the update would only record, the workflow's steps, and warnings of what it leaves out. */
export function planFor(state: OpenState, desired: Desired, options: PlanOptions): Planned {
  const { records, revision, secrets } = state;
  const { topology } = desired;
  const planned = plan(records, topology, options);
  const { changes } = planned;
  secrets.learnFrom(topology).learnFrom({ records: planned.records });
  const { byWorkflow, warnings: leftByTarget } = planDeployWorkflow(state, topology, planned, options);
  const deployed = [...records.values()].some(isBegun) ? revision : undefined;
  const ofInstances = recordedForInstances(records, planned);
  const ofTopology = [
    ...(deployed ? behaviourEdits(deployed, topology, changes) : []),
    ...(deployed ? jinjaEdits(deployed, desired.revision) : []),
    ...unusedProjectEdits(records, planned, ofInstances),
  ];
  const findings = {
    changes,
    recorded: [...ofInstances, ...(ofTopology.length > 0 ? [{ id: TOPOLOGY, fields: ofTopology }] : [])],
    steps: byWorkflow?.steps,
    warnings: [
      ...planned.warnings,
      ...(options.resume || isPartial(options) ? leftOut(records, desired, planned) : []),
      ...leftByTarget,
      ...(byWorkflow
        ? warnOfOverlooked(planned, forecastDeployWorkflow(planned, topology, byWorkflow), topology.workflows, 'deploy')
        : []),
      ...warnOfPassedOverSteps('undeploy', deployed?.workflows ?? [], changes, (id) => records.get(id)?.spec),
      ...(byWorkflow || leftByTarget.length > 0
        ? []
        : warnOfPassedOverSteps('deploy', topology.workflows, changes, (id) => planned.wanted.get(id))),
      ...likelyRenames(changes, records, topology.nodes),
    ],
  };
  return { desired, plan: planned, byWorkflow, findings, report: reportOn(findings, secrets) };
}

/** The choice changes what every later playbook is given. */
function jinjaEdits(...revisions: [before: Revision, after: Revision]): RecordedEdit[] {
  const [before, after] = revisions.map(({ recipe }) => string(recipe.settings.inputsJinja ? 'on' : 'off'));
  return valueEdits(['inputs_jinja'], before, after);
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

/** Runs a deploy's or an update's plan. */
export async function applyPlan(
  planned: Planned,
  how: Pick<PendingRun, 'command' | 'advice' | 'prepare'>,
  state: LockedState,
  runner: OperationRunner,
  options: RunOptions,
): Promise<PlanReport> {
  const { desired, plan: whole, byWorkflow, report } = planned;
  if (byWorkflow && !byWorkflow.resumes) checkPreconditions(byWorkflow.workflow, [], whole.records);
  const rounds = roundsOf(planned, state, options);
  options.onEvent?.({ type: 'plan', plan: report });
  const lifecycle = {
    command: how.command === 'deploy' ? 'deploy' : 'update',
    byWorkflow: byWorkflow && true,
  } as const;
  await recordRun({ ...how, ...rounds, changes: whole.changes, desired, lifecycle }, state, runner, options);
  return report;
}

/** The first schedule, and those that follow: the plan's later rounds, and then the workflow if edits had to go first. */
function roundsOf(
  planned: Planned,
  { secrets }: OpenState,
  options: RunOptions,
): Pick<PendingRun, 'schedule' | 'next' | 'forecast'> {
  const { plan: whole, byWorkflow, findings } = planned;
  const { topology } = planned.desired;
  if (byWorkflow && !byWorkflow.edits)
    return { schedule: scheduleDeployWorkflow(whole, topology, byWorkflow.workflow) };

  const first = byWorkflow?.edits?.plan ?? whole;
  const rounds = laterRounds(first, topology);
  const said = new Set(findings.warnings.map(({ message }) => message));
  const warnOfNews = (warnings: readonly Diagnostic[]): void => {
    const news = warnings.filter(({ message }) => !said.has(message));
    for (const { message } of news) said.add(message);
    warn(options, reportOn({ changes: [], warnings: news }, secrets).warnings);
  };
  let waiting = byWorkflow;
  const next: NextRound = (records, hasFailures) => {
    const round = rounds(records, hasFailures);
    warnOfNews(round?.warnings ?? []);
    if (round || !waiting?.edits) return round;
    const { edits, workflow } = waiting;
    waiting = undefined;
    const rest = planAfterEdits(records, topology, edits.afterwards, whole.changes);
    const schedule = scheduleDeployWorkflow(rest, topology, workflow);
    warnOfNews(warnOfOverlooked(rest, schedule, topology.workflows, 'deploy'));
    return schedule;
  };
  if (!byWorkflow) return { schedule: first, next: first.next && next };
  return { schedule: first, next, forecast: forecastDeployWorkflow(whole, topology, byWorkflow) };
}
