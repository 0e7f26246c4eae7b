import type { Scope } from '../functions/evaluate.js';
import { memoizeDeep } from '../graph/memo.js';
import { reachable } from '../graph/order.js';
import { findSlot, readKey, readsOf, type Read } from '../model/expression.js';
import type { Spec } from '../model/topology.js';
import { cached } from '../support/cached.js';
import type { Value } from '../values/value.js';
import { answer, declarationOf, orUnset } from './fields.js';
import { isBegun, type InstanceRecord, type RecordedRead, type Records, type Staleness } from './record.js';

// The views in which a read of another instance is answered. Say `app` was built when `db`'s url was `a`,
// a trigger has made it `b`, and the plan replaces `db`:
//   applied     a         what its properties were built with
//   last read   b         what it took note of at the end of the last run
//   current     b         what the records hold now
//   planned     unknown   what it will be after the plan; that view is the planner's

/** The specs that a run is bringing instances to, which it reads in place of the recorded ones. */
export type WantedSpecs = ReadonlyMap<string, Spec>;

export interface Observation {
  readonly value: Value | undefined;
  readonly producerEpoch: number | undefined;
  /** A refresh, and no operation, last moved one of the attributes behind it. */
  readonly refreshed: boolean;
}

const readIndexes = new WeakMap<readonly RecordedRead[], Map<string, RecordedRead>>();

export function recordedRead(record: InstanceRecord, read: Read): RecordedRead | undefined {
  if (record.reads.length === 0) return undefined;
  // A node that reads thousands of instances must not search a list for each.
  let index = readIndexes.get(record.reads);
  if (!index)
    readIndexes.set(
      record.reads,
      (index = new Map(record.reads.map((recorded) => [readKey(recorded.read), recorded]))),
    );
  return index.get(readKey(read));
}

/** By `readKey`. */
export function staleReadsOf({ stale = [] }: InstanceRecord): Map<string, Extract<Staleness, { kind: 'read' }>> {
  return new Map(stale.filter((mark) => mark.kind === 'read').map((mark) => [readKey(mark.read), mark]));
}

/** The world as one instance last saw it. It needs no other record. */
export function lastReadView(record: InstanceRecord): Scope {
  return recordView(record, (read) => recordedRead(record, read)?.value);
}

/** Likewise, but with the values that its properties were applied with. */
export function appliedView(record: InstanceRecord): Scope {
  return recordView(record, (read) => {
    const recorded = recordedRead(record, read);
    return recorded?.applied ?? recorded?.value;
  });
}

function recordView(record: InstanceRecord, readOther: Scope['read']): Scope {
  const scope: Scope = {
    read: (read) => (read.instance === record.spec.id ? answer(read, record.spec, record, scope) : readOther(read)),
  };
  return scope;
}

/** One instance's own fields from one view, and all else from another. */
export function combinedView(id: string, own: Scope, others: Scope): Scope {
  return { read: (read) => (read.instance === id ? own : others).read(read) };
}

/** The world as it is. It caches what it reads, so it must `forget` each record that changes. */
export class CurrentView implements Scope {
  private readonly observations = new Map<string, Observation | undefined>();
  private readonly observed = memoizeDeep<Read, Observation>(
    readKey,
    (read) => this.sourcesOf(read),
    (read) => this.compute(read),
    this.observations,
  );
  /** For each instance: the keys of its cached reads, and the instances whose cached reads build on those. */
  private readonly uses = new Map<string, { keys: string[]; readers: Set<string> }>();

  /** `rest` answers for the instances that the others do not hold. */
  constructor(
    private readonly records: Pick<Records, 'get'>,
    private readonly wanted: Pick<WantedSpecs, 'get'> = new Map(),
    private readonly rest?: CurrentView,
  ) {}

  forget(id: string): void {
    if (!this.uses.has(id)) return;
    for (const instance of reachable([id], (other) => [...(this.uses.get(other)?.readers ?? [])])) {
      for (const key of this.uses.get(instance)?.keys ?? []) this.observations.delete(key);
      this.uses.delete(instance);
    }
  }

  read(read: Read): Value | undefined {
    return this.observed(read)?.value;
  }

  observe(read: Read): Observation {
    return orUnset(() => this.observed(read)) ?? { value: undefined, producerEpoch: 0, refreshed: false };
  }

  /**
   * For tearing an instance down: what has been changed or deleted since it was applied reads as it was then,
   * or `delete` would be aimed at the wrong thing.
   */
  teardownView(record: InstanceRecord): Scope {
    const stale = staleReadsOf(record);
    return recordView(record, (read) => {
      const recorded = recordedRead(record, read);
      if (!recorded) return this.read(read);
      const now = this.observe(read);
      const current =
        recorded.producerEpoch !== undefined &&
        recorded.producerEpoch === now.producerEpoch &&
        isBegun(this.records.get(read.instance));
      return recorded.applied ?? stale.get(readKey(read))?.built ?? (current ? now.value : recorded.value);
    });
  }

  private usesOf(id: string): { keys: string[]; readers: Set<string> } {
    return cached(this.uses, id, () => ({ keys: [], readers: new Set() }));
  }

  private specOf(id: string): Spec | undefined {
    return this.wanted.get(id) ?? this.records.get(id)?.spec;
  }

  private sourcesOf(read: Read): Read[] {
    const spec = this.specOf(read.instance);
    if (!spec || (read.kind === 'attribute' && findSlot(this.records.get(read.instance)?.reported ?? [], read)))
      return [];
    const field = declarationOf(spec, read);
    return field ? readsOf(field.expression).filter((inner) => !this.applied(read.instance, inner)) : [];
  }

  /** An instance that this run does not bring up to date keeps the properties it took from others. */
  private applied(id: string, read: Read): RecordedRead | undefined {
    const record = this.wanted.get(id) ? undefined : this.records.get(id);
    const recorded = record && recordedRead(record, read);
    return recorded?.producerEpoch === undefined ? recorded : undefined;
  }

  private compute(read: Read): Observation {
    const spec = this.specOf(read.instance);
    if (!spec && this.rest) return this.rest.observe(read);
    const record = this.records.get(read.instance);
    const inner: Scope = { read: (source) => (this.applied(read.instance, source) ?? this.observed(source))?.value };
    const value = spec && answer(read, spec, record, inner);
    const sourceReads = this.sourcesOf(read);
    const sources = sourceReads.flatMap((source) => this.observed(source) ?? []);
    this.usesOf(read.instance).keys.push(readKey(read));
    for (const source of sourceReads) this.usesOf(source.instance).readers.add(read.instance);
    const epochs = sources.flatMap(({ producerEpoch }) => producerEpoch ?? []);
    if (read.kind === 'attribute' || epochs.length > 0) {
      const own = read.kind === 'attribute' && findSlot(record?.refreshed ?? [], read) !== undefined;
      const refreshed = own || sources.some((source) => source.refreshed);
      return { value, producerEpoch: epochs.reduce((a, b) => Math.max(a, b), record?.epoch ?? 0), refreshed };
    }
    return { value, producerEpoch: undefined, refreshed: false };
  }
}
