import { idOfKey, isSetAside } from '../../model/instance-id.js';
import { generationOf } from '../../records/generations.js';
import { isBegun, isNode, type Records } from '../../records/record.js';
import { cached } from '../../support/cached.js';
import type { Planned } from '../plan.js';
import { LAST } from '../rollout/turns.js';
import { allFollowers } from '../tasks/follow.js';
import type { Planning } from '../tasks/planning.js';
import type { Backlog } from './backlog.js';
import type { Instances } from './instances.js';
import { canWait, type FromOutside } from './left-out.js';

/** The plan of a part that may yet prove too small. */
export interface Trial extends Planned {
  readonly recordsBefore: Records;
  readonly fromOutside: readonly FromOutside[];
}

/** Where a part may end: only at nodes that it leaves as they are, or whose dependents can wait. */
export class Boundary {
  /** Whether a create-before-destroy mark could spread from a node that a part does not hold. */
  private readonly hasMarks: boolean;
  private readonly boundAsWanted = new Map<string, boolean>();

  constructor(
    private readonly instances: Instances,
    private readonly backlog: Backlog,
    private readonly held: ReadonlySet<string>,
  ) {
    const { records, graph } = instances;
    const recorded = [...records.values()].filter(isNode).map(({ spec }) => spec);
    this.hasMarks = [
      ...graph.order.filter(({ id }) => backlog.has(id)),
      ...recorded.filter(({ id }) => !graph.specs.has(id)),
    ].some(({ id, steering }) => steering.createBeforeDestroy || isSetAside(id));
  }

  /** Their dependents, less those that await many nodes. */
  nearDependentsOf(ids: readonly string[]): string[] {
    return ids.flatMap((id) => this.instances.dependentsOf(id)).filter((id) => !this.backlog.awaitsMany(id));
  }

  /** The nodes without which a trial may be decided otherwise than the whole. */
  findMissing({ planning, recordsBefore, fromOutside }: Trial, decided: ReadonlySet<string>): string[] {
    const { instances } = this;
    const { records } = instances;
    const moved = [...recordsBefore.values()]
      .filter(isNode)
      .map(({ spec }) => idOfKey(spec.id))
      .filter((id) => generationOf(recordsBefore.get(id)) !== generationOf(planning.records.get(id)));
    const touched = [...this.findTouched(planning, decided)].flatMap((id) => instances.dependentsOf(id));
    // A node that turns out to be kept takes its edits with no new epoch, so its readers must see that happen.
    const isKeptAfterAll = [...planning.decisions.nodes].some(
      ([id, { action, settlement }]) =>
        action === 'keep' && settlement.kind === 'adopt' && recordsBefore.get(id)?.planned,
    );
    const mayBeLeftOut = (id: string): boolean =>
      this.backlog.awaitsMany(id) &&
      !recordsBefore.has(id) &&
      !this.held.has(id) &&
      !(isBegun(records.get(id)) && (isKeptAfterAll || this.hasMarks)) &&
      this.isBoundAsWanted(id);
    return [
      ...moved.flatMap((id) => [id, ...instances.dependentsOf(id)]),
      ...touched.filter((id) => !decided.has(id) && !mayBeLeftOut(id)),
      ...fromOutside.flatMap(({ source, binding }) => (canWait(source, binding, records, planning) ? [] : source.id)),
    ].filter((id) => !decided.has(id));
  }

  /** The nodes that a trial finishes, tears down or updates, or may give the mark of a dependent. */
  private findTouched(planning: Planning, decided: ReadonlySet<string>): Set<string> {
    const { decisions, rollout, deferred, recordedGraph } = planning;
    const mayGetMark = (id: string): boolean => {
      const { action, spec } = decisions.nodes.get(id)!;
      return this.hasMarks && action === 'replace' && !spec.steering.createBeforeDestroy;
    };
    return new Set([
      ...[...decided].filter((id) => this.backlog.has(id) && !deferred.has(id)),
      ...recordedGraph.nodes
        .map(({ spec }) => spec.id)
        .filter((key) => planning.goes(key) && planning.turnOf(key) !== LAST)
        .map(idOfKey),
      ...allFollowers(planning),
      ...[...rollout.postponed].filter(mayGetMark),
    ]);
  }

  /** It has one generation, and no relationship that is to go. A node that is left out stays so. */
  private isBoundAsWanted(id: string): boolean {
    const { instances } = this;
    return cached(this.boundAsWanted, id, () =>
      instances.recordsOf(id).every(({ spec }) => instances.graph.specs.has(spec.id)),
    );
  }
}
