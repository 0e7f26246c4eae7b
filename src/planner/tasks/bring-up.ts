import { TARGET_CHANGED, operationOf } from '../../model/lifecycle.js';
import type { NodeSpec, RelationshipSpec } from '../../model/topology.js';
import { deployNotesOf, isExternal, isUp, type Progress, type Records } from '../../records/record.js';
import type { Decisions } from '../decide/decide.js';
import { isTornDown, waits, type Decision, type NodeUpdate, type RelationshipDecision } from '../decide/decision.js';
import type { WantedGraph } from '../wanted-graph.js';
import { up, type TaskGraph } from './graph.js';
import type { Planning } from './planning.js';
import {
  TARGET_SIDE,
  adopt,
  adoptFrom,
  buildSteps,
  checkSteps,
  progress,
  recordSteps,
  requireUpdate,
  type PendingBinding,
} from './steps.js';
import { announced, type Step } from './task.js';
import { hearsOfReplacement } from './teardown.js';
import { readBackSteps, relationshipRerunSteps, rerunsFirst, targetChangedSteps, updateSteps } from './update-steps.js';

/** Adds a task for each wanted node, in declaration order. Those that must wait for a later round are left empty. */
export function addBringUp(graph: TaskGraph, planning: Planning): void {
  const bringUp = new BringUp(planning);
  for (const node of planning.wantedGraph.topology.nodes)
    graph.add(up(node.id), planning.deferred.has(node.id) ? [] : bringUp.stepsFor(node));
}

export class BringUp {
  private readonly records: Records;
  private readonly wantedGraph: WantedGraph;
  private readonly decisions: Decisions;

  constructor(private readonly planning: Planning) {
    ({ records: this.records, wantedGraph: this.wantedGraph, decisions: this.decisions } = planning);
  }

  stepsFor(node: NodeSpec): Step[] {
    const decision = this.decisions.nodes.get(node.id);
    const spec = decision?.spec ?? node;
    const relationships = this.wantedGraph
      .outgoing(node.id)
      .flatMap((relationship) => this.decided(relationship) ?? []);
    const outgoing = this.pendingBindings(relationships);
    const incoming = this.wantedGraph
      .incoming(node.id)
      .flatMap((relationship) => this.decided(relationship) ?? [])
      .filter((relationship) => this.doesTargetSideEarly(relationship))
      .map((relationship) => this.pendingBinding(relationship, false));

    const stage = this.stageOf(node.id);
    const updates = decision?.action === 'update';
    const early = updates && stage !== 'started' ? rerunsFirst(decision, this.planning.epoch) : undefined;
    const build = [
      ...(early?.steps ?? []),
      ...(decision && !updates && decision.settlement.kind === 'adopt' ? recordSteps(decision) : []),
      ...this.beforeBinding(relationships),
      ...incoming.map((it) => adopt(it.spec)),
      ...buildSteps(spec, stage, outgoing, incoming, updates ? 'after-update' : 'after-start'),
    ];
    return [
      ...(stage === 'started' || isExternal(spec) ? build : announced(node.id, 'deploy', build)),
      ...this.notifying(relationships),
      ...(updates ? announced(node.id, 'update', this.update(early?.rest ?? decision, outgoing)) : []),
      ...this.forgetFailures([...(decision ? [decision] : []), ...relationships]),
    ];
  }

  /** Binds and notifies some relationships of a node that stays up. */
  bindingSteps(source: NodeSpec, relationships: readonly RelationshipDecision[]): Step[] {
    return [
      ...this.beforeBinding(relationships),
      ...buildSteps(source, 'started', this.pendingBindings(relationships), []),
      ...this.notifying(relationships),
      ...this.forgetFailures(relationships),
    ];
  }

  pendingBindings(relationships: readonly RelationshipDecision[]): PendingBinding[] {
    return relationships.filter(isBinding).map((it) => this.pendingBinding(it, this.doesTargetSideEarly(it)));
  }

  /** Once a source is bound to a successor nothing shows that its update is due, so that is noted first. */
  private beforeBinding(relationships: readonly RelationshipDecision[]): Step[] {
    const noted = relationships.flatMap((relationship) => {
      const { id, source, target } = relationship.spec;
      if (!this.planning.superseded.has(id)) return [];
      const decision = this.decisions.nodes.get(source);
      const due = [
        ...(decision?.action === 'update' ? [source] : []),
        ...(hearsOfReplacement(relationship, this.planning) ? [id] : []),
      ];
      return due.map((key) => requireUpdate(key, `${target} was replaced`));
    });
    return [
      ...noted,
      ...relationships.filter((it) => !(this.isNotified(it) || it.action === 'rerun') || isBinding(it)).map(adoptFrom),
    ];
  }

  private notifying(relationships: readonly RelationshipDecision[]): Step[] {
    return relationships.flatMap((it) => [
      ...(isBinding(it) ? [] : relationshipRerunSteps(it, this.planning.epoch)),
      ...(this.isNotified(it) ? targetChangedSteps(it.spec) : it.action === 'rerun' ? [adoptFrom(it)] : []),
    ]);
  }

  private forgetFailures(decisions: readonly Decision[]): Step[] {
    return decisions
      .filter(({ spec }) => this.records.get(spec.id)?.failed || this.records.get(spec.id)?.doneSteps)
      .map((it) => progress(it.spec.id, { failed: undefined, doneSteps: this.notesKept(it) }));
  }

  /** An unfinished `deploy` workflow goes on after this plan. */
  private notesKept(decision: Decision): readonly string[] | undefined {
    const goesOn = this.wantedGraph.topology.workflows.some(({ name }) => name === 'deploy');
    return goesOn && !isTornDown(decision) ? deployNotesOf(this.records.get(decision.spec.id)) : undefined;
  }

  update(decision: NodeUpdate, justBound: readonly PendingBinding[]): Step[] {
    const { id } = decision.spec;
    const listeners = this.wantedGraph.incoming(id).filter((spec) => {
      const stays = isUp(this.records.get(spec.id)) && !isTornDown(this.decisions.relationships.get(spec.id));
      return stays && operationOf(spec, TARGET_CHANGED) !== undefined;
    });
    return [
      ...updateSteps(decision, this.records.get(id)!.spec, this.planning.epoch),
      ...listeners.map((spec) => requireUpdate(spec.id, `${id} was updated`)),
      ...justBound.map(({ spec }) => adopt(spec)),
      ...checkSteps(decision.spec),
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
      !this.planning.deferred.has(spec.target) &&
      (!this.planning.deferred.has(spec.source) || this.planning.isFollowed(spec))
    );
  }

  private pendingBinding(relationship: RelationshipDecision, targetSideDone: boolean): PendingBinding {
    const record = this.records.get(relationship.spec.id);
    const doneSteps = !isTornDown(relationship) && record?.stage === 'binding' ? (record.doneSteps ?? []) : [];
    return { spec: relationship.spec, doneSteps: targetSideDone ? [...doneSteps, ...TARGET_SIDE] : doneSteps };
  }

  private isNotified(relationship: RelationshipDecision): boolean {
    const { spec, action } = relationship;
    if (hearsOfReplacement(relationship, this.planning)) return true;
    return action === 'update' || (action === 'create' && this.records.get(spec.id)?.unfinishedUpdate !== undefined);
  }
}

function isBinding({ action }: Decision): boolean {
  return action === 'create' || action === 'rebind';
}
