import { evaluate, type Scope } from '../functions/evaluate.js';
import { EvaluationError } from '../functions/table.js';
import { memoizeDeep } from '../graph/memo.js';
import { findSlot, readKey, readsOf, type Read } from '../model/expression.js';
import type { Field, Spec } from '../model/topology.js';
import { markBySchema } from '../values/conform.js';
import { string, type Value } from '../values/value.js';
import { isBegun, shownState, type InstanceRecord, type Records, type RecordedRead } from './record.js';

/** The specs that a run is bringing instances to, which it reads in place of the recorded ones. */
export type WantedSpecs = ReadonlyMap<string, Spec>;

export interface Observation {
  readonly value: Value | undefined;
  readonly producerEpoch: number | undefined;
}

export function isIdentity(read: Read): boolean {
  return read.kind === 'attribute' && !read.capability && (read.name === 'tosca_id' || read.name === 'tosca_name');
}

/** The declaration behind a read. An attribute with no value of its own is a copy of the property. */
export function declarationOf(spec: Spec, read: Omit<Read, 'instance'>): Field | undefined {
  const attribute = read.kind === 'attribute' ? findSlot(spec.attributes, read) : undefined;
  return attribute && attribute.expression.kind !== 'unset'
    ? attribute
    : (findSlot(spec.properties, read) ?? attribute);
}

export function fieldValue(field: Field | undefined, scope: Scope): Value | undefined {
  if (field?.expression.kind === 'literal') return field.expression.value;
  const value = field && evaluate(field.expression, scope);
  return value && markBySchema(value, field.schema);
}

/** For values that are only shown or compared. Whoever needs the value for an operation gets the error. */
export function orUnset<Result>(compute: () => Result): Result | undefined {
  try {
    return compute();
  } catch (thrown) {
    if (thrown instanceof EvaluationError) return undefined;
    throw thrown;
  }
}

function answer(read: Read, spec: Spec, record: InstanceRecord | undefined, scope: Scope): Value | undefined {
  if (isIdentity(read)) return string(read.name === 'tosca_id' ? spec.id : spec.name);
  const field = declarationOf(spec, read);
  if (read.kind === 'property') return fieldValue(field, scope);
  if (read.name === 'state' && !read.capability) return string(record ? shownState(record) : 'initial');
  const written = record && findSlot(record.reported, read)?.value;
  if (written) return field ? markBySchema(written, field.schema) : written;
  return fieldValue(field, scope);
}

const seenIndexes = new WeakMap<readonly RecordedRead[], Map<string, RecordedRead>>();

export function recordedRead(record: InstanceRecord, read: Read): RecordedRead | undefined {
  if (record.reads.length === 0) return undefined;
  // A node that reads thousands of instances must not search a list for each.
  let index = seenIndexes.get(record.reads);
  if (!index) seenIndexes.set(record.reads, (index = new Map(record.reads.map((seen) => [readKey(seen.read), seen]))));
  return index.get(readKey(read));
}

/** The world as one instance last saw it. It needs no other record. */
export function lastReadView(record: InstanceRecord): Scope {
  return scopeOf(record, (read) => recordedRead(record, read)?.value);
}

/** Likewise, but with the values that its properties were applied with. */
export function appliedView(record: InstanceRecord): Scope {
  return scopeOf(record, (read) => {
    const seen = recordedRead(record, read);
    return seen?.applied ?? seen?.value;
  });
}

function scopeOf(record: InstanceRecord, readOther: Scope['read']): Scope {
  const scope: Scope = {
    read: (read) => (read.instance === record.spec.id ? answer(read, record.spec, record, scope) : readOther(read)),
  };
  return scope;
}

/** The world as it is. It caches what it reads, so make a new one after the records change. */
export class CurrentView implements Scope {
  private readonly observed = memoizeDeep<Read, Observation>(
    readKey,
    (read) => (this.constants.has(readKey(read)) ? [] : this.sourcesOf(read)),
    (read) => this.constants.get(readKey(read)) ?? this.compute(read),
  );

  /** `constants` caches the properties that read no attribute; share it between scopes with the same `wanted`. */
  constructor(
    private readonly records: Records,
    private readonly wanted: WantedSpecs = new Map(),
    private readonly constants = new Map<string, Observation>(),
  ) {}

  read(read: Read): Value | undefined {
    return this.observed(read)?.value;
  }

  observe(read: Read): Observation {
    return orUnset(() => this.observed(read)) ?? { value: undefined, producerEpoch: 0 };
  }

  /**
   * For tearing an instance down: what has been changed or deleted since it was applied reads as it was then,
   * or `delete` would be aimed at the wrong thing.
   */
  teardownView(record: InstanceRecord): Scope {
    return scopeOf(record, (read) => {
      const seen = recordedRead(record, read);
      if (!seen) return this.read(read);
      const now = this.observe(read);
      const current =
        seen.producerEpoch !== undefined &&
        seen.producerEpoch === now.producerEpoch &&
        isBegun(this.records.get(read.instance));
      return seen.applied ?? (current ? now.value : seen.value);
    });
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
    const record = this.wanted.has(id) ? undefined : this.records.get(id);
    const seen = record && recordedRead(record, read);
    return seen?.producerEpoch === undefined ? seen : undefined;
  }

  private compute(read: Read): Observation {
    const spec = this.specOf(read.instance);
    const record = this.records.get(read.instance);
    const inner: Scope = { read: (source) => (this.applied(read.instance, source) ?? this.observed(source))?.value };
    const value = spec && answer(read, spec, record, inner);
    const epochs = this.sourcesOf(read).flatMap((source) => this.observed(source)?.producerEpoch ?? []);
    if (read.kind === 'attribute' || epochs.length > 0) {
      return { value, producerEpoch: epochs.reduce((a, b) => Math.max(a, b), record?.epoch ?? 0) };
    }
    const constant = { value, producerEpoch: undefined };
    if (this.wanted.has(read.instance)) this.constants.set(readKey(read), constant);
    return constant;
  }
}
