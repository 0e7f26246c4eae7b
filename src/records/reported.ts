import { findSlot, type Slot } from '../model/expression.js';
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
  /** It describes the world, as a refresh does, and not something that the operation did. */
  readonly observed: boolean;
}

/** Stores what an operation reported. `accepted` names restored leaves that came back as they had drifted. */
export function storeReport(record: InstanceRecord, report: Report): { record: InstanceRecord; accepted: string[] } {
  const { slot } = report;
  const schema = declarationOf(record.spec, { kind: 'attribute', ...slot })?.schema ?? ANY;
  const before = attributeValue(record, slot);
  const value = withValueAt(before, report.path, report.value) ?? NULL;
  const restored = record.restored?.filter((leaf) => leaf.name === slot.name && !slot.capability) ?? [];
  const stuck = restored.filter((leaf) =>
    sameValue(valueAt(value, leaf.path), leaf.value, leaf.path.reduce(childSchema, schema)),
  );

  const held = findSlot(record.beforeRefresh ?? [], slot)?.value ?? before ?? NULL;
  const unmoved = stuck.reduce((whole, leaf) => withValueAt(whole, leaf.path, leaf.value) ?? NULL, held);
  const moved = report.observed && !sameValue(unmoved, value, schema);
  const beforeRefresh = withSlot(record.beforeRefresh ?? [], slot, moved ? unmoved : undefined);
  const unconfirmed = record.restored?.filter((leaf) => !restored.includes(leaf)) ?? [];
  return {
    record: {
      ...record,
      reported: withSlot(record.reported, slot, value),
      beforeRefresh: beforeRefresh.length > 0 ? beforeRefresh : undefined,
      restored: unconfirmed.length > 0 ? unconfirmed : undefined,
    },
    accepted: stuck.map((leaf) => formatPath([leaf.name, ...leaf.path])),
  };
}
