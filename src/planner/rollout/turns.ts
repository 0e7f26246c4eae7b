import { idOfKey, isSetAside } from '../../model/instance-id.js';
import type { NodeSpec } from '../../model/topology.js';
import { goesWithTarget } from '../decide/causes.js';
import type { Deciding } from '../decide/decide.js';
import { isTornDown } from '../decide/decision.js';
import { RecordedGraph } from '../recorded-graph.js';

/** When a teardown happens. Turns are in order: at once, then the start and the end of each batch, then last. */
export type Turn = number;

export const AT_ONCE: Turn = -1;
export const LAST: Turn = Infinity;
export const startOfBatch = (index: number): Turn => 2 * index;
export const endOfBatch = (index: number): Turn => 2 * index + 1;

/** The turns of the nodes that go, unless that is at once. None goes later than a node that it cannot outlive. */
export function findTurns(
  { records, wantedGraph, decisions }: Deciding,
  late: ReadonlySet<string>,
  batchOf: ReadonlyMap<string, number>,
  forcedDown: ReadonlyMap<string, string>,
): Map<string, Turn> {
  const recorded = new RecordedGraph(records);
  const goes = (key: string): boolean => decisions.unwanted.has(key) || isTornDown(decisions.nodes.get(key));
  const ownTurn = (key: string): Turn => {
    const batch = batchOf.get(idOfKey(key));
    if (late.has(key)) return batch === undefined ? LAST : endOfBatch(batch);
    return batch === undefined || isSetAside(key) || forcedDown.has(key) ? AT_ONCE : startOfBatch(batch);
  };
  // Between two nodes that stay in the template, the rules of replacement go by what it says now.
  // They do so too for an old generation whose successor comes with a batch, as it must serve until then.
  const stillTiedTo = (key: string, targets: readonly string[]): readonly string[] => {
    const idOf = isSetAside(key) && batchOf.has(idOfKey(key)) ? idOfKey : (same: string): string => same;
    const node = decisions.nodes.get(idOf(key))?.spec;
    if (!node) return targets;
    const { host } = records.get(key)!.spec as NodeSpec;
    const bindings = wantedGraph.outgoing(node.id).filter((binding) => goesWithTarget(node, binding));
    const tied = new Set(bindings.map(({ target }) => target));
    return targets.filter((target) => target === host || tied.has(idOf(target)) || !decisions.nodes.has(idOf(target)));
  };
  const turns = new Map<string, Turn>();
  for (const key of recorded.order.filter(goes)) {
    const targets = stillTiedTo(key, recorded.cannotOutlive(key).filter(goes));
    const turn = targets.reduce((earliest, target) => Math.min(earliest, turns.get(target) ?? AT_ONCE), ownTurn(key));
    if (turn !== AT_ONCE) turns.set(key, turn);
  }
  return turns;
}
