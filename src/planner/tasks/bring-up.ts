import { TARGET_CHANGED, operationOf } from '../../model/lifecycle.js';
import type { NodeSpec, RelationshipSpec } from '../../model/topology.js';
import { deployNotesOf, isExternal, isUp, type Progress, type Records } from '../../records/record.js';
import type { Decisions } from '../decide/decide.js';
import { isTornDown, waits, type Decision, type NodeUpdate, type RelationshipDecision } from '../decide/decision.js';
import type { WantedGraph } from '../wanted-graph.js';
import { up, type Planning, type TaskGraph } from './graph.js';
import {
  TARGET_SIDE,
  adopt,
  adoptFrom,
  buildSteps,
  progress,
  readBackSteps,
  recordSteps,
  requireUpdate,
  targetChangedSteps,
  updateSteps,
  type PendingBinding,
} from './steps.js';
import { announced, type Step } from './task.js';
import { hearsOfReplacement } from './teardown.js';
import { findDeferred } from './waiting.js';

/** Adds a task for each wanted node, in declaration order. Those that must wait for a later round are left empty. */
export function addBringUp(graph: TaskGraph, planning: Planning): void {
  const deferred = findDeferred(planning);
  const bringUp = new BringUp(planning, deferred);
  for (const node of planning.wantedGraph.topology.nodes)
    graph.add(up(node.id), deferred.has(node.id) ? [] : bringUp.stepsFor(node));
}

class BringUp {
  private readonly records: Records;
  private readonly wantedGraph: WantedGraph;
  private readonly decisions: Decisions;

  constructor(
    private readonly planning: Planning,
    private readonly deferred: ReadonlySet<string>,
  ) {
    ({ records: this.records, wantedGraph: this.wantedGraph, decisions: this.decisions } = planning);
  }

  stepsFor(node: NodeSpec): Step[] {
    const decision = this.decisions.nodes.get(node.id);
    const spec = decision?.spec ?? node;
    const relationships = this.wantedGraph
      .outgoing(node.id)
      .flatMap((relationship) => this.decided(relationship) ?? []);
    const outgoing = relationships
      .filter(isBinding)
      .map((relationship) => this.pendingBinding(relationship, this.doesTargetSideEarly(relationship)));
    const incoming = this.wantedGraph
      .incoming(node.id)
      .flatMap((relationship) => this.decided(relationship) ?? [])
      .filter((relationship) => this.doesTargetSideEarly(relationship))
      .map((relationship) => this.pendingBinding(relationship, false));

    const stage = this.stageOf(node.id);
    const updates = decision?.action === 'update';
    const notified = relationships.filter((relationship) => this.isNotified(relationship));
    const build = [
      ...(decision && !updates && decision.settlement.kind === 'adopt' ? recordSteps(decision) : []),
      ...relationships.filter((it) => !notified.includes(it) || isBinding(it)).map(adoptFrom),
      ...incoming.map((it) => adopt(it.spec)),
      ...buildSteps(spec, stage, outgoing, incoming),
    ];
    return [
      ...(stage === 'started' || isExternal(spec) ? build : announced(node.id, 'deploy', build)),
      ...notified.flatMap((relationship) => targetChangedSteps(relationship.spec)),
      ...(updates ? announced(node.id, 'update', this.update(decision, outgoing)) : []),
      ...[...(decision ? [decision] : []), ...relationships]
        .filter((it) => this.records.get(it.spec.id)?.failed || this.records.get(it.spec.id)?.doneSteps)
        .map((it) => progress(it.spec.id, { failed: undefined, doneSteps: this.notesKept(it) })),
    ];
  }

  /** An unfinished `deploy` workflow goes on after this plan. */
  private notesKept(decision: Decision): readonly string[] | undefined {
    const goesOn = this.wantedGraph.topology.workflows.some(({ name }) => name === 'deploy');
    return goesOn && !isTornDown(decision) ? deployNotesOf(this.records.get(decision.spec.id)) : undefined;
  }

  private update(decision: NodeUpdate, justBound: readonly PendingBinding[]): Step[] {
    const { id } = decision.spec;
    const listeners = this.wantedGraph.incoming(id).filter((spec) => {
      const stays = isUp(this.records.get(spec.id)) && !isTornDown(this.decisions.relationships.get(spec.id));
      return stays && operationOf(spec, TARGET_CHANGED) !== undefined;
    });
    return [
      ...updateSteps(decision, this.planning.epoch),
      ...listeners.map((spec) => requireUpdate(spec.id, `${id} was updated`)),
      ...justBound.map(({ spec }) => adopt(spec)),
      ...readBackSteps(decision),
    ];
  }

  private decided({ id }: RelationshipSpec): RelationshipDecision | undefined {
    const decision = this.decisions.relationships.get(id);
    return waits(decision) ? undefined : decision;
  }

  /** The node's stage once teardown is over. A node that the plan does not cover is left as if it were up. */
  private stageOf(id: string): Progress['stage'] {
    const decision = this.decisions.nodes.get(id);
    if (!decision) return 'started';
    return isTornDown(decision) ? 'initial' : (this.records.get(id)?.stage ?? 'initial');
  }

  /** As in xOpera, the `*_target` operations run while the target is built, if it is. */
  private doesTargetSideEarly(relationship: RelationshipDecision): boolean {
    const { spec } = relationship;
    const implemented = TARGET_SIDE.some((name) => operationOf(spec, name));
    return (
      implemented &&
      isBinding(relationship) &&
      this.stageOf(spec.target) !== 'started' &&
      !this.deferred.has(spec.source)
    );
  }

  private pendingBinding(relationship: RelationshipDecision, targetSideDone: boolean): PendingBinding {
    const record = this.records.get(relationship.spec.id);
    const doneSteps = !isTornDown(relationship) && record?.stage === 'binding' ? (record.doneSteps ?? []) : [];
    return { spec: relationship.spec, doneSteps: targetSideDone ? [...doneSteps, ...TARGET_SIDE] : doneSteps };
  }

  private isNotified(relationship: RelationshipDecision): boolean {
    const { spec, action } = relationship;
    if (action === 'rebind')
      return hearsOfReplacement(
        relationship,
        this.decisions.nodes.get(spec.source),
        this.decisions.nodes.get(spec.target),
      );
    return action === 'update' || (action === 'create' && this.records.get(spec.id)?.unfinishedUpdate !== undefined);
  }
}

function isBinding({ action }: Decision): boolean {
  return action === 'create' || action === 'rebind';
}
