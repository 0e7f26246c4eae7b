import { memoizeDeep } from '../../graph/memo.js';
import { findSlot, readKey, type Read } from '../../model/expression.js';
import { isBegun, type InstanceRecord, type Records } from '../../records/record.js';
import { CurrentView, fieldValue, isIdentity, orUnset, recordedRead } from '../../records/views.js';
import { UNKNOWN, hasSensitive, markSensitive, type Value } from '../../values/value.js';
import { appliedProperty, compareProperty, rulesFor } from '../compare/properties.js';
import { differences, revert } from '../compare/values.js';
import type { WantedGraph } from '../wanted-graph.js';

/** What the plan does to an instance's run-time values: gives it new ones, or its first. */
export type ValueEffect = 'changes' | 'builds' | undefined;

export interface Circumstances {
  readonly prospectOf: (id: string) => ValueEffect;
  readonly inScope: (id: string) => boolean;
  /** Whether changes that force its replacement are left pending. */
  readonly holdsReplacements: (id: string) => boolean;
}

/** What each read of another instance will give once the plan has run, as far as that is a change for the reader. */
export class PlannedView {
  private readonly live: CurrentView;
  private readonly constant = memoizeDeep<Read, Value | undefined>(
    readKey,
    (read) => this.layout.sourcesOf(read),
    (read) => this.settle(read),
  );
  private readonly prospect: (read: Read) => ValueEffect = memoizeDeep<Read, ValueEffect>(
    readKey,
    (read) => this.earlierSources(read),
    (read) => {
      const prospects = [this.circumstances.prospectOf(read.instance), ...this.earlierSources(read).map(this.prospect)];
      return prospects.includes('changes') ? 'changes' : prospects.find(Boolean);
    },
  );

  constructor(
    private readonly records: Records,
    private readonly layout: WantedGraph,
    private readonly circumstances: Circumstances,
  ) {
    this.live = new CurrentView(records, layout.specs);
  }

  /** `reader` is the instance's record, unless it is yet to be built. */
  read(read: Read, readerId: string, reader: InstanceRecord | undefined): Value | undefined {
    const seen = reader && recordedRead(reader, read);
    if (!this.layout.isDynamic(read)) {
      const value = this.constant(read);
      const owner = this.layout.specs.get(read.instance);
      const field = owner && findSlot(owner.properties, read);
      if (!seen || !field) return value;
      return differences(seen.value, value, field.schema, rulesFor(owner, field)).every((found) => found.excused)
        ? seen.value
        : value;
    }
    const now = this.live.observe(read);
    if (isIdentity(read) || !this.layout.precedes(read.instance, readerId)) return seen ? seen.value : now.value;
    const moved = !seen || seen.producerEpoch !== now.producerEpoch;
    const prospect = this.prospect(read);
    if (prospect === 'changes' || (prospect === 'builds' && moved))
      return hasSensitive(now.value) ? markSensitive(UNKNOWN) : UNKNOWN;
    return moved ? now.value : seen.value;
  }

  private earlierSources(read: Read): Read[] {
    return this.layout
      .sourcesOf(read)
      .filter((source) => !isIdentity(source) && this.layout.isDynamic(source))
      .filter((source) => source.instance === read.instance || this.layout.precedes(source.instance, read.instance));
  }

  /** A property that reads no attribute, less whatever its owner will not take over. */
  private settle(read: Read): Value | undefined {
    const spec = this.layout.specs.get(read.instance);
    const field = spec && findSlot(spec.properties, read);
    const declared = orUnset(() => fieldValue(field, { read: this.constant }));
    const record = this.records.get(read.instance);
    if (!field || !record || !isBegun(record)) return declared;
    if (!this.circumstances.inScope(read.instance)) return appliedProperty(record, field);
    const { left } = compareProperty(record, spec, field, declared, this.circumstances.holdsReplacements(spec.id));
    return revert(declared, left);
  }
}
