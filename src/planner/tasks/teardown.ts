import { isSetAside } from '../../model/instance-id.js';
import { ADD_TARGET, TARGET_CHANGED, operationOf } from '../../model/lifecycle.js';
import type { RelationshipSpec } from '../../model/topology.js';
import { isBegun, isExternal, type InstanceRecord, type RelationshipRecord } from '../../records/record.js';
import type { Transition } from '../../records/transitions.js';
import { updatesInPlace } from '../compare/properties.js';
import { awaitsUpdateOperation } from '../decide/attempts.js';
import { isSpared, wasBuiltOn } from '../decide/causes.js';
import { allDecisions, decisionOf } from '../decide/decide.js';
import { isTornDown, type NodeDecision, type RelationshipDecision } from '../decide/decision.js';
import { isRetained } from '../decide/retention.js';
import { AT_ONCE, LAST } from '../rollout/turns.js';
import { down, unbind, type TaskGraph } from './graph.js';
import type { Planning } from './planning.js';
import { dismantleSteps, progress, requireUpdate, unbindSteps } from './steps.js';
import { announced, type Step } from './task.js';

/** A relationship with no `add_target` hears of its new target through `target_changed`. */
function listensForReplacement(spec: RelationshipSpec): boolean {
  return !operationOf(spec, ADD_TARGET) && operationOf(spec, TARGET_CHANGED) !== undefined;
}

export function hearsOfReplacement({ spec }: RelationshipDecision, planning: Planning): boolean {
  const isReplaced = (planning.goes(spec.target) && planning.goes(spec.id)) || planning.superseded.has(spec.id);
  return listensForReplacement(spec) && isReplaced && !planning.goes(spec.source);
}

/** Adds a task for each recorded node. That of a node which stays only unbinds, or just passes the order on. */
export function addTeardown(graph: TaskGraph, planning: Planning): void {
  const { decisions, recordedGraph } = planning;
  if (decisions.unwanted.size === 0 && !allDecisions(decisions).some(isTornDown)) return;
  // What goes last must wait for all that is built, also in later rounds.
  const isLastRound = !planning.needsAnotherRound;
  const isDue = (key: string): boolean => planning.goes(key) && (isLastRound || planning.turnOf(key) !== LAST);
  for (const node of recordedGraph.nodes) {
    const { id } = node.spec;
    const lost = recordedGraph.outgoing(id).filter(({ spec }) => isDue(spec.id));
    const own = lost.filter(({ spec }) => planning.turnOf(spec.id) === planning.turnOf(id));
    for (const record of lost.filter(({ spec }) => planning.turnOf(spec.id) !== planning.turnOf(id)))
      graph.add(unbind(record.spec.id), [...unbinding(record, planning), ...forgetting([record], planning)]);

    const dismantles = isDue(id) && exists(id, planning) && !isRetained(node, decisions);
    // Relationships are forgotten last: until their source is gone, a resume needs them for its order.
    const steps = [
      ...own.flatMap((record) => unbinding(record, planning)),
      ...(dismantles ? dismantleSteps(node, planning.destroy || undefined) : []),
      ...(isDue(id) ? [clearing(id, planning)] : []),
      ...forgetting(isDue(id) ? [...own, node] : own, planning),
    ];
    graph.add(down(id), dismantles && !isExternal(node.spec) ? announced(id, 'undeploy', steps) : steps);
  }
}

function unbinding(record: RelationshipRecord, planning: Planning): Step[] {
  const { id, source, target } = record.spec;
  const { nodes, relationships } = planning.decisions;
  const decision = relationships.get(id);
  const reason = `${target} was replaced`;
  const follows =
    decision &&
    planning.goes(target) &&
    planning.isCreated(source) &&
    wasBuiltOn(planning.records, record.spec) &&
    staysToBeUpdated(nodes.get(source));
  // The record of a source with many targets is large, so it is not written again for each.
  const isNoted = planning.turnOf(id) === AT_ONCE && awaitsUpdateOperation(planning.records.get(source));
  return [
    ...(follows && !isNoted ? [requireUpdate(source, reason)] : []),
    ...unbindSteps(record, (key) => exists(key, planning), planning.destroy || undefined),
    clearing(id, planning),
    ...(decision && sparesSource(decision.spec, planning) ? [progress(id, { planned: 'replace' })] : []),
    ...(decision && hearsOfReplacement(decision, planning) ? [requireUpdate(id, reason)] : []),
  ];
}

function sparesSource(spec: RelationshipSpec, { records, decisions }: Planning): boolean {
  const target = decisions.nodes.get(spec.target);
  const isReplaced = target?.action === 'replace' && isTornDown(target) && wasBuiltOn(records, spec);
  return isReplaced && isBegun(records.get(spec.source)) && isSpared(decisions.nodes.get(spec.source), spec);
}

const exists = (key: string, { records, decisions }: Planning): boolean =>
  isBegun(records.get(key)) && !decisions.gone.has(key);

/** A node that was gone keeps its epoch, so that its new values make its readers stale and do not replace them. */
function clearing(id: string, { records, decisions, epoch }: Planning): Transition {
  return {
    kind: 'clear',
    id,
    next: decisionOf(decisions, id)?.spec,
    epoch: decisions.gone.has(id) ? records.get(id)!.epoch : epoch,
  };
}

/** An undeploy keeps the records, as xOpera keeps the files, but none of a retained node, its bindings or an old generation. */
function forgetting(going: readonly InstanceRecord[], { records, decisions, destroy }: Planning): Transition[] {
  const nodeOf = ({ spec }: InstanceRecord): InstanceRecord | undefined =>
    records.get(spec.kind === 'node' ? spec.id : spec.source);
  return going
    .filter((record) => decisions.unwanted.has(record.spec.id))
    .filter((record) => !destroy || isSetAside(record.spec.id) || isRetained(nodeOf(record), decisions))
    .map(({ spec }) => ({ kind: 'forget', id: spec.id }));
}

export function staysToBeUpdated(node: NodeDecision | undefined): boolean {
  return node?.settlement.kind === 'adopt' && !isTornDown(node) && updatesInPlace(node.spec);
}
