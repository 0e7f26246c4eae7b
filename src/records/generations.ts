// Under create-before-destroy an instance has several generations. One is recorded under its id, and the others
// are set aside under keys of their own. Replacing `app_0`:
//   while a run builds the successor   app_0 (2, with a predecessor)   app_0@1
//   once that run has failed           app_0 (1)                       app_0@2
//   once the successor has passed      app_0 (2)                       app_0@1, until it is deleted

import { asideKey, idOfKey, isSetAside } from '../model/instance-id.js';
import type { Binding, Spec } from '../model/topology.js';
import { groupBy } from '../support/group-by.js';
import { integer, type Entries } from '../values/value.js';
import {
  isBegun,
  isNode,
  isRelationship,
  isServing,
  type InstanceRecord,
  type NodeRecord,
  type Records,
} from './record.js';
import { renameIn } from './rename.js';

type Generation = NonNullable<InstanceRecord['generation']>;

export const generationOf = (record: InstanceRecord | undefined): number => record?.generation?.number ?? 1;

export function hasGenerations(record: InstanceRecord | undefined): boolean {
  if (!isNode(record)) return false;
  const { id, steering } = record.spec;
  return record.generation !== undefined || steering.createBeforeDestroy === true || isSetAside(id);
}

export function nextGeneration(records: readonly InstanceRecord[]): Generation {
  const number = Math.max(...records.map(({ generation }) => generation?.latest ?? 1)) + 1;
  return { number, latest: number };
}

/** Whether its predecessor still stands for it. */
export const isUnproven = (record: InstanceRecord | undefined): boolean =>
  record?.predecessor !== undefined && !record.wasStarted;

/** The node generations that are set aside, by the id of their instance. */
export function generationsAside(records: Records): Map<string, NodeRecord[]> {
  const aside = [...records.values()].filter(isNode).filter(({ spec }) => isSetAside(spec.id));
  return groupBy(aside, ({ spec }) => idOfKey(spec.id));
}

/**
 * Gives node records new keys, which their relationships, their guests and the operations that run on them follow.
 * Any other reader goes on reading the id, and so whichever generation is recorded there.
 * `keys` are all that changed, those of relationships too.
 */
export function moveRecords(
  records: Records,
  moves: ReadonlyMap<string, string>,
): { records: Map<string, InstanceRecord>; keys: Map<string, string> } {
  const keys = new Map(moves);
  const isMoved = (key: string | undefined): boolean => key !== undefined && moves.has(key);
  const moved = [...records.values()].map((record) => {
    const { spec } = record;
    const tied = spec.kind === 'node' ? [spec.host, spec.machine] : [spec.source, spec.target];
    const follows = new Set([spec.id, ...tied, ...spec.operations.map(({ host }) => host)]);
    if (![...follows].some(isMoved)) return record;
    if (spec.kind === 'relationship' && tied.some(isMoved)) {
      const ends = [spec.source, spec.target];
      const generations = ends.map((end) => generationOf(records.get(end)));
      const id = idOfKey(spec.id);
      keys.set(spec.id, ends.some((end) => isSetAside(moves.get(end) ?? end)) ? asideKey(id, ...generations) : id);
    }
    return renameIn(record, (key) => (follows.has(key) ? (keys.get(key) ?? key) : key));
  });
  return { records: new Map(moved.map((record) => [record.spec.id, record])), keys };
}

/** Records each of these generations under its instance's id, and sets aside the one that was there. */
export function putInPlace(records: Records, generations: readonly NodeRecord[]): Map<string, InstanceRecord> {
  const moves = new Map<string, string>();
  const numbered = new Map(records);
  for (const record of generations) {
    const id = idOfKey(record.spec.id);
    const present = records.get(id);
    moves.set(record.spec.id, id);
    if (present) moves.set(id, asideKey(id, generationOf(present)));
    const latest = nextGeneration(isBegun(present) ? [record, present!] : [record]).number - 1;
    const predecessor = record.wasStarted ? undefined : moves.get(id);
    numbered.set(record.spec.id, { ...record, generation: { number: generationOf(record), latest }, predecessor });
  }
  return withoutUnbegun(moveRecords(numbered, moves).records);
}

/**
 * What is set aside and was never begun is planned afresh. A node stays if one of its bindings was begun on the target's
 * side, which must be undone. A binding stays if its source was begun, as that may be built on the target.
 */
function withoutUnbegun(records: Map<string, InstanceRecord>): Map<string, InstanceRecord> {
  const bindings = [...records.values()].filter(isRelationship);
  const sources = new Set(bindings.filter(isBegun).map(({ spec }) => spec.source));
  const stays = (record: InstanceRecord | undefined): boolean => {
    if (!record) return false;
    const { spec } = record;
    if (!isSetAside(spec.id) || isBegun(record)) return true;
    if (spec.kind === 'node') return sources.has(spec.id);
    return isSetAside(spec.source) && isBegun(records.get(spec.source)) && stays(records.get(spec.target));
  };
  return new Map([...records].filter(([, record]) => stays(record)));
}

/** The records as they are between runs: the id of each chosen instance stands for the generation that serves. */
export function servingRecords(records: Records, isChosen: (id: string) => boolean = () => true): Records {
  const unproven = [...records.values()].filter(
    (record) => isUnproven(record) && !isSetAside(record.spec.id) && isChosen(record.spec.id),
  );
  if (unproven.length === 0) return records;
  const predecessors = unproven
    .map(({ predecessor }) => records.get(predecessor!))
    .filter(isNode)
    .filter(isServing);
  const serving = putInPlace(records, predecessors);
  for (const { spec } of unproven) serving.set(spec.id, { ...serving.get(spec.id)!, predecessor: undefined });
  return serving;
}

/** The generation numbers that an operation is told, if its node or an end of its relationship has generations. */
export function generationInputs(spec: Spec, records: Records): Entries {
  const isNumbered = (key: string | undefined): boolean => {
    let record = records.get(key ?? '');
    while (isNode(record) && !hasGenerations(record)) record = records.get(record.spec.host ?? '');
    return record !== undefined;
  };
  const keys: [string, string][] =
    spec.kind === 'node'
      ? [['opera_generation', spec.id]]
      : [
          ['opera_source_generation', spec.source],
          ['opera_target_generation', spec.target],
        ];
  if (!keys.some(([, key]) => isNumbered(key)) && !(spec.kind === 'node' && spec.steering.createBeforeDestroy))
    return [];
  return keys.map(([name, key]) => [name, integer(generationOf(records.get(key)))]);
}

/** What each serving instance is bound to, whichever generation of the target that is. */
export function servingBindings(records: Records): Binding[] {
  const specs = [...records.values()].filter(isRelationship).map(({ spec }) => spec);
  return specs.flatMap((spec): Binding[] => {
    if (!isSetAside(spec.id)) return [spec];
    const id = idOfKey(spec.id);
    return isSetAside(spec.source) || records.has(id) ? [] : [{ ...spec, id, target: idOfKey(spec.target) }];
  });
}
