// The order of a plan, as a list of rules. With `app` hosted on a replaced `vm`, they give:
// down app, down vm, up vm, up app. Within one turn teardown follows the records and bring-up the template.
// Neither has a cycle, and barriers put the turns in a row, so the whole has none.

import { idOfKey, isSetAside } from '../../model/instance-id.js';
import type { NodeSpec, RelationshipSpec } from '../../model/topology.js';
import { cached } from '../../support/cached.js';
import { groupBy } from '../../support/group-by.js';
import { updatesInPlace } from '../compare/properties.js';
import { awaitedProducers } from '../decide/waiting.js';
import { batchSizeOf } from '../rollout/batched-templates.js';
import { AT_ONCE, LAST, endOfBatch, startOfBatch, type Turn } from '../rollout/turns.js';
import { followersOf, isDown, nodesReadBy } from './follow.js';
import { barrier, down, follow, up, type TaskGraph, type TaskKey } from './graph.js';
import type { Planning } from './planning.js';

type Rule = (graph: TaskGraph, planning: Planning) => void;

export const RULES: readonly Rule[] = [
  dependentsGoDownFirst,
  bindingsGoBeforeTheirEnds,
  teardownBeforeBuild,
  ownTeardownMustSucceed,
  requirementsComeUpFirst,
  readersWaitForNewValues,
  batchesTakeTurns,
  oldGenerationsGoLast,
];

const TORN_DOWN = barrier('teardown');

function dependentsGoDownFirst(graph: TaskGraph, planning: Planning): void {
  if (graph.keysOf('down').length === 0) return;
  for (const [dependent, target] of planning.recordedGraph.dependencies())
    if (planning.turnOf(dependent) === planning.turnOf(target)) graph.order(down(dependent), down(target));
}

function bindingsGoBeforeTheirEnds(graph: TaskGraph, planning: Planning): void {
  for (const key of graph.keysOf('unbind')) {
    const { source, target } = planning.records.get(key.id)!.spec as RelationshipSpec;
    for (const end of [source, target])
      if (planning.turnOf(end) >= planning.turnOf(key.id)) graph.order(key, down(end));
  }
}

function teardownBeforeBuild(graph: TaskGraph, planning: Planning): void {
  // The gate is always open, so that under --keep-going a failed teardown does not stop all that is built.
  graph.add(TORN_DOWN, [], { gate: () => true });
  for (const key of teardownsByTurn(graph, planning).get(AT_ONCE) ?? []) graph.order(key, TORN_DOWN);
  for (const key of graph.keysOf('up')) graph.order(TORN_DOWN, key);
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

/** Once all that the batches need is up, each is torn down, built, bound and rid of its old generations before the next. */
function batchesTakeTurns(graph: TaskGraph, planning: Planning): void {
  const { rollout, wantedGraph } = planning;
  if (rollout.batches.length === 0) return;
  const teardowns = teardownsByTurn(graph, planning);
  const producersOf = awaitedProducers(planning);
  // A guest that leaves a batched host has its successor built first, as its old generation goes with that host's.
  const successors = graph
    .keysOf('down')
    .filter(({ id }) => isSetAside(id) && ![AT_ONCE, LAST].includes(planning.turnOf(id)))
    .map(({ id }) => idOfKey(id))
    .filter((id) => wantedGraph.specs.has(id) && !planning.deferred.has(id));
  const bound = [...rollout.batches.keys()].flatMap((batch) => [...followersOf(batch, planning).values()].flat());
  const updated = [...new Set(bound.map(({ source }) => source))]
    .flatMap((id) => [wantedGraph.specs.get(id), planning.records.get(id)!.spec] as NodeSpec[])
    .filter(updatesInPlace);
  const readByFollowers = [...updated, ...bound]
    .flatMap((spec) => nodesReadBy(spec, wantedGraph))
    .filter((id) => !planning.deferred.has(id) && isDown(id, planning));
  const needs = [
    ...readByFollowers,
    ...rollout.batches.flat().flatMap((id) => [...wantedGraph.requiredBy(id), ...producersOf(id)]),
    ...successors,
  ];
  const templates = groupBy(wantedGraph.topology.nodes, ({ name }) => name);
  let last = TORN_DOWN;
  const then = (name: string, keys: readonly TaskKey[]): void => {
    const next = barrier(name);
    graph.add(next, []);
    graph.order(last, next);
    for (const key of keys) {
      graph.order(last, key);
      graph.order(key, next);
    }
    last = next;
  };
  then('needs', [...new Set(needs)].filter((id) => !rollout.batchOf.has(id)).map(up));
  for (const key of teardowns.get(AT_ONCE) ?? []) graph.order(key, last);
  for (const [index, ids] of rollout.batches.entries()) {
    then(`${index} torn down`, teardowns.get(startOfBatch(index)) ?? []);
    then(`${index} built`, ids.map(up));
    for (const [wave, some] of inOwnBatches([...followersOf(index, planning).keys()], templates, planning))
      then(
        `${index} bound ${wave}`,
        some.map((id) => follow(id, index)),
      );
    then(`${index} done`, teardowns.get(endOfBatch(index)) ?? []);
  }
}

/** The nodes that follow a rollout keep to their own batch size, so that no more of them are updated at once. */
function inOwnBatches(
  ids: readonly string[],
  templates: ReadonlyMap<string, NodeSpec[]>,
  { wantedGraph: { specs }, records }: Planning,
): Map<number, string[]> {
  const waves = new Map<number, string[]>();
  for (const [name, instances] of groupBy(ids, (id) => specs.get(id)!.name)) {
    const size = batchSizeOf(templates.get(name)!, records);
    for (const [position, id] of instances.entries()) cached(waves, Math.floor(position / size), () => []).push(id);
  }
  return waves;
}

function oldGenerationsGoLast(graph: TaskGraph, planning: Planning): void {
  const last = planning.rollout.turns.size > 0 ? teardownsByTurn(graph, planning).get(LAST) : undefined;
  if (!last) return;
  const built = barrier('built');
  const earlier = [...graph.keysOf('up'), ...graph.keysOf('barrier')];
  graph.add(built, []);
  for (const key of earlier) graph.order(key, built);
  for (const key of last) graph.order(built, key);
  // Under --keep-going the barrier of the first teardown lets a failure through.
  for (const key of teardownsByTurn(graph, planning).get(AT_ONCE) ?? []) graph.order(key, built);
}

function teardownsByTurn(graph: TaskGraph, planning: Planning): Map<Turn, TaskKey[]> {
  return groupBy([...graph.keysOf('down'), ...graph.keysOf('unbind')], ({ id }) => planning.turnOf(id));
}
