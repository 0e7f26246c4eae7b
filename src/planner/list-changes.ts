import { ReadyQueue } from '../graph/ready.js';
import type { Spec } from '../model/topology.js';
import { isBegun, isExternal, isRelationship, type Records } from '../records/record.js';
import { groupBy } from '../support/group-by.js';
import { because, evidently, type Change } from './change.js';
import type { Decisions } from './decide/decide.js';
import { rankOf, type Task } from './tasks/task.js';
import type { WantedGraph } from './wanted-graph.js';

export interface Work {
  readonly tasks: readonly Task[];
  /** By task index: the node that it tears down, or the node that it brings up. */
  readonly subjects: readonly ({ readonly down: string } | { readonly up: string } | undefined)[];
}

/** The changes in the order in which one worker would make them. A replacement stands where it is built. */
export function listChanges(
  work: Work,
  records: Records,
  layout: WantedGraph,
  judgement: Decisions,
  formerIds: ReadonlyMap<string, string>,
  destroy: boolean,
): Change[] {
  const recorded = groupBy([...records.values()].filter(isRelationship), ({ spec }) => spec.source);
  const isQuiet = (spec: Spec): boolean => spec.kind === 'relationship' && spec.operations.length === 0;

  const deletion = (id: string, source: string): Change[] => {
    const record = records.get(id);
    if (!record || !judgement.unwanted.has(id) || !isBegun(record) || isExternal(record.spec)) return [];
    const { kind, type } = record.spec;
    const reason = destroy ? evidently('everything is undeployed') : because('it is no longer in the template');
    const incidental = isQuiet(record.spec) && judgement.unwanted.has(source);
    return [{ id, kind, type, action: 'delete', conditional: false, reasons: [reason], fields: [], incidental }];
  };
  const arrival = (spec: Spec): Change[] => {
    const { id, kind, type } = spec;
    const verdict = judgement.verdicts.get(id);
    const renamedFrom = formerIds.get(id);
    const action = verdict && verdict.action !== 'keep' ? verdict.action : renamedFrom && 'rename';
    if (!action || (isExternal(spec) && action === 'create')) return [];
    const reasons = [...(renamedFrom ? [because(`it was ${renamedFrom}`)] : []), ...(verdict?.reasons ?? [])];
    const fields = verdict?.fields ?? [];
    const source = judgement.verdicts.get(layout.ownerOf(id))?.action;
    const incidental =
      kind === 'relationship' &&
      (action === 'rename' || (isQuiet(spec) && fields.length === 0 && (source === 'create' || source === 'replace')));
    return [
      { id, kind, type, action, conditional: verdict?.conditional === true, reasons, fields, renamedFrom, incidental },
    ];
  };

  const changes: Change[] = [];
  const queue = new ReadyQueue(
    work.tasks.map((task) => task.after),
    rankOf(work.tasks),
  );
  for (let task = queue.take(); task !== undefined; task = queue.take()) {
    const subject = work.subjects[task];
    if (subject && 'down' in subject) {
      for (const { spec } of recorded.get(subject.down) ?? []) changes.push(...deletion(spec.id, subject.down));
      changes.push(...deletion(subject.down, subject.down));
    } else if (subject) {
      for (const spec of [layout.specs.get(subject.up)!, ...layout.outgoing(subject.up)])
        changes.push(...arrival(spec));
    }
    queue.finish(task);
  }
  return changes;
}
