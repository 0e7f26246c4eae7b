import { idOfKey } from '../../model/instance-id.js';
import { generationOf, generationsAside, putInPlace } from '../../records/generations.js';
import { hasReached, isServing, type NodeRecord, type Records } from '../../records/record.js';
import type { PlanOptions } from '../change.js';
import { decide, type Decisions } from '../decide/decide.js';
import type { Rest } from '../rest.js';
import type { WantedGraph } from '../wanted-graph.js';

/**
 * Decides with the generation of each instance that is closest to the template. Where the serving one would be replaced,
 * one that is set aside is tried: the part-built successor of a failed run, or the predecessor if the edit was taken back.
 */
export function decideWithGenerations(
  serving: Records,
  wantedGraph: WantedGraph,
  options: PlanOptions,
  rest?: Rest,
): { records: Records; decisions: Decisions } {
  const decisions = decide(serving, wantedGraph, options, rest);
  const isReplaced = ({ nodes }: Decisions, key: string): boolean => nodes.get(idOfKey(key))?.action === 'replace';
  let tried = [...generationsAside(serving)].flatMap(([id, aside]) => {
    const newest = aside.filter(isUsable).sort((a, b) => generationOf(b) - generationOf(a))[0];
    return newest && isReplaced(decisions, id) ? [newest] : [];
  });
  while (tried.length > 0) {
    const records = putInPlace(serving, tried);
    const trial = decide(records, wantedGraph, options, rest);
    // A trial may leave out a node that only a replacement drew in, and then says nothing of its generation.
    const fitting = tried.filter(({ spec }) => trial.nodes.has(idOfKey(spec.id)) && !isReplaced(trial, spec.id));
    if (fitting.length === tried.length) return { records, decisions: trial };
    tried = fitting;
  }
  return { records: serving, decisions };
}

/** Its teardown has not begun. */
const isUsable = (record: NodeRecord): boolean =>
  isServing(record) ||
  (!record.wasStarted && hasReached(record.stage, 'creating') && record.stage !== 'stopping' && !record.undeploying);
