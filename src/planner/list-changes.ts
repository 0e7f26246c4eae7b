import type { Spec } from '../model/topology.js';
import { isBegun, isExternal, isRelationship } from '../records/record.js';
import { groupBy } from '../support/group-by.js';
import { because, evidently, type Change, type ChangeAction } from './change.js';
import { decisionOf } from './decide/decide.js';
import type { Decision } from './decide/decision.js';
import type { PlannedTask, Planning, TaskKey } from './tasks/graph.js';
import { queueOf } from './tasks/task.js';

/** The changes in the order in which one worker would make them. A replacement stands where it is built. */
export function listChanges(
  tasks: readonly PlannedTask[],
  { records, wantedGraph, decisions, destroy }: Planning,
  formerIds: ReadonlyMap<string, string>,
): Change[] {
  const recorded = groupBy([...records.values()].filter(isRelationship), ({ spec }) => spec.source);
  const isQuiet = (spec: Spec): boolean => spec.kind === 'relationship' && spec.operations.length === 0;

  const deletion = (id: string, source: string): Change[] => {
    const record = records.get(id);
    if (!record || !decisions.unwanted.has(id) || !isBegun(record) || isExternal(record.spec)) return [];
    const { kind, type } = record.spec;
    const reason = destroy ? evidently('everything is undeployed') : because('it is no longer in the template');
    const reasons = [reason, ...(decisions.gone.has(id) ? [because('it is gone already, so nothing runs')] : [])];
    const incidental = isQuiet(record.spec) && decisions.unwanted.has(source);
    return [{ id, kind, type, action: 'delete', conditional: false, reasons, fields: [], incidental }];
  };
  const arrival = (spec: Spec): Change[] => {
    const { id, kind, type } = spec;
    const decision = decisionOf(decisions, id);
    const renamedFrom = formerIds.get(id);
    const action = shownAction(decision) ?? (renamedFrom && 'rename');
    if (!action || (isExternal(spec) && action === 'create')) return [];
    const reasons = [...(renamedFrom ? [because(`it was ${renamedFrom}`)] : []), ...(decision?.reasons ?? [])];
    const fields = decision?.fields ?? [];
    const source = shownAction(decisions.nodes.get(wantedGraph.ownerOf(id)));
    const incidental =
      kind === 'relationship' &&
      (action === 'rename' || (isQuiet(spec) && fields.length === 0 && (source === 'create' || source === 'replace')));
    const conditional = decision?.timing === 'if-differs';
    return [{ id, kind, type, action, conditional, reasons, fields, renamedFrom, incidental }];
  };

  const changesOf = ({ kind, id }: TaskKey): Change[] => {
    if (kind === 'up') return [wantedGraph.specs.get(id)!, ...wantedGraph.outgoing(id)].flatMap(arrival);
    const gone = kind === 'down' ? [...(recorded.get(id) ?? []).map(({ spec }) => spec.id), id] : [];
    return gone.flatMap((other) => deletion(other, id));
  };
  const inOrder: TaskKey[] = [];
  const queue = queueOf(tasks);
  for (let task = queue.take(); task; task = queue.take()) {
    inOrder.push(task.key);
    queue.finish(task);
  }
  return inOrder.flatMap(changesOf);
}

function shownAction(decision: Decision | undefined): ChangeAction | undefined {
  const action = decision?.action;
  return action === 'keep' ? undefined : action === 'recreate' ? 'create' : action;
}
