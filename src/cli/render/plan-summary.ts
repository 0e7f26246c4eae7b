import type { ChangeReport, PlanReport } from '../../engine/plan-report.js';
import { counted } from '../../support/words.js';
import { worthShowing } from './plan-lines.js';

/** In the summary's order, with their participles. The first four are counted even at zero. */
const VERBS = {
  create: 'created',
  update: 'updated',
  replace: 'replaced',
  delete: 'deleted',
  rename: 'renamed',
  forget: 'forgotten',
  bind: 'bound',
  rebind: 'rebound',
  unbind: 'unbound',
};
const ALWAYS_COUNTED = 4;

function verbOf({ kind, action }: ChangeReport): string {
  if (kind === 'node') return action;
  return action === 'create' ? 'bind' : action === 'delete' ? 'unbind' : action;
}

function tally(report: PlanReport): { verb: string; done: string; all: number; conditional: number }[] {
  const changes = worthShowing(report);
  return Object.entries(VERBS).map(([verb, done]) => {
    const these = changes.filter((change) => verbOf(change) === verb);
    return { verb, done, all: these.length, conditional: these.filter((change) => change.conditional).length };
  });
}

export function summarisePlan(report: PlanReport): string {
  const edits = report.recorded?.flatMap(({ fields }) => fields).length;
  const parts = [
    ...(worthShowing(report).length > 0 ? countChanges(report) : []),
    ...(report.steps ? [`${counted(report.steps.length, 'workflow step')} to run`] : []),
    ...(edits ? [`${counted(edits, 'edit')} to record`] : []),
  ];
  return parts.length > 0 ? `Plan: ${parts.join(', ')}.` : 'No changes. There is nothing to do.';
}

function countChanges(report: PlanReport): string[] {
  return tally(report)
    .filter(({ all }, index) => all > 0 || index < ALWAYS_COUNTED)
    .map(({ verb, all, conditional }) => `${all} to ${verb}${conditional > 0 ? ` (${conditional} conditional)` : ''}`);
}

/** Such as `2 created, 1 replaced`. Empty if the plan was. */
export function summariseApplied(report: PlanReport): string {
  return tally(report)
    .filter(({ all }) => all > 0)
    .map(({ done, all, conditional }) => `${conditional > 0 ? 'up to ' : ''}${all} ${done}`)
    .join(', ');
}

export function summariseRefresh({ changes }: PlanReport): string {
  if (changes.length === 0) return 'Nothing has moved.';
  return `Refresh: ${changes.length} ${changes.length === 1 ? 'instance has' : 'instances have'} changed.`;
}
