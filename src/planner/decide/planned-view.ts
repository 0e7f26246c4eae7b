import { memoizeDeep } from '../../graph/memo.js';
import { findSlot, readKey, type Read } from '../../model/expression.js';
import type { Spec } from '../../model/topology.js';
import { fieldValue, isIdentity, orUnset } from '../../records/fields.js';
import { comparedReads } from '../../records/reads.js';
import { isBegun, type InstanceRecord, type Records } from '../../records/record.js';
import { withPatches } from '../../records/transitions.js';
import { CurrentView, recordedRead, staleReadsOf } from '../../records/views.js';
import { sameValue } from '../../values/meaning.js';
import { ANY } from '../../values/schema.js';
import { UNKNOWN, hasSensitive, markSensitive, type Value } from '../../values/value.js';
import { appliedProperty, compareProperty } from '../compare/properties.js';
import type { MovedRead } from '../compare/stale.js';
import { revert } from '../compare/values.js';
import type { WantedGraph } from '../wanted-graph.js';
import type { Decision } from './decision.js';

/** What the plan does to an instance's run-time values: gives it new ones, those of a thing that was gone, or its first. */
export type ValueEffect = 'changes' | 'rebuilds' | 'builds' | undefined;

const STRONGEST_FIRST = ['changes', 'rebuilds', 'builds'] as const;

export interface Circumstances {
  /** Absent until the instance is decided. */
  readonly decisionOf: (id: string) => Decision | undefined;
  /** Whether it is built anew, and so takes even the values that a comparison ignores. */
  readonly startsOver: (id: string) => boolean;
  readonly inScope: (id: string) => boolean;
  /** Whether changes that force its replacement are left pending. */
  readonly holdsReplacements: (id: string) => boolean;
}

/** What each read of another instance will give once the plan has run, as far as that is a change for the reader. */
export class PlannedView {
  /** The instances of which a reader was given an old value, because they do not take the new one. */
  readonly readAsApplied = new Set<string>();
  private readonly current: CurrentView;
  private readonly recorded: CurrentView;
  private readonly decided: CurrentView;
  private readonly constant = memoizeDeep<Read, Value | undefined>(
    readKey,
    (read) => this.wantedGraph.sourcesOf(read),
    (read) => this.settle(read),
  );
  private readonly effect: (read: Read) => ValueEffect = memoizeDeep<Read, ValueEffect>(
    readKey,
    (read) => this.earlierSources(read),
    (read) => {
      const effects = [
        effectOf(this.circumstances.decisionOf(read.instance)),
        ...this.earlierSources(read).map(this.effect),
      ];
      return STRONGEST_FIRST.find((effect) => effects.includes(effect));
    },
  );

  constructor(
    private readonly records: Records,
    private readonly wantedGraph: WantedGraph,
    private readonly circumstances: Circumstances,
    rest?: CurrentView,
  ) {
    this.current = new CurrentView(records, wantedGraph.specs, rest);
    this.recorded = new CurrentView(records, undefined, rest);
    const patched = (id: string): InstanceRecord | undefined => {
      const [record, settlement] = [records.get(id), circumstances.decisionOf(id)?.settlement];
      return record && settlement?.kind === 'adopt' ? withPatches(record, settlement.patches) : record;
    };
    const adopted = (id: string): Spec | undefined => {
      const decision = circumstances.decisionOf(id);
      return decision?.settlement.kind === 'adopt' ? decision.spec : undefined;
    };
    this.decided = new CurrentView({ get: patched }, { get: adopted }, rest);
  }

  /** `reader` is the instance's record, unless it is yet to be built. */
  read(read: Read, readerId: string, reader: InstanceRecord | undefined): Value | undefined {
    if (!this.wantedGraph.isDynamic(read)) return this.constant(read);
    const recorded = reader && recordedRead(reader, read);
    const now = this.current.observe(read);
    if (isIdentity(read) || !this.wantedGraph.precedes(read.instance, readerId))
      return recorded ? recorded.value : now.value;
    const moved = !recorded || recorded.producerEpoch !== now.producerEpoch;
    const effect = this.effect(read);
    if (effect === 'changes' || (effect && moved)) return unknownLike(now.value);
    return moved ? now.value : recorded.value;
  }

  /** The values that make an instance stale: those that its record notes as moved, and those that this plan moves. */
  movedReads(record: InstanceRecord | undefined, wanted: Spec): MovedRead[] {
    if (!record || record.reads.length === 0 || !isBegun(record)) return [];
    const marks = staleReadsOf(record);
    return comparedReads(wanted).flatMap((read): MovedRead[] => {
      const [recorded, mark] = [recordedRead(record, read), marks.get(readKey(read))];
      if (recorded?.producerEpoch === undefined || isIdentity(read)) return [];
      const precedes = this.wantedGraph.precedes(read.instance, wanted.id);
      const effect = precedes ? this.effect(read) : undefined;
      const now = (precedes ? this.decided : this.recorded).observe(read);
      // A value that an update or replacement gives is a change, and is found as one.
      const movesHere = precedes && now.producerEpoch === recorded.producerEpoch && (!effect || effect === 'rebuilds');
      if (!mark && !(movesHere && isBegun(this.records.get(read.instance)))) return [];
      const built = mark ? mark.built : recorded.value;
      if (effect) return [{ read, built, now: unknownLike(built) }];
      return sameValue(built, now.value, ANY) ? [] : [{ read, built, now: now.value }];
    });
  }

  private earlierSources(read: Read): Read[] {
    return this.wantedGraph
      .sourcesOf(read)
      .filter((source) => !isIdentity(source) && this.wantedGraph.isDynamic(source))
      .filter(
        (source) => source.instance === read.instance || this.wantedGraph.precedes(source.instance, read.instance),
      );
  }

  /** A property that reads no attribute, less whatever its owner will not take over. */
  private settle(read: Read): Value | undefined {
    const spec = this.wantedGraph.specs.get(read.instance);
    const field = spec && findSlot(spec.properties, read);
    const declared = orUnset(() => fieldValue(field, { read: this.constant }));
    const record = this.records.get(read.instance);
    if (!field || !record || !isBegun(record)) return declared;
    if (!this.circumstances.inScope(read.instance)) return appliedProperty(record, field);
    if (this.circumstances.startsOver(read.instance)) return declared;
    const { left } = compareProperty(record, spec, field, declared, this.circumstances.holdsReplacements(spec.id));
    if (left.length > 0) this.readAsApplied.add(read.instance);
    return revert(declared, left);
  }
}

const unknownLike = (value: Value | undefined): Value => (hasSensitive(value) ? markSensitive(UNKNOWN) : UNKNOWN);

function effectOf(decision: Decision | undefined): ValueEffect {
  if (!decision || decision.action === 'keep' || ('purpose' in decision && decision.purpose === 'restore'))
    return undefined;
  return decision.action === 'create' ? 'builds' : decision.action === 'recreate' ? 'rebuilds' : 'changes';
}
