import { TARGET_CHANGED, operationOf } from '../../model/lifecycle.js';
import type { NodeSpec, RelationshipSpec } from '../../model/topology.js';
import { isExternal, isUp, type Progress, type Records } from '../../records/record.js';
import { isTornDown, type NodeDecision, type RelationshipDecision, type Decision } from '../decide/decision.js';
import type { WantedGraph } from '../wanted-graph.js';
import {
  TARGET_SIDE,
  adopt,
  adoptFrom,
  buildSteps,
  progress,
  recordSteps,
  requireUpdate,
  targetChangedSteps,
  updateSteps,
  type Linking,
} from './steps.js';
import { announced, type Step, type Task } from './task.js';
import { hearsOfReplacement } from './teardown.js';

/** Plans one task for each wanted node, in declaration order. Those that must wait for a later round are left empty. */
export class BringUp {
  private readonly blocked = new Set<string>();
  private readonly followsReads: boolean;

  constructor(
    private readonly records: Records,
    private readonly layout: WantedGraph,
    private readonly verdicts: ReadonlyMap<string, Decision>,
    private readonly epoch: number,
  ) {
    // Only requirements order a first deploy. Once values are being changed, readers wait for them.
    this.followsReads = [...verdicts.values()].some(
      ({ action, spec }) => action !== 'keep' && (action !== 'create' || (records.get(spec.id)?.epoch ?? 0) > 0),
    );
    for (const { id } of layout.order) {
      const awaited = this.producers(id).flatMap((producer) =>
        layout.outgoing(producer).filter((spec) => this.isReadAndWaits(spec)),
      );
      if (
        verdicts.get(id)?.waits ||
        awaited.length > 0 ||
        this.predecessors(id).some((other) => this.blocked.has(other))
      )
        this.blocked.add(id);
    }
  }

  /** `first` is the index that the first task will have, and all of them wait for the tasks in `after`. */
  tasks(first: number, after: readonly number[]): Task[] {
    const { nodes } = this.layout.topology;
    const indexes = new Map(nodes.map(({ id }, index) => [id, first + index]));
    return nodes.map((node) => ({
      after: [...after, ...new Set(this.predecessors(node.id).flatMap((id) => indexes.get(id) ?? []))],
      steps: this.blocked.has(node.id) ? [] : this.stepsFor(node),
    }));
  }

  private producers(id: string): string[] {
    return this.followsReads
      ? this.layout.producersFor(id).filter((producer) => this.layout.precedes(producer, id))
      : [];
  }

  private predecessors(id: string): string[] {
    return [...this.layout.requiredBy(id), ...this.producers(id)];
  }

  /** A reader may take its value from one of the producer's relationships. */
  private isReadAndWaits(spec: RelationshipSpec): boolean {
    return this.verdicts.get(spec.id)?.waits === true && spec.attributes.length + spec.properties.length > 0;
  }

  private stepsFor(node: NodeSpec): Step[] {
    const verdict = this.verdicts.get(node.id) as NodeDecision | undefined;
    const spec = verdict?.spec ?? node;
    const relationships = this.layout.outgoing(node.id).flatMap((relationship) => this.decided(relationship) ?? []);
    const outgoing = relationships
      .filter(isBinding)
      .map((relationship) => this.linking(relationship, this.doesTargetSideEarly(relationship)));
    const incoming = this.layout
      .incoming(node.id)
      .flatMap((relationship) => this.decided(relationship) ?? [])
      .filter((relationship) => this.doesTargetSideEarly(relationship))
      .map((relationship) => this.linking(relationship, false));

    const stage = this.stageOf(node.id);
    const updates = verdict?.action === 'update';
    const notified = relationships.filter((relationship) => this.isNotified(relationship));
    const build = [
      ...(verdict && !updates && !verdict.pending ? recordSteps(verdict) : []),
      ...relationships.filter((it) => !notified.includes(it) || isBinding(it)).map(adoptFrom),
      ...incoming.map((it) => adopt(it.spec)),
      ...buildSteps(spec, stage, outgoing, incoming),
    ];
    return [
      ...(stage === 'started' || isExternal(spec) ? build : announced(node.id, 'deploy', build)),
      ...notified.flatMap((relationship) => targetChangedSteps(relationship.spec)),
      ...(updates ? announced(node.id, 'update', this.update(verdict, outgoing)) : []),
      ...[...(verdict ? [verdict] : []), ...relationships]
        .filter((it) => this.records.get(it.spec.id)?.failed || this.records.get(it.spec.id)?.doneSteps)
        .map((it) => progress(it.spec.id, { failed: undefined, doneSteps: undefined })),
    ];
  }

  private update(verdict: NodeDecision, justBound: readonly Linking[]): Step[] {
    const { id } = verdict.spec;
    const listeners = this.layout.incoming(id).filter((spec) => {
      const stays = isUp(this.records.get(spec.id)) && !isTornDown(this.verdicts.get(spec.id));
      return stays && operationOf(spec, TARGET_CHANGED) !== undefined;
    });
    return [
      ...updateSteps(verdict, this.epoch),
      ...listeners.map((spec) => requireUpdate(spec.id, `${id} was updated`)),
      ...justBound.map(({ spec }) => adopt(spec)),
    ];
  }

  private decided({ id }: RelationshipSpec): RelationshipDecision | undefined {
    const verdict = this.verdicts.get(id) as RelationshipDecision | undefined;
    return verdict?.waits ? undefined : verdict;
  }

  /** The node's stage once teardown is over. A node that the plan does not cover is left as if it were up. */
  private stageOf(id: string): Progress['stage'] {
    const verdict = this.verdicts.get(id);
    if (!verdict) return 'started';
    return isTornDown(verdict) ? 'initial' : (this.records.get(id)?.stage ?? 'initial');
  }

  /** As in xOpera, the `*_target` operations run while the target is built, if it is. */
  private doesTargetSideEarly(relationship: RelationshipDecision): boolean {
    const { spec } = relationship;
    const implemented = TARGET_SIDE.some((name) => operationOf(spec, name));
    return (
      implemented &&
      isBinding(relationship) &&
      this.stageOf(spec.target) !== 'started' &&
      !this.blocked.has(spec.source)
    );
  }

  private linking(relationship: RelationshipDecision, targetSideDone: boolean): Linking {
    const record = this.records.get(relationship.spec.id);
    const finished = !isTornDown(relationship) && record?.stage === 'binding' ? (record.doneSteps ?? []) : [];
    return { spec: relationship.spec, finished: targetSideDone ? [...finished, ...TARGET_SIDE] : finished };
  }

  private isNotified(relationship: RelationshipDecision): boolean {
    const { spec, action } = relationship;
    if (action === 'rebind')
      return hearsOfReplacement(relationship, this.verdicts.get(spec.source), this.verdicts.get(spec.target));
    return action === 'update' || (action === 'create' && this.records.get(spec.id)?.unfinishedUpdate !== undefined);
  }
}

function isBinding({ action }: Decision): boolean {
  return action === 'create' || action === 'rebind';
}
