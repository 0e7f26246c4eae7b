import { refusal } from '../diagnostics/diagnostic.js';
import { destroys, type Change } from '../planner/change.js';
import type { Question, WriteOptions } from './options.js';
import type { PlanReport } from './plan-report.js';

export async function confirm(options: WriteOptions, question: Question): Promise<void> {
  if ((await options.confirm?.(question)) === false) throw refusal('declined', 'Cancelled; nothing was changed');
}

export async function confirmPlan(options: WriteOptions, changes: readonly Change[], plan: PlanReport): Promise<void> {
  if (changes.some(destroys)) await confirm(options, { text: 'This plan destroys instances.', plan });
}
