import { idOfKey } from '../../model/instance-id.js';
import type { RelationshipSpec } from '../../model/topology.js';
import { generationOf } from '../../records/generations.js';
import { isBegun, isNode, isServing, type Records } from '../../records/record.js';
import { goesWithTarget } from '../decide/causes.js';
import type { Planned } from '../plan.js';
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
  constructor(
    private readonly instances: Instances,
    private readonly backlog: Backlog,
    private readonly frontier: Frontier,
  ) {}

  /** Their dependents, less those that await many nodes. */
  nearDependentsOf(ids: readonly string[]): string[] {
    return ids.flatMap((id) => this.instances.dependentsOf(id)).filter((id) => !this.backlog.awaitsMany(id));
  }

  /** The nodes that a trial must decide too, or it may do otherwise than the whole. */
  findMissing(trial: Trial): string[] {
    const { planning, decided } = trial;
    const changed = findChanged(trial);
    const followers = [...allFollowers(planning)];
    const finished = [...decided].filter((id) => this.backlog.has(id) && !planning.deferred.has(id));
    const touched = new Set([...changed, ...followers, ...finished, ...this.findOpenToMarks(trial)]);
    return [
      ...changed,
      ...[...touched].flatMap((id) => this.instances.dependentsOf(id).filter((it) => !this.canWaitFor(id, it, trial))),
      ...followers.filter((id) => !decided.has(id)).flatMap((id) => this.findHoldingUp(id, trial)),
    ].filter((id) => !decided.has(id));
  }

  /** The postponed nodes that a dependent may give its create-before-destroy mark. */
  private findOpenToMarks({ planning: { rollout, decisions } }: Trial): string[] {
    return [...rollout.postponed].filter((id) => {
      const { action, spec } = decisions.nodes.get(id)!;
      return action === 'replace' && this.frontier.mayGetMark(spec);
    });
  }

  /** Whether a dependent's last decision will do for what a trial makes of a node. */
  private canWaitFor(id: string, dependent: string, { planning, recordsBefore }: Trial): boolean {
    const spec = this.instances.specOf(dependent);
    if (!this.frontier.isFar(dependent) || spec.host === id) return false;
    const decision = planning.decisions.nodes.get(id);
    // A node that turns out to be kept takes its edits with no new epoch, so its readers must see that happen.
    if (decision?.action === 'keep' && decision.settlement.kind === 'adopt' && recordsBefore.get(id)?.planned)
      return !(isBegun(this.instances.records.get(dependent)) && this.instances.reads(dependent, id));
    const isReplaced =
      planning.goes(id) || generationOf(planning.records.get(id)) > generationOf(recordsBefore.get(id));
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
    const read = [instances.specOf(follower), records.get(follower)!.spec].flatMap((spec) => nodesReadBy(spec, graph));
    return [...read.filter((id) => this.backlog.has(id) && !isServing(records.get(id))), ...(lost ? [lost] : [])];
  }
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
