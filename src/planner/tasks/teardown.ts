import { ADD_TARGET, TARGET_CHANGED, operationOf } from '../../model/lifecycle.js';
import { isBegun, isExternal, isNode, isRelationship, type RelationshipRecord } from '../../records/record.js';
import type { Transition } from '../../records/transitions.js';
import { groupBy } from '../../support/group-by.js';
import { updatesInPlace } from '../compare/properties.js';
import { allDecisions, decisionOf } from '../decide/decide.js';
import { isTornDown, type Decision, type NodeDecision } from '../decide/decision.js';
import { down, type Planning, type TaskGraph } from './graph.js';
import { dismantleSteps, requireUpdate, unbindSteps } from './steps.js';
import { announced, type Step } from './task.js';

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

/** Adds a task for each recorded node. That of a node which stays only unbinds, or just passes the order on. */
export function addTeardown(graph: TaskGraph, { records, decisions, destroy, epoch }: Planning): void {
  const { nodes, relationships, unwanted, gone } = decisions;
  if (unwanted.size === 0 && !allDecisions(decisions).some(isTornDown)) return;
  const outgoing = groupBy([...records.values()].filter(isRelationship), ({ spec }) => spec.source);
  const goes = (id: string): boolean => unwanted.has(id) || isTornDown(decisionOf(decisions, id));
  const undeploying = destroy || undefined;
  const exists = (id: string): boolean => isBegun(records.get(id)) && !gone.has(id);
  // A node that was gone keeps its epoch, so that its new values make its readers stale and do not replace them.
  const clear = (id: string): Transition => ({
    kind: 'clear',
    id,
    next: decisionOf(decisions, id)?.spec,
    epoch: gone.has(id) ? records.get(id)!.epoch : epoch,
  });

  const unbind = (record: RelationshipRecord): Step[] => {
    const { id } = record.spec;
    const [source, target] = [nodes.get(record.spec.source), nodes.get(record.spec.target)];
    const sourceRecord = records.get(record.spec.source);
    const decision = relationships.get(id);
    const reason = `${record.spec.target} was replaced`;
    const follows = decision && isTornDown(target) && isBegun(sourceRecord) && staysToBeUpdated(source);
    return [
      ...(follows ? [requireUpdate(record.spec.source, reason)] : []),
      ...unbindSteps(record, exists, undeploying),
      clear(id),
      ...(decision && hearsOfReplacement(decision, source, target) ? [requireUpdate(id, reason)] : []),
    ];
  };
  for (const node of [...records.values()].filter(isNode)) {
    const { id } = node.spec;
    const lost = (outgoing.get(id) ?? []).filter(({ spec }) => goes(spec.id));
    // Relationships are forgotten last: until their source is gone, a resume needs them for its order.
    const forgotten = destroy ? [] : [...lost.map(({ spec }) => spec.id), id].filter((other) => unwanted.has(other));
    const steps = [
      ...lost.flatMap(unbind),
      ...(goes(id) && exists(id) ? dismantleSteps(node, undeploying) : []),
      ...(goes(id) ? [clear(id)] : []),
      ...forgotten.map((other): Transition => ({ kind: 'forget', id: other })),
    ];
    const isShown = goes(id) && exists(id) && !isExternal(node.spec);
    graph.add(down(id), isShown ? announced(id, 'undeploy', steps) : steps);
  }
}

function staysToBeUpdated(node: NodeDecision | undefined): boolean {
  return node?.settlement.kind === 'adopt' && !isTornDown(node) && updatesInPlace(node.spec);
}
