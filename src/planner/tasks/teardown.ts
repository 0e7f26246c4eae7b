import { preferredOrder } from '../../graph/order.js';
import { ADD_TARGET, TARGET_CHANGED, operationOf } from '../../model/lifecycle.js';
import {
  isBegun,
  isExternal,
  isNode,
  isRelationship,
  type NodeRecord,
  type Records,
  type RelationshipRecord,
} from '../../records/record.js';
import type { Transition } from '../../records/transitions.js';
import { groupBy } from '../../support/group-by.js';
import type { Decisions } from '../decide/decide.js';
import { isTornDown, type Decision } from '../decide/decision.js';
import { dismantleSteps, requireUpdate, unbindSteps } from './steps.js';
import { announced, type Step, type Task } from './task.js';

export interface Teardown {
  readonly tasks: readonly Task[];
  /** The node that each task is about. */
  readonly nodes: readonly string[];
}

/** A relationship with no `add_target` hears of its new target through `target_changed`. */
export function hearsOfReplacement(
  relationship: Decision,
  source: Decision | undefined,
  target: Decision | undefined,
): boolean {
  const { spec } = relationship;
  return (
    isTornDown(target) &&
    !isTornDown(source) &&
    !operationOf(spec, ADD_TARGET) &&
    operationOf(spec, TARGET_CHANGED) !== undefined
  );
}

/** One task for each recorded node, after those of its dependents. Nodes that stay only pass the order on. */
export function planTeardown(records: Records, judgement: Decisions, destroy: boolean, epoch: number): Teardown {
  const { verdicts, unwanted } = judgement;
  if (unwanted.size === 0 && ![...verdicts.values()].some(isTornDown)) return { tasks: [], nodes: [] };
  const nodes = [...records.values()].filter(isNode);
  const outgoing = groupBy([...records.values()].filter(isRelationship), ({ spec }) => spec.source);
  const goes = (id: string): boolean => unwanted.has(id) || isTornDown(verdicts.get(id));
  const undeploying = destroy || undefined;
  const clear = (id: string): Transition => ({ kind: 'clear', id, next: verdicts.get(id)?.spec, epoch });

  const unbind = (record: RelationshipRecord): Step[] => {
    const { id, source, target } = record.spec;
    const [verdict, reason] = [verdicts.get(id), `${target} was replaced`];
    const follows = verdicts.get(source)?.follows && isTornDown(verdicts.get(target));
    return [
      ...(follows ? [requireUpdate(source, reason)] : []),
      ...unbindSteps(record, records.get(source), undeploying),
      clear(id),
      ...(verdict && hearsOfReplacement(verdict, verdicts.get(source), verdicts.get(target))
        ? [requireUpdate(id, reason)]
        : []),
    ];
  };
  const stepsFor = (node: NodeRecord): Step[] => {
    const { id } = node.spec;
    const relationships = (outgoing.get(id) ?? []).filter(({ spec }) => goes(spec.id));
    // Relationships are forgotten last: until their source is gone, a resume needs them for its order.
    const forgotten = destroy
      ? []
      : [...relationships.map(({ spec }) => spec.id), id].filter((other) => unwanted.has(other));
    const steps = [
      ...relationships.flatMap(unbind),
      ...(goes(id) ? [...dismantleSteps(node, undeploying), clear(id)] : []),
      ...forgotten.map((other): Transition => ({ kind: 'forget', id: other })),
    ];
    return goes(id) && isBegun(node) && !isExternal(node.spec) ? announced(id, 'undeploy', steps) : steps;
  };

  const dependents = dependentsOf(nodes, outgoing);
  return {
    tasks: nodes.map((node, index) => ({ after: dependents[index]!, steps: stepsFor(node) })),
    nodes: nodes.map(({ spec }) => spec.id),
  };
}

/** Records of different revisions can contradict each other; then bindings that were never made give way. */
function dependentsOf(
  nodes: readonly NodeRecord[],
  outgoing: ReadonlyMap<string, readonly RelationshipRecord[]>,
): number[][] {
  const indexes = new Map(nodes.map(({ spec }, index) => [spec.id, index]));
  const targets = (
    index: number,
    counts: (record: RelationshipRecord) => boolean,
    others: readonly (string | undefined)[],
  ): number[] =>
    [...(outgoing.get(nodes[index]!.spec.id) ?? []).filter(counts).map(({ spec }) => spec.target), ...others].flatMap(
      (id) => indexes.get(id ?? '') ?? [],
    );
  const made = (index: number): number[] =>
    targets(index, (record) => isBegun(record) || record.epoch > 0, [nodes[index]!.spec.host]);
  const all = (index: number): number[] =>
    targets(index, () => true, [nodes[index]!.spec.host, ...nodes[index]!.spec.after]);

  const dependents: number[][] = nodes.map(() => []);
  const placed = new Set<number>();
  for (const index of preferredOrder([...nodes.keys()], made, all)) {
    for (const target of new Set(all(index))) if (placed.has(target)) dependents[target]!.push(index);
    placed.add(index);
  }
  return dependents;
}
