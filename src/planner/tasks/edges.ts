// The order of a plan, as a list of rules. With `app` hosted on a replaced `vm`, they give:
// down app, down vm, up vm, up app. Teardown follows the records and bring-up the template,
// and each of the two has no cycle, so the whole has none.

import { preferredOrder } from '../../graph/order.js';
import { isBegun, isNode, isRelationship, type Records, type RelationshipRecord } from '../../records/record.js';
import { groupBy } from '../../support/group-by.js';
import { barrier, down, up, type Planning, type TaskGraph } from './graph.js';
import { awaitedProducers } from './waiting.js';

type Rule = (graph: TaskGraph, planning: Planning) => void;

export const RULES: readonly Rule[] = [
  dependentsGoDownFirst,
  teardownBeforeBuild,
  ownTeardownMustSucceed,
  requirementsComeUpFirst,
  readersWaitForNewValues,
];

function dependentsGoDownFirst(graph: TaskGraph, { records }: Planning): void {
  if (graph.keysOf('down').length === 0) return;
  for (const [dependent, target] of recordedDependencies(records)) graph.order(down(dependent), down(target));
}

function teardownBeforeBuild(graph: TaskGraph): void {
  const tornDown = barrier('teardown');
  // The gate is always open, so that under --keep-going a failed teardown does not stop all that is built.
  graph.add(tornDown, [], () => true);
  for (const key of graph.keysOf('down')) graph.order(key, tornDown);
  for (const key of graph.keysOf('up')) graph.order(tornDown, key);
}

function ownTeardownMustSucceed(graph: TaskGraph): void {
  for (const key of graph.keysOf('down')) if (graph.hasSteps(key)) graph.order(key, up(key.id));
}

function requirementsComeUpFirst(graph: TaskGraph, { wantedGraph }: Planning): void {
  for (const { id } of wantedGraph.order)
    for (const target of wantedGraph.requiredBy(id)) graph.order(up(target), up(id));
}

function readersWaitForNewValues(graph: TaskGraph, planning: Planning): void {
  const producersOf = awaitedProducers(planning);
  for (const { id } of planning.wantedGraph.order)
    for (const producer of producersOf(id)) graph.order(up(producer), up(id));
}

/** Pairs of a node and one that it depends on. Records of different revisions can contradict each other; then bindings that were never made give way. */
function recordedDependencies(records: Records): [string, string][] {
  const nodes = new Map([...records.values()].filter(isNode).map(({ spec }) => [spec.id, spec]));
  const outgoing = groupBy([...records.values()].filter(isRelationship), ({ spec }) => spec.source);
  const targets = (id: string, counts: (record: RelationshipRecord) => boolean): string[] =>
    [...(outgoing.get(id) ?? []).filter(counts).map(({ spec }) => spec.target), nodes.get(id)!.host ?? []].flat();
  const made = (id: string): string[] => targets(id, (record) => isBegun(record) || record.epoch > 0);
  const all = (id: string): string[] => [...targets(id, () => true), ...nodes.get(id)!.after];

  const pairs: [string, string][] = [];
  const placed = new Set<string>();
  for (const id of preferredOrder([...nodes.keys()], made, all)) {
    for (const target of new Set(all(id))) if (placed.has(target)) pairs.push([id, target]);
    placed.add(id);
  }
  return pairs;
}
