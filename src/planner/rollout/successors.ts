import { asideKey } from '../../model/instance-id.js';
import { generationOf, generationsAside, moveRecords, nextGeneration } from '../../records/generations.js';
import { newRecord } from '../../records/record.js';
import type { Deciding } from '../decide/decide.js';
import { outright } from '../decide/decision.js';

/**
 * Sets these nodes aside with their relationships, and records an unbuilt successor under each id. From here on the old
 * generations are unwanted records like any other, and the successors are simply created. `keys` are those that changed.
 */
export function addSuccessors(
  { records: before, decisions }: Deciding,
  ids: readonly string[],
  epoch: number,
): Pick<Deciding, 'records' | 'decisions'> & { keys: ReadonlyMap<string, string> } {
  if (ids.length === 0) return { records: before, decisions, keys: new Map() };
  const aside = generationsAside(before);
  const { records, keys } = moveRecords(
    before,
    new Map(ids.map((id) => [id, asideKey(id, generationOf(before.get(id)))])),
  );
  const [nodes, relationships] = [new Map(decisions.nodes), new Map(decisions.relationships)];
  const unwanted = new Set([...decisions.unwanted].filter((key) => !keys.has(key)));
  for (const [id, key] of keys) {
    const old = records.get(key)!;
    const [node, relationship] = [nodes.get(id), relationships.get(id)];
    unwanted.add(key);
    if (node) {
      const planned = decisions.forced.has(id) || old.planned === 'forced-replace' ? 'forced-replace' : 'replace';
      const generation = nextGeneration([old, ...(aside.get(id) ?? [])]);
      records.set(key, { ...old, planned });
      records.set(id, { ...newRecord(node.spec), epoch, generation, predecessor: key });
      nodes.set(id, { ...outright(node.spec), action: 'create' });
    } else if (relationship) {
      records.set(id, { ...newRecord(relationship.spec), epoch });
      relationships.set(id, { ...outright(relationship.spec), action: 'create' });
    }
  }
  return { records, decisions: { ...decisions, nodes, relationships, unwanted }, keys };
}
