import { idOfKey } from '../../model/instance-id.js';
import type { NodeSpec, RelationshipSpec } from '../../model/topology.js';
import { generationOf, isUnproven } from '../../records/generations.js';
import { isBegun, isNode, isServing, type InstanceRecord, type Records } from '../../records/record.js';
import { updatesInPlace } from '../compare/properties.js';
import { goesWithTarget } from '../decide/causes.js';
import { isTornDown, type NodeDecision } from '../decide/decision.js';
import type { Planned } from '../plan.js';
import { fieldEdits } from '../recorded/edit.js';
import { LAST } from '../rollout/turns.js';
import { allFollowers, nodesReadBy } from '../tasks/follow.js';
import type { Backlog } from './backlog.js';
import type { Extent, Frontier } from './frontier.js';
import type { Instances } from './instances.js';

/** The plan of a part that may yet prove too small. */
export interface Trial extends Planned, Extent {
  readonly recordsBefore: Records;
}

/** Where a part may end: only at nodes that it leaves as they are, or whose dependents can wait. */
export class Boundary {
  private readonly answered = new Set<string>();

  constructor(
    private readonly instances: Instances,
    private readonly backlog: Backlog,
    private readonly frontier: Frontier,
  ) {}

  /** Their dependents, less those that await many nodes. */
  nearDependentsOf(ids: readonly string[]): string[] {
    const dependents = new Set(ids.flatMap((id) => this.instances.dependentsOf(id)));
    return [...dependents].filter((id) => !this.backlog.awaitsMany(id));
  }

  /** The nodes whose replacement the values of those that have `ended` may settle. A far one is given only once. */
  takeAnswered(ended: readonly string[]): string[] {
    const { instances, frontier, answered } = this;
    const inDoubt = ended.flatMap((id) => instances.dependentsOf(id)).filter((id) => frontier.isInDoubt(id));
    const far = inDoubt.filter((id) => frontier.isFar(id) && !answered.has(id) && frontier.hangsOnTargets(id));
    for (const id of far) answered.add(id);
    return [...far, ...inDoubt.filter((id) => !frontier.isFar(id))];
  }

  /** The nodes that a trial must decide too, or it may do otherwise than the whole. */
  findMissing(trial: Trial): string[] {
    const { plan, planning, decided } = trial;
    const { instances, frontier } = this;
    // A part knows the marks only from earlier rounds, so each is passed on as soon as it can be.
    const marked = [...plan.marked.keys()].filter((id) => !frontier.marked.has(id));
    const unmarked = marked
      .flatMap((id) => instances.inputsOf(id))
      .filter((id) => frontier.isToBeReplaced(id) && !frontier.marked.has(id));
    const newlyReplaced = [...plan.waiting].filter(([id, it]) => isTornDown(it) && !frontier.isToBeReplaced(id));
    const changed = [...findChanged(trial), ...marked, ...newlyReplaced.map(([id]) => id)];
    const followers = [...allFollowers(planning)];
    const finished = [...decided].filter((id) => this.backlog.has(id) && !planning.deferred.has(id));
    const touched = new Set([...changed, ...followers, ...finished]);
    return [
      ...changed,
      ...unmarked,
      ...[...touched].flatMap((id) => instances.dependentsOf(id).filter((it) => !this.canWaitFor(id, it, trial))),
      ...followers.filter((id) => !decided.has(id)).flatMap((id) => this.findHoldingUp(id, trial)),
    ].filter((id) => !decided.has(id));
  }

  /** Whether a dependent's last decision will do for what a trial makes of a node. */
  private canWaitFor(id: string, dependent: string, { plan, planning, recordsBefore }: Trial): boolean {
    const spec = this.instances.specOf(dependent);
    if (!this.frontier.isFar(dependent) || spec.host === id) return false;
    // Only with its successor taken back can it follow the batch.
    if (planning.rollout.batchOf.has(id) && isUnproven(this.instances.records.get(dependent))) return false;
    const decision = planning.decisions.nodes.get(id);
    // A node that turns out to be kept takes its edits with no new epoch, so its readers must see that happen.
    if (decision?.action === 'keep' && recordsBefore.get(id)?.planned && movesValues(decision, recordsBefore.get(id)!))
      return !(isBegun(this.instances.records.get(dependent)) && this.instances.reads(dependent, id));
    const isReplaced =
      planning.goes(id) ||
      isTornDown(plan.waiting.get(id)) ||
      generationOf(planning.records.get(id)) > generationOf(recordsBefore.get(id));
    const goesWithIt = (binding: RelationshipSpec): boolean =>
      binding.source === dependent && goesWithTarget(spec, binding);
    return !(
      isReplaced &&
      this.frontier.hangsOnTargets(dependent) &&
      planning.wantedGraph.incoming(id).some(goesWithIt)
    );
  }

  /** A follower is not updated while it is unbound from another node, or reads one that is down. */
  private findHoldingUp(follower: string, { planning }: Trial): string[] {
    const { instances } = this;
    const { records, graph } = instances;
    const lost = instances.findLostTarget(follower, (target) => !planning.rollout.batchOf.has(target));
    const updated = [instances.specOf(follower), records.get(follower)!.spec as NodeSpec].filter(updatesInPlace);
    const bound = planning.wantedGraph.outgoing(follower).filter((binding) => planning.isFollowed(binding));
    const read = [...updated, ...bound].flatMap((spec) => nodesReadBy(spec, graph, (id) => this.backlog.has(id)));
    return [...read.filter((id) => this.backlog.has(id) && !isServing(records.get(id))), ...(lost ? [lost] : [])];
  }
}

/** Whether the record takes other properties or attributes. */
function movesValues({ spec, settlement }: NodeDecision, { spec: before }: InstanceRecord): boolean {
  const isEdited = (kind: 'properties' | 'attributes'): boolean =>
    fieldEdits(() => [], before[kind], spec[kind]).length > 0;
  return (
    settlement.kind === 'adopt' && (settlement.patches.length > 0 || isEdited('properties') || isEdited('attributes'))
  );
}

/** The nodes that a trial tears down, puts in a batch, or records another generation of. */
function findChanged({ planning, recordsBefore }: Trial): string[] {
  const going = planning.recordedGraph.nodes
    .map(({ spec }) => spec.id)
    .filter((key) => planning.goes(key) && planning.turnOf(key) !== LAST);
  const moved = [...recordsBefore.values()]
    .filter(isNode)
    .map(({ spec }) => idOfKey(spec.id))
    .filter((id) => generationOf(recordsBefore.get(id)) !== generationOf(planning.records.get(id)));
  return [...going.map(idOfKey), ...planning.rollout.batchOf.keys(), ...moved];
}
