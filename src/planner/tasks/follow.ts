// `front` stays up while `app` is rolled out. After each batch it is bound to that batch's instances, and then updated.
// What its update is told depends on what the batch reported, so that part is planned when the task starts.

import type { Scope } from '../../functions/evaluate.js';
import { readKey } from '../../model/expression.js';
import { operationOf } from '../../model/lifecycle.js';
import type { NodeSpec, RelationshipSpec, Spec } from '../../model/topology.js';
import type { Reader } from '../../records/between-batches.js';
import { isIdentity } from '../../records/fields.js';
import { isUnproven } from '../../records/generations.js';
import { allReads } from '../../records/reads.js';
import {
  isBegun,
  isServing,
  isUp,
  type InstanceRecord,
  type NodeRecord,
  type Records,
  type RelationshipRecord,
} from '../../records/record.js';
import type { CurrentView, WantedSpecs } from '../../records/views.js';
import { cached } from '../../support/cached.js';
import { groupBy } from '../../support/group-by.js';
import type { Read } from '../../values/expression.js';
import type { Value } from '../../values/value.js';
import { compare } from '../compare/instance.js';
import { updatesInPlace } from '../compare/properties.js';
import { attemptOf, attemptsGivenUp, undoing } from '../decide/attempts.js';
import { decisionOf } from '../decide/decide.js';
import { outright, waits, type NodeUpdate, type RelationshipDecision } from '../decide/decision.js';
import type { WantedGraph } from '../wanted-graph.js';
import { BringUp } from './bring-up.js';
import { follow, type TaskGraph } from './graph.js';
import type { Planning } from './planning.js';
import { checkSteps, unbindSteps } from './steps.js';
import { announced, type Step } from './task.js';
import { staysToBeUpdated } from './teardown.js';

/** Adds a task for each batch and each node that follows it. */
export function addFollowers(graph: TaskGraph, planning: Planning): void {
  const { wanted, rollout } = planning;
  if (rollout.batches.length === 0) return;
  // The instances that the rollout has not reached, or that wait for a later round, read as they still are.
  const reached = new Map([...wanted].filter(([key]) => !rollout.batchOf.has(key) && !rollout.postponed.has(key)));
  const bringUp = new BringUp(planning);
  const followers = new Map<string, Follower>();
  for (const batch of rollout.batches.keys()) {
    for (const [id, bindings] of followersOf(batch, planning)) {
      const follower = cached(followers, id, () => new Follower(id, planning, bringUp, reached));
      const relationships = bindings.map((binding) => planning.decisions.relationships.get(binding.id)!);
      const replan = (records: Records, view: CurrentView): Step[] => follower.stepsFor(relationships, records, view);
      graph.add(follow(id, batch), follower.forecast(relationships), { replan, reader: follower.reader });
    }
  }
}

export function followersOf(batch: number, planning: Planning): Map<string, RelationshipSpec[]> {
  const incoming = planning.rollout.batches[batch]!.flatMap((id) => planning.wantedGraph.incoming(id));
  return groupBy(
    incoming.filter((binding) => planning.isFollowed(binding)),
    ({ source }) => source,
  );
}

/** The nodes that follow any batch of this round. */
export function allFollowers(planning: Planning): Set<string> {
  return new Set([...planning.rollout.batches.keys()].flatMap((batch) => [...followersOf(batch, planning).keys()]));
}

/** The nodes whose values it reads, also by way of those that may `passOn` new ones. */
export function nodesReadBy(
  spec: Spec,
  wantedGraph: WantedGraph,
  passOn: (id: string) => boolean = () => true,
): string[] {
  const reads = new Map(allReads(spec).map((read) => [readKey(read), read]));
  for (const read of reads.values())
    if (passOn(wantedGraph.ownerOf(read.instance)))
      for (const source of wantedGraph.sourcesOf(read)) reads.set(readKey(source), source);
  const dynamic = [...reads.values()].filter((read) => !isIdentity(read) && wantedGraph.isDynamic(read));
  return [...new Set(dynamic.map(({ instance }) => wantedGraph.ownerOf(instance)))].filter((id) => id !== spec.id);
}

/** Whether no generation of it has values to give until its bring-up is done. */
export function isDown(id: string, planning: Planning): boolean {
  const record = planning.records.get(id);
  return planning.decisions.nodes.has(id) && (planning.goes(id) || !(isServing(record) || isUnproven(record)));
}

/** Whether a relationship was bound before, and is not now. */
export const wasUndone = (record: InstanceRecord | undefined): boolean => !isUp(record) && (record?.epoch ?? 0) > 0;

/** A check that is added along with a release guards that release, if the node was deployed with the operation. */
function withCheckOf(wanted: NodeSpec | undefined, recorded: NodeSpec): NodeSpec {
  const check = wanted?.steering.check;
  if (check === undefined || !operationOf(recorded, check)) return recorded;
  return { ...recorded, steering: { ...recorded.steering, check } };
}

