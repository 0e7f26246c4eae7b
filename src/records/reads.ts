import { readKey, readsOf, type Read } from '../model/expression.js';
import { BRING_UP } from '../model/lifecycle.js';
import type { Field, Spec } from '../model/topology.js';
import { sameValue } from '../values/meaning.js';
import { ANY } from '../values/schema.js';
import { hasSensitive, markSensitive } from '../values/value.js';
import { isBegun, isNode, isUp, type InstanceRecord, type RecordedRead, type Records } from './record.js';
import { CurrentView, recordedRead } from './views.js';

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
  return allReads(spec).map((read) => ({ read, ...view.observe(read) }));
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
 */
export function refreshReads(records: Records): InstanceRecord[] {
  const view = new CurrentView(records);
  const moved: InstanceRecord[] = [];
  for (const record of records.values()) {
    if (record.reads.length === 0 || !isBegun(record)) continue;
    const compared = new Set(comparedReads(record.spec).map(readKey));
    const reads = record.reads.map((before) => {
      const now = view.observe(before.read);
      const pending =
        compared.has(readKey(before.read)) &&
        (before.producerEpoch === undefined || before.producerEpoch !== now.producerEpoch);
      const same =
        now.producerEpoch === before.producerEpoch && JSON.stringify(now.value) === JSON.stringify(before.value);
      return pending || same || !isBegun(records.get(before.read.instance)) ? before : { read: before.read, ...now };
    });
    if (reads.some((entry, index) => entry !== record.reads[index]))
      moved.push({ ...record, reads: keepApplied(record, reads) });
  }
  return moved;
}
