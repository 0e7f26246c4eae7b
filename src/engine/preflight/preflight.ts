import type { Diagnostic } from '../../diagnostics/diagnostic.js';
import type { OperationRunner } from '../../executor/runner.js';
import { digestsOf, type ContentReader } from '../../model/sources.js';
import type { Plan } from '../../planner/plan.js';
import type { OperationStep, Schedule } from '../../planner/tasks/task.js';
import { addressOf } from '../../records/address.js';
import { CurrentView } from '../../records/views.js';
import type { Desired } from '../load.js';
import type { OpenState } from '../open-state.js';
import type { CommonOptions } from '../options.js';
import { readOriginal } from '../original-files.js';
import type { PlanReport } from '../plan-report.js';
import { withRunner } from '../runner.js';
import { checkEditedPlaybooks } from './edited-playbooks.js';
import { checkFiles, type CheckedFiles } from './files.js';
import { foreseenCalls } from './foreseen-calls.js';
import { checkHosts } from './hosts.js';

/** Finds what would make some calls fail, before the first of them has torn anything down. */
export async function preflight(
  calls: readonly OperationStep[],
  { schedule, desired }: { readonly schedule: Schedule; readonly desired?: Desired },
  state: OpenState,
  runner: OperationRunner,
): Promise<CheckedFiles> {
  const lenient = (desired ?? state).revision?.recipe.settings.lenient === true;
  const sources = { readContent: contentOf(desired, state.readContent), readOriginal };
  const { problems, mended } = await checkFiles(calls, sources, runner);
  const context = { runner, readContent: sources.readContent, secrets: state.secrets };
  if (problems.length === 0) problems.push(...(await checkEditedPlaybooks(calls, schedule, state.records, context)));
  return { problems: [...problems, ...checkHosts(calls, schedule, lenient)], mended };
}

/** Adds what would refuse a plan's run to its warnings. The plan itself runs nothing, and so is still shown. */
export async function withForecast(
  report: PlanReport,
  { plan, desired }: { readonly plan: Plan; readonly desired?: Desired },
  state: OpenState,
  options: CommonOptions,
): Promise<PlanReport> {
  const calls = foreseenCalls(plan, plan.next ? plan.changes : [], desired?.topology);
  const { problems } = await withRunner(options, (runner) =>
    preflight(calls, { schedule: plan, desired }, state, runner),
  );
  const warnings = problems.map((problem): Diagnostic =>
    problem.severity === 'warning'
      ? problem
      : { ...problem, severity: 'warning', message: `A run of this plan will be refused. ${problem.message}` },
  );
  return { ...report, warnings: [...report.warnings, ...warnings] };
}

/** What has just been loaded does not depend on its stored copy. */
export function contentOf(desired: Desired | undefined, readStored: ContentReader): ContentReader {
  const loaded = new Set(desired && digestsOf(desired.revision.recipe.sources));
  return (digest) => (desired && loaded.has(digest) ? desired.readContent(digest) : readStored(digest));
}

export function isRemoteIn({ records, wanted }: Schedule): (machine: string) => boolean {
  const scope = new CurrentView(records, wanted);
  return (machine) => (addressOf(machine, scope) ?? 'localhost') !== 'localhost';
}
