// A node that needs every link of a chain would make each part as large as the whole. So it is left out until few of
// its links remain, and the part only does to its relationships what cannot wait.

import type { NodeSpec, RelationshipSpec } from '../../model/topology.js';
import { isBegun, isRelationship, isUp, type Records } from '../../records/record.js';
import { updatesInPlace } from '../compare/properties.js';
import { goesWithTarget, wasBuiltOn } from '../decide/causes.js';
import { unbind, type PlannedTask } from '../tasks/graph.js';
import type { Planning } from '../tasks/planning.js';
import { requireUpdate, unbindSteps } from '../tasks/steps.js';
import { listensForReplacement } from '../tasks/teardown.js';

/** A relationship to a node of a part, from one that the part leaves out. */
export interface FromOutside {
  readonly source: NodeSpec;
  readonly binding: RelationshipSpec;
}

/** Whether the source of a relationship can stay as it is through what a part does to the target. */
export function canWait(source: NodeSpec, binding: RelationshipSpec, records: Records, planning: Planning): boolean {
  if (!isBegun(records.get(source.id))) return !isBegun(records.get(binding.id)) || !planning.goes(binding.target);
  if (!isUp(records.get(source.id)) || planning.rollout.batchOf.has(binding.target)) return false;
  const mayBeReplaced = records.get(source.id)!.planned?.endsWith('replace') === true;
  return !planning.goes(binding.target) || !(mayBeReplaced || goesWithTarget(source, binding));
}

/** The tasks that unbind sources which are left out, each ordered before the teardown of its target. */
export function unbindLeftOut(
  bindings: readonly FromOutside[],
  records: Records,
  planning: Planning,
  tasks: readonly PlannedTask[],
): PlannedTask[] {
  const teardowns = new Map(tasks.filter(({ key }) => key.kind === 'down').map((task) => [task.key.id, task]));
  const exists = (key: string): boolean => isBegun(records.get(key)) && !planning.decisions.gone.has(key);
  return bindings.flatMap(({ source, binding }) => {
    const { id, target } = binding;
    const record = records.get(id);
    if (!planning.goes(target) || !isRelationship(record) || !isBegun(record)) return [];
    const reason = `${target} was replaced`;
    // The source's record is large, so it is written only for the first of its targets.
    const isNews = updatesInPlace(source) && wasBuiltOn(records, binding) && !records.get(source.id)!.unfinishedUpdate;
    const task: PlannedTask = {
      key: unbind(id),
      after: [],
      steps: [
        ...(isNews ? [requireUpdate(source.id, reason)] : []),
        ...unbindSteps(record, exists, undefined),
        { kind: 'clear', id, next: binding, epoch: planning.epoch },
        ...(listensForReplacement(binding) ? [requireUpdate(id, reason)] : []),
      ],
    };
    teardowns.get(target)!.after.push(task);
    return [task];
  });
}
