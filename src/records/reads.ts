import { readKey, readsOf, type Read } from '../model/expression.js';
import { isSetAside } from '../model/instance-id.js';
import { BRING_UP } from '../model/lifecycle.js';
import type { Field, Spec } from '../model/topology.js';
import { unlessEmpty } from '../support/lists.js';
import { sameValue } from '../values/meaning.js';
import { ANY } from '../values/schema.js';
import { hasSensitive, markSensitive } from '../values/value.js';
import { isBegun, isNode, isUp, type InstanceRecord, type RecordedRead, type Records } from './record.js';
import { CurrentView, recordedRead, staleReadsOf } from './views.js';

function foreignReads(spec: Spec, fields: readonly Field[]): Read[] {
  const reads = fields.flatMap((field) => readsOf(field.expression)).filter((read) => read.instance !== spec.id);
  return reads.length < 2 ? reads : [...new Map(reads.map((read) => [readKey(read), read])).values()];
}

/** The reads whose new values are changes to the instance. */
export function comparedReads(spec: Spec): Read[] {
  const operations = spec.operations.filter((operation) => BRING_UP[spec.kind].includes(operation.name));
  return foreignReads(spec, [...spec.properties, ...operations.flatMap((operation) => operation.inputs)]);
}

export function allReads(spec: Spec): Read[] {
  const inputs = spec.operations.flatMap((operation) => operation.inputs);
  return foreignReads(spec, [...spec.properties, ...spec.attributes, ...inputs]);
}

export function observeReads(spec: Spec, view: CurrentView): RecordedRead[] {
  return allReads(spec).map((read) => {
    const { value, producerEpoch } = view.observe(read);
    return { read, value, producerEpoch };
  });
}

/** What an instance sees now, when no operation tells it so: its properties stay as they were applied. */
export function keepApplied(record: InstanceRecord, now: readonly RecordedRead[]): readonly RecordedRead[] {
  if (now.length === 0 || !isUp(record) || (isNode(record) && record.spec.role !== 'managed')) return now;
  const ofProperties = new Set(foreignReads(record.spec, record.spec.properties).map(readKey));
  return now.map(({ read, value, producerEpoch }) => {
    const before =
      producerEpoch !== undefined && ofProperties.has(readKey(read)) ? recordedRead(record, read) : undefined;
    const applied = before?.applied ?? before?.value;
    if (!applied || sameValue(applied, value, ANY)) return { read, value, producerEpoch };
    return { read, value, producerEpoch, applied: hasSensitive(value) ? markSensitive(applied) : applied };
  });
}

/**
 * Updates what each instance remembers wherever a new value is no change to it, as when a trigger wrote it.
 * What an update or replacement changed stays as it was, so that the next plan finds the difference.
 * What a refresh moved makes the instance stale, until the value comes back.
 */
export function refreshReads(records: Records, rest?: CurrentView, except?: ReadonlySet<string>): InstanceRecord[] {
  const view = new CurrentView(records, undefined, rest);
  return [...records.values()].flatMap((record) => {
    if (record.reads.length === 0 || !isBegun(record) || isSetAside(record.spec.id)) return [];
    if (except?.has(record.spec.id)) return [];
    const compared = new Set(comparedReads(record.spec).map(readKey));
    const stale = staleReadsOf(record);
    let staleChanged = false;
    const reads = record.reads.map((before) => {
      const { read } = before;
      const key = readKey(read);
      const { value, producerEpoch, refreshed } = view.observe(read);
      const pending =
        compared.has(key) && (before.producerEpoch === undefined || before.producerEpoch !== producerEpoch);
      if (pending || !isBegun(records.get(read.instance))) return before;
      const mark = stale.get(key);
      if (mark && sameValue(mark.built, value, ANY)) staleChanged = stale.delete(key);
      if (producerEpoch === before.producerEpoch && JSON.stringify(value) === JSON.stringify(before.value))
        return before;
      if (!mark && refreshed && compared.has(key)) stale.set(key, { kind: 'read', read, built: before.value });
      return { read, value, producerEpoch };
    });
    if (!staleChanged && reads.every((entry, index) => entry === record.reads[index])) return [];
    const marks = [...stale.values(), ...(record.stale ?? []).filter(({ kind }) => kind === 'target')];
    return [{ ...record, reads: keepApplied(record, reads), stale: unlessEmpty(marks) }];
  });
}
