import { isSetAside } from '../model/instance-id.js';
import { operationOf } from '../model/lifecycle.js';
import type { Spec } from '../model/topology.js';
import { isIdentity } from '../records/fields.js';
import { comparedReads } from '../records/reads.js';
import { isBegun, isExternal, isRelationship, type InstanceRecord } from '../records/record.js';
import { groupBy } from '../support/group-by.js';
import { because, evidently, type Change, type ChangeAction, type Reason } from './change.js';
import { decisionOf, type Deciding } from './decide/decide.js';
import { waits, type Decision } from './decide/decision.js';
import { isRetained } from './decide/retention.js';
import type { Arranged } from './rollout/rollout.js';
import type { PlannedTask, TaskKey } from './tasks/graph.js';
import { TARGET_SIDE } from './tasks/steps.js';
import { queueOf } from './tasks/task.js';

/** The changes in the order in which one worker would make them. A replacement stands where it is built. */
export function listChanges(
  tasks: readonly PlannedTask[],
  { records, wantedGraph, decisions }: Deciding,
  { outline, rollout }: Arranged,
  formerIds: ReadonlyMap<string, string>,
  destroy: boolean,
): Change[] {
  const recorded = groupBy([...records.values()].filter(isRelationship), ({ spec }) => spec.source);
  const isQuiet = (spec: Spec): boolean => spec.kind === 'relationship' && spec.operations.length === 0;

  const deletion = (id: string, source: string): Change[] => {
    const record = records.get(id);
    if (!record || !decisions.unwanted.has(id) || !isBegun(record) || isExternal(record.spec)) return [];
    const { kind, type } = record.spec;
    const reason = reasonToDelete(record, destroy);
    const reasons = [reason, ...(decisions.gone.has(id) ? [because('it is gone already, so nothing runs')] : [])];
    const incidental = isQuiet(record.spec) && decisions.unwanted.has(source);
    return [
      {
        id,
        kind,
        type,
        action: isRetained(record, decisions) ? 'forget' : 'delete',
        conditional: false,
        reasons,
        fields: [],
        incidental,
      },
    ];
  };
  // A source that waits for its own change is bound to its new target meanwhile.
  const isBoundTwice = (spec: Spec): boolean => {
    if (spec.kind !== 'relationship' || decisionOf(decisions, spec.id)?.action !== 'create') return false;
    const [source, target] = [spec.source, spec.target].map((end) => decisions.nodes.get(end)?.action);
    if (rollout.postponed.has(spec.source) && target === 'replace') return true;
    // The target's side may be done before the source's batch, and is undone if the run then fails.
    const isBegunEarly =
      target !== undefined && target !== 'keep' && TARGET_SIDE.some((name) => operationOf(spec, name));
    if (
      isBegunEarly &&
      source === 'replace' &&
      outline.batched.has(spec.source) &&
      !outline.createFirst.has(spec.source)
    )
      return true;
    if (!outline.batched.has(spec.target)) return false;
    if (source === 'replace')
      return (
        rollout.postponed.has(spec.source) ||
        waits(decisions.nodes.get(spec.source)) ||
        outline.createFirst.has(spec.source)
      );
    const readsSource = comparedReads(spec).some((read) => read.instance === spec.source && !isIdentity(read));
    return source === 'update' && readsSource;
  };
  const arrival = (spec: Spec): Change[] => {
    const { id, kind, type } = spec;
    const decision = decisionOf(decisions, id);
    const renamedFrom = formerIds.get(id);
    const action = isBoundTwice(spec) ? 'rebind' : (shownAction(decision) ?? (renamedFrom && 'rename'));
    if (!action || (isExternal(spec) && action === 'create')) return [];
    const marked = outline.createFirst.get(id);
    const spread = marked === undefined ? [] : [because(`it is created first, as ${marked} is`)];
    const reasons = [
      ...(renamedFrom ? [because(`it was ${renamedFrom}`)] : []),
      ...(decision?.reasons ?? []),
      ...spread,
    ];
    const fields = decision?.fields ?? [];
    const source = shownAction(decisions.nodes.get(wantedGraph.ownerOf(id)));
    const incidental =
      kind === 'relationship' &&
      (action === 'rename' || (isQuiet(spec) && fields.length === 0 && (source === 'create' || source === 'replace')));
    const conditional = decision?.timing === 'if-differs';
    const createsFirst =
      outline.createFirst.has(id) ||
      (action === 'replace' && conditional && spec.kind === 'node' && spec.steering.createBeforeDestroy === true);
    const ends = spec.kind === 'node' ? [id] : [spec.source, spec.target];
    const batch = ends.map((end) => outline.batchOf.get(end)).find(Boolean);
    return [{ id, kind, type, action, conditional, reasons, fields, renamedFrom, incidental, batch, createsFirst }];
  };

  const changesOf = ({ kind, id }: TaskKey): Change[] => {
    if (kind === 'up') return [wantedGraph.specs.get(id)!, ...wantedGraph.outgoing(id)].flatMap(arrival);
    if (kind !== 'down' || rollout.setAside.has(id)) return [];
    return [...(recorded.get(id) ?? []).map(({ spec }) => spec.id), id].flatMap((other) => deletion(other, id));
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
  return action === 'keep' ? undefined : action === 'recreate' ? 'create' : action === 'rerun' ? 'update' : action;
}

function reasonToDelete({ spec, wasStarted }: InstanceRecord, destroy: boolean): Reason {
  if (isSetAside(spec.id))
    return because(wasStarted ? 'it is an old generation' : 'it is a successor that is no longer wanted');
  return destroy ? evidently('it is undeployed') : because('it is no longer in the template');
}
