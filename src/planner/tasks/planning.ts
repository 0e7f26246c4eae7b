import { isSetAside } from '../../model/instance-id.js';
import type { RelationshipSpec } from '../../model/topology.js';
import { hasReached, isServing, type Records } from '../../records/record.js';
import type { WantedSpecs } from '../../records/views.js';
import { findSuperseded } from '../decide/causes.js';
import { allDecisions, decisionOf, type Decisions } from '../decide/decide.js';
import { isTornDown, waits } from '../decide/decision.js';
import { findDeferred } from '../decide/waiting.js';
import { RecordedGraph } from '../recorded-graph.js';
import type { Arranged, Rollout } from '../rollout/rollout.js';
import { AT_ONCE, startOfBatch, type Turn } from '../rollout/turns.js';
import type { WantedGraph } from '../wanted-graph.js';

/** What the task phase works from, and the questions that its parts share. */
export class Planning {
  readonly records: Records;
  readonly wantedGraph: WantedGraph;
  readonly decisions: Decisions;
  readonly rollout: Rollout;
  readonly recordedGraph: RecordedGraph;
  /** The specs that the run reads in place of the recorded ones. */
  readonly wanted: WantedSpecs;
  /** The nodes whose bring-up is left to a later round. */
  readonly deferred: ReadonlySet<string>;
  readonly superseded: ReadonlySet<string>;

  /** `epoch` marks the updates and teardowns of this plan. */
  constructor(
    arranged: Arranged,
    readonly epoch: number,
    readonly destroy: boolean,
    private readonly isPart: boolean,
  ) {
    ({
      records: this.records,
      wantedGraph: this.wantedGraph,
      decisions: this.decisions,
      rollout: this.rollout,
    } = arranged);
    const adopted = allDecisions(this.decisions).filter(({ settlement }) => settlement.kind === 'adopt');
    this.wanted = new Map(adopted.map(({ spec }) => [spec.id, spec]));
    this.recordedGraph = new RecordedGraph(this.records);
    this.deferred = findDeferred(arranged, new Set(this.rollout.batches.flat()));
    this.superseded = findSuperseded(this.records);
  }

  /** Whether it is torn down or unbound, in its turn. */
  goes(key: string): boolean {
    return this.decisions.unwanted.has(key) || isTornDown(decisionOf(this.decisions, key));
  }

  /** Whether a node's `create` has finished, so that it can owe an update. */
  isCreated(key: string): boolean {
    return hasReached(this.records.get(key)?.stage ?? 'initial', 'created');
  }

  /** A relationship is unbound with the first of its ends to go, or else with the batch that changes one of them. */
  turnOf(key: string): Turn {
    const spec = this.records.get(key)?.spec;
    if (spec?.kind !== 'relationship') return this.rollout.turns.get(key) ?? AT_ONCE;
    // What only an old generation began must be undone before the source is created, or it would seem built on that.
    if (isSetAside(spec.target) && !this.isCreated(spec.source)) return AT_ONCE;
    const ends = [spec.source, spec.target];
    const going = ends.filter((end) => this.goes(end));
    if (going.length > 0) return Math.min(...going.map((end) => this.turnOf(end)));
    const batches = this.decisions.unwanted.has(key) ? [] : ends.flatMap((end) => this.rollout.batchOf.get(end) ?? []);
    return batches.length > 0 ? startOfBatch(Math.min(...batches)) : AT_ONCE;
  }

  /** Whether a batch takes this relationship's source along: it stays up, and is bound to each instance as that comes up. */
  isFollowed({ id, source, target }: RelationshipSpec): boolean {
    const { batchOf } = this.rollout;
    if (!batchOf.has(target) || this.deferred.has(target) || !this.decisions.relationships.has(id)) return false;
    return !batchOf.has(source) && !this.goes(source) && isServing(this.records.get(source));
  }

  get unfinished(): Set<string> {
    const waiting = [...this.decisions.relationships.values()].filter(waits);
    return new Set([...this.deferred, ...waiting.map(({ spec }) => spec.source)]);
  }

  /** Whether the run must plan again once these tasks are done. */
  get needsAnotherRound(): boolean {
    return this.isPart || this.deferred.size > 0 || allDecisions(this.decisions).some(waits);
  }
}
