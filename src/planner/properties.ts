import { findSlot, type Slot } from '../model/expression.js';
import type { Field, Spec } from '../model/topology.js';
import type { InstanceRecord } from '../state/record.js';
import { fieldValue, orUnset, rememberedScope } from '../state/scope.js';
import type { Path, Value } from '../values/value.js';
import { differences, type Difference, type Rules } from './differences.js';

export function updatesInPlace(spec: Spec): boolean {
  return spec.kind === 'node' && spec.steering.update !== undefined;
}

export function pathOf(slot: Slot, section: 'properties' | 'attributes'): Path {
  return slot.capability === undefined ? [section, slot.name] : ['capabilities', slot.capability, section, slot.name];
}

export function appliedProperty(record: InstanceRecord, slot: Slot): Value | undefined {
  return orUnset(() => fieldValue(findSlot(record.spec.properties, slot), rememberedScope(record)));
}

export function rulesFor(spec: Spec, field: Field): Rules {
  const paths = spec.kind === 'node' && field.capability === undefined ? spec.steering.ignoreChanges : undefined;
  return {
    ignored: paths?.filter(([name]) => name === field.name).map((path) => path.slice(1)),
    defaulted: !field.assigned,
  };
}

export interface PropertyComparison {
  readonly taken: readonly Difference[];
  /** Left pending, because they would force a replacement. */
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
  const rules = { ...rulesFor(wanted, field), reported: findSlot(record.written, field)?.value };
  const found = differences(appliedProperty(record, field), declared, field.schema, rules);
  const holds = (difference: Difference): boolean =>
    holdsReplacements &&
    wanted.kind === 'node' &&
    wanted.role === 'managed' &&
    (difference.immutable || !updatesInPlace(wanted));
  const real = found.filter((difference) => !difference.excused);
  return {
    taken: real.filter((difference) => !holds(difference)),
    held: real.filter(holds),
    left: found.filter((difference) => difference.excused || holds(difference)),
  };
}
