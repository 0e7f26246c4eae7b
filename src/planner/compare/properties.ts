import { findSlot, readsOf, type Slot } from '../../model/expression.js';
import { pathOf, slotSubject } from '../../model/subject.js';
import type { Field, Spec } from '../../model/topology.js';
import { fieldValue, orUnset } from '../../records/fields.js';
import type { InstanceRecord } from '../../records/record.js';
import { appliedView, lastReadView } from '../../records/views.js';
import { NULL, children, valueAt, type Path, type Value } from '../../values/value.js';
import { ignoredIn } from './ignored.js';
import { differences, type Difference, type Rules } from './values.js';

export function updatesInPlace(spec: Spec): boolean {
  return spec.kind === 'node' && spec.steering.update !== undefined;
}

export function appliedProperty(record: InstanceRecord, slot: Slot, view = lastReadView): Value | undefined {
  return orUnset(() => fieldValue(findSlot(record.spec.properties, slot), view(record)));
}

export function rulesFor(spec: Spec, field: Field): Rules {
  return { ignored: ignoredIn(spec, pathOf(slotSubject('property', field))), defaulted: !field.assigned };
}

export interface PropertyComparison {
  readonly taken: readonly Difference[];
  /** Left pending, because they or others in their list would force a replacement. */
  readonly held: readonly Difference[];
  /** Where the old value stays: the held and the excused. */
  readonly left: readonly Difference[];
}

export function compareProperty(
  record: InstanceRecord,
  wanted: Spec,
  field: Field,
  declared: Value | undefined,
  holdsReplacements: boolean,
): PropertyComparison {
  const rules = { ...rulesFor(wanted, field), reported: findSlot(record.reported, field)?.value };
  // A value that is written out in place of a read is compared with what the instance was built with.
  const applied = appliedProperty(record, field, readsOf(field.expression).length > 0 ? lastReadView : appliedView);
  const found = field.counts ? [] : differences(applied, declared, field.schema, rules);
  const forces = (difference: Difference): boolean =>
    holdsReplacements &&
    wanted.kind === 'node' &&
    wanted.role === 'managed' &&
    (difference.immutable || !updatesInPlace(wanted));
  const real = found.filter((difference) => !difference.excused);
  const frozen = new Set(real.filter(forces).map(({ path }) => keyOf(extentOf(path, applied, declared))));
  const holds = ({ path }: Difference): boolean =>
    frozen.size > 0 && [...path.keys(), path.length].some((length) => frozen.has(keyOf(path.slice(0, length))));
  return {
    taken: real.filter((difference) => !holds(difference)),
    held: real.filter(holds),
    left: found.filter((difference) => difference.excused || holds(difference)),
  };
}

const keyOf = (path: Path): string => JSON.stringify(path.map(String));

/**
 * What must stay as it is with a held leaf. Inside a list, the new item may be another one that has moved there, so
 * none of it is taken; and if the list's length changes too, neither is anything else in it.
 */
function extentOf(path: Path, before: Value | undefined, after: Value | undefined): Path {
  const depth = path.slice(0, -1).findIndex((step) => typeof step === 'number');
  if (depth < 0) return path;
  const lengthIn = (whole: Value | undefined): number => children(valueAt(whole, path.slice(0, depth)) ?? NULL).length;
  return path.slice(0, lengthIn(before) === lengthIn(after) ? depth + 1 : depth);
}
