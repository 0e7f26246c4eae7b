import type { Operation } from '../model/topology.js';
import type { Change } from '../planner/change.js';
import type { OperationStep, Schedule } from '../planner/tasks/task.js';
import { addressOf } from '../records/address.js';
import { CurrentView } from '../records/views.js';
import type { Desired } from './load.js';

/** `replanned` are the changes that later rounds decide again. Those may run any operation of their instances. */
export function possibleOperations(
  schedule: Schedule,
  calls: readonly OperationStep[],
  replanned: readonly Change[],
): Operation[] {
  const later = replanned.flatMap(({ id }) => schedule.wanted.get(id)?.operations ?? []);
  return [...calls.flatMap(({ operation }) => operation ?? []), ...later];
}

export function isRemoteIn({ records, wanted }: Schedule): (machine: string) => boolean {
  const scope = new CurrentView(records, wanted);
  return (machine) => (addressOf(machine, scope) ?? 'localhost') !== 'localhost';
}

/** The files that only the state holds. One that is damaged must be found before the run, not halfway through it. */
export function storedFilesOf(calls: readonly OperationStep[], desired: Desired | undefined): Set<string> {
  const fromState = calls.filter(({ mode }) => !desired || mode === 'teardown');
  const files = new Set(
    fromState.flatMap(({ operation }) => (operation ? [operation.primary, ...operation.dependencies] : [])),
  );
  return new Set([...files].flatMap(({ tree }) => tree.map(({ digest }) => digest)));
}
