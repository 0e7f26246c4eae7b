import { memoizeDeep } from '../../graph/memo.js';
import { findSlot, readKey, type Read } from '../../model/expression.js';
import { fieldValue, isIdentity, orUnset } from '../../records/fields.js';
import { isBegun, type InstanceRecord, type Records } from '../../records/record.js';
import { CurrentView, recordedRead } from '../../records/views.js';
import { UNKNOWN, hasSensitive, markSensitive, type Value } from '../../values/value.js';
import { appliedProperty, compareProperty, rulesFor } from '../compare/properties.js';
import { differences, revert } from '../compare/values.js';
import type { WantedGraph } from '../wanted-graph.js';

/** What the plan does to an instance's run-time values: gives it new ones, or its first. */
export type ValueEffect = 'changes' | 'builds' | undefined;

export interface Circumstances {
  readonly effectOf: (id: string) => ValueEffect;
  readonly inScope: (id: string) => boolean;
  /** Whether changes that force its replacement are left pending. */
  readonly holdsReplacements: (id: string) => boolean;
}

/** What each read of another instance will give once the plan has run, as far as that is a change for the reader. */
export class PlannedView {
  private readonly current: CurrentView;
  private readonly constant = memoizeDeep<Read, Value | undefined>(
    readKey,
    (read) => this.wantedGraph.sourcesOf(read),
    (read) => this.settle(read),
  );
  private readonly effect: (read: Read) => ValueEffect = memoizeDeep<Read, ValueEffect>(
    readKey,
    (read) => this.earlierSources(read),
    (read) => {
      const effects = [this.circumstances.effectOf(read.instance), ...this.earlierSources(read).map(this.effect)];
      return effects.includes('changes') ? 'changes' : effects.find(Boolean);
    },
  );

  constructor(
    private readonly records: Records,
    private readonly wantedGraph: WantedGraph,
    private readonly circumstances: Circumstances,
  ) {
    this.current = new CurrentView(records, wantedGraph.specs);
  }

  /** `reader` is the instance's record, unless it is yet to be built. */
  read(read: Read, readerId: string, reader: InstanceRecord | undefined): Value | undefined {
    const recorded = reader && recordedRead(reader, read);
    if (!this.wantedGraph.isDynamic(read)) {
      const value = this.constant(read);
      const owner = this.wantedGraph.specs.get(read.instance);
      const field = owner && findSlot(owner.properties, read);
      if (!recorded || !field) return value;
      return differences(recorded.value, value, field.schema, rulesFor(owner, field)).every((found) => found.excused)
        ? recorded.value
        : value;
    }
    const now = this.current.observe(read);
    if (isIdentity(read) || !this.wantedGraph.precedes(read.instance, readerId))
      return recorded ? recorded.value : now.value;
    const moved = !recorded || recorded.producerEpoch !== now.producerEpoch;
    const effect = this.effect(read);
    if (effect === 'changes' || (effect === 'builds' && moved))
      return hasSensitive(now.value) ? markSensitive(UNKNOWN) : UNKNOWN;
    return moved ? now.value : recorded.value;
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
    const { left } = compareProperty(record, spec, field, declared, this.circumstances.holdsReplacements(spec.id));
    return revert(declared, left);
  }
}
