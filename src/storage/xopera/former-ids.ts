import type { Spec, Topology } from '../../model/topology.js';
import { newRecord } from '../../records/record.js';
import { renameIn } from '../../records/rename.js';

/**
 * The specs of a topology, under the ids that their files have. xOpera stored no template, so the one that stands for
 * what was deployed may already rename a node.
 */
export function specsUnderFormerIds(topology: Topology, isStillAt: (former: string, id: string) => boolean): Spec[] {
  const specs = [...topology.nodes, ...topology.relationships];
  const formerIds = new Map<string, string>();
  for (const { id, steering } of topology.nodes)
    if (steering.renamedFrom !== undefined && isStillAt(steering.renamedFrom, id))
      formerIds.set(id, steering.renamedFrom);
  if (formerIds.size === 0) return specs;
  const formerOf = (id: string): string => formerIds.get(id) ?? id;
  for (const { id, source, target } of topology.relationships)
    formerIds.set(
      id,
      id.replace(`${source}--${target}`, () => `${formerOf(source)}--${formerOf(target)}`),
    );
  return specs.map((spec) => renameIn(newRecord(spec), formerOf).spec);
}
