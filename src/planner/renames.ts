import { refusal, warning, type Diagnostic } from '../diagnostics/diagnostic.js';
import { readsOf } from '../model/expression.js';
import { idOfKey } from '../model/instance-id.js';
import type { Binding, Topology } from '../model/topology.js';
import { isIdentity } from '../records/fields.js';
import { isBegun, isRelationship, type InstanceRecord, type Records } from '../records/record.js';
import { renameIn } from '../records/rename.js';

export interface Renamed {
  readonly records: Map<string, InstanceRecord>;
  /** Old ids by new id. */
  readonly formerIds: ReadonlyMap<string, string>;
}

/** Hands instances and their bindings over to the nodes that are `opera.renamed_from` them. */
export function applyRenames(records: Records, topology: Topology): Renamed {
  const newIds = new Map<string, string>();
  for (const { id, steering } of topology.nodes) {
    const former = steering.renamedFrom;
    if (former === undefined || !isBegun(records.get(former))) continue;
    if (isBegun(records.get(id))) {
      throw refusal(
        'rename-conflict',
        `${id} cannot take over ${former}: both are deployed`,
        `Remove opera.renamed_from to delete ${former}, or forget one of them with 'opera state rm'.`,
      );
    }
    newIds.set(former, id);
  }
  if (newIds.size === 0) return { records: new Map(records), formerIds: newIds };

  const rename = (key: string): string => (newIds.get(idOfKey(key)) ?? idOfKey(key)) + key.slice(idOfKey(key).length);
  const bindingKey = (binding: Binding): string =>
    [rename(binding.source), binding.requirement, rename(binding.target)].join('\0');
  const wantedIds = new Map<string, string[]>();
  for (const spec of topology.relationships)
    wantedIds.set(bindingKey(spec), [...(wantedIds.get(bindingKey(spec)) ?? []), spec.id]);
  for (const record of records.values()) {
    if (!isRelationship(record) || !(newIds.has(record.spec.source) || newIds.has(record.spec.target))) continue;
    const id = wantedIds.get(bindingKey(record.spec))?.shift();
    if (id !== undefined) newIds.set(record.spec.id, id);
  }

  const formerIds = new Map([...newIds].map(([former, id]) => [id, former]));
  const kept = [...records.values()].filter((record) => newIds.has(record.spec.id) || !formerIds.has(record.spec.id));
  // The name follows at once, as the run may not otherwise bring the instance up to date.
  const names = new Map(
    [...topology.nodes, ...topology.relationships]
      .filter(({ id }) => formerIds.has(id))
      .map(({ id, name }) => [id, name]),
  );
  const renamed = kept
    .map((record) => renameIn(record, rename))
    .map((record) => ({
      ...record,
      spec: { ...record.spec, name: names.get(idOfKey(record.spec.id)) ?? record.spec.name },
    }));
  return { records: new Map(renamed.map((record) => [record.spec.id, record])), formerIds };
}

/** What such a node built may bear its old name, which its later operations are no longer told. */
export function namedAfterItself({ records, formerIds }: Renamed): Diagnostic[] {
  return [...formerIds].flatMap(([id, former]) => {
    const { spec } = records.get(id)!;
    const fields = [...spec.properties, ...spec.operations.flatMap(({ inputs }) => inputs)];
    const own = fields
      .flatMap(({ expression }) => readsOf(expression))
      .find((read) => isIdentity(read) && read.instance === id);
    if (spec.kind !== 'node' || !own) return [];
    const message = `${id} reads its own ${own.name}, so its operations will get another value than they did as ${former}`;
    return [
      warning('renamed-identity', message, 'If it names what it builds after that, leave opera.renamed_from out.'),
    ];
  });
}
