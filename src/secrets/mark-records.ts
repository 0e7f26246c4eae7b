import type { InstanceRecord, Records } from '../records/record.js';
import type { Value } from '../values/value.js';
import type { KnownSecrets } from './known-secrets.js';

/** A record may have taken in a value before the template called it a secret. One that has not stays the same object. */
export function withSecretsMarked(records: Records, secrets: KnownSecrets): Records {
  if (secrets.isEmpty) return records;
  const mark = (value: Value | undefined): Value | undefined => value && secrets.mark(value);
  const markedRecord = (record: InstanceRecord): InstanceRecord => {
    const { reported, reads } = record;
    const held = {
      reported: reported.map((slot) => ({ ...slot, value: secrets.mark(slot.value) })),
      reads: reads.map((taken) => ({ ...taken, value: mark(taken.value), applied: mark(taken.applied) })),
    };
    return JSON.stringify(held) === JSON.stringify({ reported, reads }) ? record : { ...record, ...held };
  };
  return new Map([...records].map(([id, record]) => [id, markedRecord(record)]));
}
