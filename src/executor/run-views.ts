import type { Spec } from '../model/topology.js';
import { BetweenBatches, type Reader } from '../records/between-batches.js';
import type { InstanceRecord, Records } from '../records/record.js';
import { CurrentView, type WantedSpecs } from '../records/views.js';
import { EarlyReads } from './early-reads.js';

/** The views that all calls of a round and of its parts share, so that a chain of reads is evaluated once. */
export class RunViews {
  /** With the recorded specs, for teardowns. */
  readonly recorded: CurrentView;
  readonly earlyReads: EarlyReads;
  private readonly current: CurrentView;
  private readonly between: BetweenBatches;
  private assumed: InstanceRecord | undefined;

  /** It must be told to `forget` each record that changes. */
  constructor(
    private readonly stored: Records,
    private readonly wanted: WantedSpecs,
  ) {
    const records = {
      get: (id: string): InstanceRecord | undefined => (id === this.assumed?.spec.id ? this.assumed : stored.get(id)),
    };
    this.current = new CurrentView(records, wanted);
    this.between = new BetweenBatches(records);
    this.recorded = new CurrentView(stored);
    this.earlyReads = new EarlyReads(stored, this.specOf, this.current);
  }

  readonly specOf = (id: string): Spec | undefined => this.wanted.get(id) ?? this.stored.get(id)?.spec;

  /** A reader's view is its own only until another asks. */
  of(reader: Reader | undefined): CurrentView {
    return reader ? this.between.readBy(reader) : this.current;
  }

  forget(id: string): void {
    for (const view of [this.current, this.between, this.recorded]) view.forget(id);
  }

  /** Reads as if `record` were stored. */
  assuming<Result>(record: InstanceRecord, read: () => Result): Result {
    this.assumed = record;
    this.forget(record.spec.id);
    try {
      return read();
    } finally {
      this.assumed = undefined;
      this.forget(record.spec.id);
    }
  }
}
