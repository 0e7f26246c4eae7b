import { findSlot } from '../../model/expression.js';
import type { Field } from '../../model/topology.js';
import type { InstanceRecord } from '../../records/record.js';
import type { Patch } from '../../records/transitions.js';
import { childSchema, type Schema } from '../../values/schema.js';
import { children, formatPath, list, valueAt, type Path, type Value } from '../../values/value.js';
import { appliedProperty } from './properties.js';
import { SetIndex } from './sets.js';
import type { Difference } from './values.js';

/** How the reported copy of a property follows an update that takes these differences and ends at `settled`. */
export function patchesFor(
  record: InstanceRecord,
  field: Field,
  taken: readonly Difference[],
  settled: Value | undefined,
): Patch[] {
  const { name, capability } = field;
  const removalsLast = [...taken.filter((it) => it.after), ...taken.filter((it) => !it.after).reverse()];
  const patches = new Map<string, Patch>();
  for (const difference of removalsLast) {
    // An index says nothing about a reported set, which has an order and members of its own.
    const set = setAround(difference.path, field.schema);
    const path = set?.path ?? difference.path;
    const key = formatPath(path);
    if (patches.has(key)) continue;
    const at = (whole: Value | undefined): Value | undefined => valueAt(whole, path);
    const value = set
      ? followed(at(findSlot(record.reported, field)?.value), at(appliedProperty(record, field)), at(settled), set.item)
      : difference.after;
    patches.set(key, { name, capability, path, value });
  }
  return [...patches.values()];
}

function setAround(path: Path, whole: Schema): { path: Path; item: Schema } | undefined {
  let schema = whole;
  for (const [depth, step] of path.entries()) {
    if (schema.unordered) return { path: path.slice(0, depth), item: childSchema(schema, step) };
    schema = childSchema(schema, step);
  }
  return undefined;
}

/** The declared members, as they were reported where they were, and then those that others added. */
export function followed(
  reported: Value | undefined,
  before: Value | undefined,
  after: Value | undefined,
  item: Schema,
): Value {
  const members = (set: Value | undefined): readonly Value[] => (set ? children(set) : []);
  const index = new SetIndex(members(reported), item);
  const declared = new Set([...members(before), ...members(after)].flatMap((member) => index.allLike(member)));
  return list([
    ...members(after).map((member) => index.like(member) ?? member),
    ...members(reported).filter((member) => !declared.has(member)),
  ]);
}
