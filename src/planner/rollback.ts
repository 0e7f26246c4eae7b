import { idOfKey } from '../model/instance-id.js';
import type { Topology } from '../model/topology.js';
import { isBegun, type Records } from '../records/record.js';
import { plan } from './plan.js';

/** A change as the history has it. */
export interface PastChange {
  readonly id: string;
  readonly action: string;
  readonly renamedFrom?: string;
}

/** An earlier topology, whose nodes take back the instances that were renamed `since`. */
export function withRenamesUndone(topology: Topology, records: Records, since: readonly PastChange[]): Topology {
  const formerIds = new Map<string, string>();
  for (const { id, action, renamedFrom } of since) {
    const spec = records.get(id)?.spec;
    // Format 1's history does not hold the former id, which the record may still know.
    const former =
      renamedFrom ?? (action === 'rename' && spec?.kind === 'node' ? spec.steering.renamedFrom : undefined);
    if (former === undefined) continue;
    const first = formerIds.get(former) ?? former;
    formerIds.delete(former);
    formerIds.set(id, first);
  }
  const presentIds = new Map([...formerIds].map(([present, first]) => [first, present]));
  const nodes = topology.nodes.map((node) => {
    const present = presentIds.get(node.id);
    const isRenamed = present !== undefined && present !== node.id && isBegun(records.get(present));
    return isRenamed ? { ...node, steering: { ...node.steering, renamedFrom: present } } : node;
  });
  return { ...topology, nodes };
}

/** The nodes that differ from an earlier topology although nothing has changed them `since`: its run left them pending. */
export function leftPending(topology: Topology, records: Records, since: readonly PastChange[]): string[] {
  const specs = [...topology.relationships, ...[...records.values()].map(({ spec }) => spec)];
  const sources = new Map(
    specs.flatMap((spec) => (spec.kind === 'relationship' ? [[idOfKey(spec.id), spec.source]] : [])),
  );
  const nodeOf = (id: string): string => idOfKey(sources.get(idOfKey(id)) ?? id);
  const changed = new Set(since.flatMap(({ id, renamedFrom }) => [id, renamedFrom ?? id]).map(nodeOf));
  const differing = plan(records, topology, { preview: true }).changes.filter(
    ({ incidental, renamedFrom }) => !incidental && renamedFrom === undefined,
  );
  return [...new Set(differing.map(({ id }) => nodeOf(id)))].filter((id) => !changed.has(id));
}
