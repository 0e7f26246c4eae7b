// Say `dns` was created with `vm`'s ip, and a refresh has since found another. Nothing that `dns` declares differs,
// so the instance is compared a second time, as it was built against what it would read now.

import type { Scope } from '../../functions/evaluate.js';
import { reachable } from '../../graph/order.js';
import { findSlot, readKey, readsOf } from '../../model/expression.js';
import { operationOf } from '../../model/lifecycle.js';
import { pathOf, wholeOf, type Subject } from '../../model/subject.js';
import type { Field, Spec } from '../../model/topology.js';
import { declarationOf } from '../../records/fields.js';
import type { InstanceRecord, Staleness } from '../../records/record.js';
import { cached } from '../../support/cached.js';
import { groupBy } from '../../support/group-by.js';
import type { Read } from '../../values/expression.js';
import type { Value } from '../../values/value.js';
import type { FieldChange } from '../change.js';
import { compare, type Comparison } from './instance.js';

/** A value that an instance's bring-up read, and that has moved through a refresh or an edit of a declared attribute. */
export interface MovedRead {
  readonly read: Read;
  readonly built: Value | undefined;
  /** Unknown if its producer is being created again. */
  readonly now: Value | undefined;
}

export const stalenessOf = ({ read, built }: MovedRead): Staleness => ({ kind: 'read', read, built });

export interface StaleFields {
  readonly moved: MovedRead;
  /** The leaves of the instance that take the value. */
  readonly fields: readonly FieldChange[];
}

/** The moved reads that reach a field which `comparison` does not change anyway. */
export function findStaleFields<Of extends Spec>(
  record: InstanceRecord<Of>,
  wanted: Of,
  readOther: Scope['read'],
  moved: readonly MovedRead[],
  comparison: Comparison<Of>,
): StaleFields[] {
  if (moved.length === 0) return [];
  const { fields } = compareAsBuilt(record, wanted, readOther, moved, comparison, false);
  const edited = pathsOf([...comparison.fields, ...comparison.held]);
  const byWhole = groupBy(
    fields.filter((field) => !edited.has(keyOf(field.subject))),
    ({ subject }) => keyOf(wholeOf(subject)),
  );
  const reached = new Map<string, (readonly FieldChange[])[]>();
  for (const leaves of byWhole.values())
    for (const key of readsBehind(wanted, leaves[0]!.subject)) cached(reached, key, () => []).push(leaves);
  return moved.flatMap((read) => {
    // One leaf that forces a replacement, if there is one, speaks for its whole value.
    const leaves = (reached.get(readKey(read.read)) ?? []).map(
      (all) => all.find((it) => it.forcesReplacement) ?? all[0]!,
    );
    return leaves.length > 0 ? [{ moved: read, fields: leaves }] : [];
  });
}

/** `comparison` again, with the moved reads as changes too. */
export function compareAsBuilt<Of extends Spec>(
  record: InstanceRecord<Of>,
  wanted: Of,
  readOther: Scope['read'],
  moved: readonly MovedRead[],
  comparison: Comparison<Of>,
  holdsReplacements: boolean,
): Comparison<Of> {
  if (moved.length === 0) return comparison;
  const byKey = new Map(moved.map((read) => [readKey(read.read), read]));
  const reads = record.reads.map((recorded) => {
    const read = byKey.get(readKey(recorded.read));
    return read ? { ...recorded, value: read.built } : recorded;
  });
  const readNow = (read: Read): Value | undefined =>
    byKey.has(readKey(read)) ? byKey.get(readKey(read))!.now : readOther(read);
  const again = compare({ ...record, reads }, wanted, readNow, holdsReplacements);
  const edited = pathsOf(comparison.fields);
  const isStale = ({ cause, subject }: FieldChange): boolean => cause === 'edit' && !edited.has(keyOf(subject));
  return { ...again, fields: again.fields.map((field) => (isStale(field) ? { ...field, cause: 'stale' } : field)) };
}

const keyOf = (subject: Subject): string => JSON.stringify(pathOf(subject));

const pathsOf = (fields: readonly FieldChange[]): Set<string> => new Set(fields.map(({ subject }) => keyOf(subject)));

/** The keys of what a property or input reads, also through the instance's own fields. */
function readsBehind(spec: Spec, subject: Subject): Set<string> {
  const field =
    subject.kind === 'input'
      ? findSlot(operationOf(spec, subject.operation)?.inputs ?? [], { name: subject.name })
      : subject.kind === 'property'
        ? findSlot(spec.properties, subject.slot)
        : undefined;
  const readsIn = (own: Field | undefined): Read[] => (own ? readsOf(own.expression) : []);
  const reads = reachable(readsIn(field), (read) =>
    read.instance === spec.id ? readsIn(declarationOf(spec, read)) : [],
  );
  return new Set([...reads].map(readKey));
}
