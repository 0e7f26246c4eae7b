import { BRING_UP, DELETE, STOP, TARGET_CHANGED, UNBIND, operationOf } from '../../model/lifecycle.js';
import type { Spec, Topology } from '../../model/topology.js';
import type { Change } from '../../planner/change.js';
import { editedOperations } from '../../planner/compare/edited-files.js';
import { callsOf, type OperationStep, type Schedule } from '../../planner/tasks/task.js';
import { isBegun } from '../../records/record.js';

/** The calls of a schedule, and those that later rounds may make for the changes that they decide again. */
export function foreseenCalls(schedule: Schedule, replanned: readonly Change[], topology?: Topology): OperationStep[] {
  const calls = callsOf(schedule.tasks);
  if (replanned.length === 0 || !topology) return calls;
  const wanted = new Map([...topology.nodes, ...topology.relationships].map((spec) => [spec.id, spec]));
  const scheduled = new Set(calls.map(({ mode, spec }) => `${mode} ${spec.id}`));
  const later = (
    spec: Spec | undefined,
    mode: OperationStep['mode'],
    names: readonly (string | undefined)[],
  ): OperationStep[] =>
    !spec || scheduled.has(`${mode} ${spec.id}`)
      ? []
      : names
          .flatMap((name) => operationOf(spec, name) ?? [])
          .map((operation) => ({ kind: 'call', spec, operation, mode, files: 'stored', intent: [], done: [] }));

  return [
    ...calls,
    ...replanned.flatMap(({ id, kind, action, fields }) => {
      const [spec, record] = [wanted.get(id), schedule.records.get(id)];
      const rebuilds = action === 'replace' || action === 'rebind';
      const update = spec?.kind === 'node' ? spec.steering.update : TARGET_CHANGED;
      const check = spec?.kind === 'node' ? spec.steering.check : undefined;
      return [
        ...(rebuilds || action === 'create' || action === 'update' ? later(spec, 'apply', [check]) : []),
        ...(rebuilds && isBegun(record) ? later(record?.spec, 'teardown', [...UNBIND, STOP, DELETE]) : []),
        ...(rebuilds || action === 'create' ? later(spec, 'apply', BRING_UP[kind]) : []),
        ...(rebuilds || action === 'update'
          ? later(spec, 'apply', [update, ...(spec ? editedOperations(spec, fields, 'rerun') : [])])
          : []),
      ];
    }),
  ];
}
