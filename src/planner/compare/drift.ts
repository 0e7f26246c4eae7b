import { findSlot } from '../../model/expression.js';
import { isWithin, slotSubject, startsWith } from '../../model/subject.js';
import type { NodeSpec } from '../../model/topology.js';
import type { InstanceRecord, NodeRecord } from '../../records/record.js';
import { attributeValue } from '../../records/reported.js';
import type { Patch } from '../../records/transitions.js';
import { sameValue } from '../../values/meaning.js';
import { childSchema, type Schema } from '../../values/schema.js';
import { children, isEmpty, markSensitive, valueAt, type Path, type Value } from '../../values/value.js';
import type { FieldChange } from '../change.js';
import type { Comparison } from './instance.js';
import { followed } from './patches.js';
import { appliedProperty, rulesFor, updatesInPlace } from './properties.js';
import { SetIndex } from './sets.js';
import { differences } from './values.js';

export interface Drift {
  /** Absent if the leaf moved to what the template wants, so that only `beforeRefresh` must follow. */
  readonly field?: FieldChange;
  readonly patch: Patch;
}

interface AssignedLeaf {
  readonly path: Path;
  readonly schema: Schema;
  readonly immutable: boolean;
}

/** The assigned leaves that a refresh found moved, less those that the template now changes anyway. */
export function findDrift(record: NodeRecord, wanted: NodeSpec, comparison: Comparison<NodeSpec>): Drift[] {
  return (record.beforeRefresh ?? []).flatMap((unmoved) => {
    const field = findSlot(wanted.properties, unmoved);
    if (!field?.assigned) return [];
    const declared = comparison.declaredValue(field);
    const current = attributeValue(record, field);
    const { ignored = [] } = rulesFor(wanted, field);
    return assignedLeaves(declared, field.schema, [], false).flatMap((leaf): Drift[] => {
      const subject = slotSubject('property', field, leaf.path);
      const [was, is, should] = [unmoved.value, current, declared].map((whole) => valueAt(whole, leaf.path));
      if (sameValue(is, was, leaf.schema) || ignored.some((prefix) => startsWith(leaf.path, prefix))) return [];
      const touches = (edit: FieldChange): boolean =>
        isWithin(subject, edit.subject) || isWithin(edit.subject, subject);
      const edits = comparison.fields.filter(touches);
      // An edit to some members of a set does not bring back another that was lost.
      if (
        comparison.held.some(touches) ||
        edits.some((edit) => !leaf.schema.unordered || isWithin(subject, edit.subject))
      )
        return [];
      const place = { name: field.name, capability: field.capability, path: leaf.path };
      if (holds(is, was, should, leaf.schema)) return edits.length > 0 ? [] : [{ patch: { ...place, value: is } }];
      const applied = valueAt(appliedProperty(record, field), leaf.path);
      const members = leaf.schema.unordered && followed(is, applied, should, childSchema(leaf.schema, 0));
      const shown = (value: Value | undefined): Value | undefined =>
        value && should?.sensitive ? markSensitive(value) : value;
      return [
        {
          field: {
            subject,
            before: shown(is),
            after: shown(members || should),
            forcesReplacement: leaf.immutable || !updatesInPlace(wanted),
            cause: 'drift',
          },
          patch: { ...place, value: members || was, drifted: { value: is } },
        },
      ];
    });
  });
}

/** In a set, only losing a declared member is drift: others may add theirs. */
function holds(is: Value | undefined, was: Value | undefined, should: Value | undefined, schema: Schema): boolean {
  if (!schema.unordered || !should) return sameValue(is, should, schema);
  const [now, earlier] = [is, was].map((set) => new SetIndex(set ? children(set) : [], childSchema(schema, 0)));
  return children(should).every((item) => now!.like(item) || !earlier!.like(item));
}

function assignedLeaves(value: Value | undefined, schema: Schema, path: Path, within: boolean): AssignedLeaf[] {
  if (!value || isEmpty(value) || value.defaulted || value.kind === 'unknown') return [];
  const immutable = within || schema.immutable === true;
  const parts =
    value.kind === 'map'
      ? value.entries
      : value.kind === 'list' && !schema.unordered
        ? [...value.items.entries()]
        : undefined;
  if (!parts || value.sensitive) return [{ path, schema, immutable }];
  return parts.flatMap(([step, part]) => assignedLeaves(part, childSchema(schema, step), [...path, step], immutable));
}

/** The attribute leaves that differ between two records of one instance. */
export function movedAttributes(before: InstanceRecord, after: InstanceRecord): FieldChange[] {
  return after.reported.flatMap((slot) => {
    const field = findSlot(after.spec.attributes, slot) ?? findSlot(after.spec.properties, slot);
    if (!field || field.hidden) return [];
    return differences(attributeValue(before, slot), attributeValue(after, slot), field.schema, { facts: true }).map(
      (difference) => ({
        subject: slotSubject('attribute', slot, difference.path),
        before: difference.before,
        after: difference.after,
        forcesReplacement: false,
        cause: 'refresh',
      }),
    );
  });
}
