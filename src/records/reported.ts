import { findSlot, type Slot } from '../model/expression.js';
import { unlessEmpty } from '../support/lists.js';
import { sameValue } from '../values/meaning.js';
import { ANY, childSchema } from '../values/schema.js';
import { NULL, formatPath, valueAt, withValueAt, type Path, type Value } from '../values/value.js';
import { declarationOf, orUnset } from './fields.js';
import type { InstanceRecord } from './record.js';
import { withSlot } from './transitions.js';
import { appliedView } from './views.js';

export function attributeValue(record: InstanceRecord, slot: Slot): Value | undefined {
  const read = { kind: 'attribute', instance: record.spec.id, name: slot.name, capability: slot.capability } as const;
  return orUnset(() => appliedView(record).read(read));
}

export interface Report {
  readonly slot: Slot;
  readonly path: Path;
  readonly value: Value;
  /** A `refresh` describes the world, and not something that it did. A `read-back` is the refresh that follows a restore. */
  readonly origin: 'operation' | 'refresh' | 'read-back';
}

/** Stores what an operation reported. `accepted` names the restored leaves that were read back as still different. */
export function storeReport(record: InstanceRecord, report: Report): { record: InstanceRecord; accepted: string[] } {
  const { slot, origin } = report;
  const schema = declarationOf(record.spec, { kind: 'attribute', ...slot })?.schema ?? ANY;
  const before = attributeValue(record, slot);
  const reported = withValueAt(before, report.path, report.value) ?? NULL;
  const isSame = (a: Value | undefined, b: Value | undefined, path: Path = []): boolean =>
    sameValue(a, b, path.reduce(childSchema, schema));

  const restored = origin === 'read-back' ? (record.restored ?? []).filter((leaf) => findSlot([leaf], slot)) : [];
  const stuck = restored.filter(({ path, value: drifted }) => {
    const found = valueAt(reported, path);
    return isSame(found, drifted, path) || !isSame(found, valueAt(before, path), path);
  });
  if (origin === 'read-back' && stuck.length === 0) return { record, accepted: [] };
  const accept = (whole: Value | undefined): Value =>
    stuck.reduce((value, { path }) => withValueAt(value, path, valueAt(reported, path)), whole) ?? NULL;
  const value = origin === 'read-back' ? accept(before) : reported;

  const unmoved = accept(findSlot(record.beforeRefresh ?? [], slot)?.value ?? before);
  const drifted = origin !== 'operation' && !isSame(unmoved, value);
  const others = (record.refreshed ?? []).filter((other) => !findSlot([other], slot));
  const refreshed = origin === 'operation' ? others : [...others, { name: slot.name, capability: slot.capability }];
  return {
    record: {
      ...record,
      reported: withSlot(record.reported, slot, value),
      beforeRefresh: unlessEmpty(withSlot(record.beforeRefresh ?? [], slot, drifted ? unmoved : undefined)),
      refreshed: isSame(before, value) ? record.refreshed : unlessEmpty(refreshed),
    },
    accepted: stuck.map((leaf) => formatPath([leaf.name, ...leaf.path])),
  };
}