class Follower {
  readonly reader: Reader;
  /** What it runs as: the template's spec if its own edits can be applied already, or else the recorded one. */
  private readonly spec: NodeSpec;
  /** Unset if it is not updated between batches. */
  private readonly update: NodeUpdate | undefined;

  constructor(
    private readonly id: string,
    private readonly planning: Planning,
    private readonly bringUp: BringUp,
    reached: WantedSpecs,
  ) {
    const { records, wantedGraph, decisions, rollout } = planning;
    const decision = decisions.nodes.get(id);
    const others = wantedGraph.outgoing(id).filter((binding) => !planning.isFollowed(binding));
    const isUntouched = (key: string): boolean => (decisionOf(decisions, key)?.action ?? 'keep') === 'keep';
    const takesEdits =
      decision?.action === 'update' &&
      !rollout.postponed.has(id) &&
      !wantedGraph.frontier.has(id) &&
      others.every((binding) => isUntouched(binding.id) && isUntouched(binding.target));
    this.spec = takesEdits ? decision.spec : withCheckOf(decision?.spec, records.get(id)!.spec as NodeSpec);
    this.reader = { spec: this.spec, others: reached, epoch: planning.epoch };
    // While it is unbound from another node, or reads one that is down, its update waits for that one.
    const isUnbound = ({ id: key }: RelationshipSpec): boolean =>
      planning.goes(key) || (wasUndone(records.get(key)) && !planning.superseded.has(key));
    const staysDown = (key: string): boolean => planning.deferred.has(key) && isDown(key, planning);
    const canUpdate =
      staysToBeUpdated(decision) &&
      updatesInPlace(this.spec) &&
      !others.some(isUnbound) &&
      !nodesReadBy(this.spec, wantedGraph).some(staysDown);
    const isChanged = decision?.action === 'update' || decision?.action === 'replace';
    this.update =
      canUpdate && isChanged
        ? { ...outright(this.spec), stale: decision.stale, action: 'update', purpose: 'apply', attempted: [] }
        : undefined;
  }

  forecast(relationships: readonly RelationshipDecision[]): Step[] {
    const certain = relationships.filter((relationship) => !waits(relationship));
    const updates = this.update && certain.some(({ action }) => action !== 'keep');
    return [...this.bringUp.bindingSteps(this.spec, certain), ...(updates ? this.bringUp.update(this.update, []) : [])];
  }

  stepsFor(relationships: readonly RelationshipDecision[], records: Records, view: CurrentView): Step[] {
    const read = (other: Read): Value | undefined => view.observe(other).value;
    const decided = relationships.flatMap((relationship) =>
      waits(relationship) ? this.decideNow(relationship, records, read) : [relationship],
    );
    const rebound = decided.filter(
      (it) => it.action === 'rebind' && isBegun(records.get(it.spec.id)) && !this.planning.goes(it.spec.id),
    );
    const isReplaced = decided.some(({ spec }) => this.planning.superseded.has(spec.id));
    return [
      ...rebound.flatMap(({ spec }): Step[] => [
        ...unbindSteps(records.get(spec.id) as RelationshipRecord, () => true, undefined),
        { kind: 'clear', id: spec.id, next: spec, epoch: this.planning.epoch },
      ]),
      ...this.bringUp.bindingSteps(this.spec, decided),
      ...this.updateSteps(records.get(this.id) as NodeRecord, read, isReplaced),
    ];
  }

  /** A relationship that waited for a value of this batch. */
  private decideNow(relationship: RelationshipDecision, records: Records, read: Scope['read']): RelationshipDecision[] {
    const record = records.get(relationship.spec.id) as RelationshipRecord;
    if (relationship.action !== 'rebind') return [];
    const differs = compare(record, relationship.spec, read, false).fields.length > 0;
    return differs ? [{ ...relationship, timing: 'now' }] : [];
  }

  private updateSteps(record: NodeRecord, read: Scope['read'], isReplaced: boolean): Step[] {
    const check = record.stage === 'checking' ? checkSteps(this.spec) : [];
    if (!this.update) return check;
    const { fields, patches, settled } = compare(record, this.spec, read, false);
    // A value that forces its replacement is left to the next round.
    if (fields.some((field) => field.forcesReplacement)) return check;
    if (fields.length === 0 && !record.unfinishedUpdate && !isReplaced) return check;
    const givenUp = attemptsGivenUp(record, fields);
    const update: NodeUpdate = {
      ...this.update,
      spec: settled,
      fields: [...givenUp.map(undoing), ...fields],
      settlement: { kind: 'adopt', patches },
      attempted: [...givenUp, ...fields.map(attemptOf)],
      stale: { applies: [], left: [...this.update.stale.applies, ...this.update.stale.left] },
    };
    return announced(this.id, 'update', this.bringUp.update(update, []));
  }
}
