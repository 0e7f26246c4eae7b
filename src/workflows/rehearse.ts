import type { OperationStep, Schedule, Step } from '../planner/tasks/task.js';
import { applyTransition } from '../records/transitions.js';
import { CurrentView } from '../records/views.js';

/**
 * The calls that a workflow's tasks make if every filter holds and nothing fails. Their `steps` cannot say: what a
 * delegate does depends on where the tasks before it left the records.
 */
export function rehearse({ records, tasks }: Schedule): OperationStep[] {
  const now = new Map(records);
  const calls: OperationStep[] = [];
  const take = (step: Step): void => {
    if (step.kind === 'call') {
      calls.push(step);
      [...step.intent, ...step.done].forEach(take);
    } else if (step.kind !== 'announce' && step.kind !== 'adopt' && step.kind !== 'keep') {
      // Adopting moves no stage, and would read values that no operation has reported yet.
      const record = now.get(step.id);
      const moved = record && applyTransition(record, step, () => new CurrentView(now));
      if (moved) now.set(step.id, moved);
      else now.delete(step.id);
    }
  };
  for (const task of tasks) if (!task.recovers) (task.replan?.(now, new CurrentView(now)) ?? task.steps).forEach(take);
  return calls;
}
