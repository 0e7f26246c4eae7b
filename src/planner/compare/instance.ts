import type { Scope } from '../../functions/evaluate.js';
import { UNSET, findSlot, literal, type Read } from '../../model/expression.js';
import { BRING_UP, CONFIGURE, CREATE, operationOf } from '../../model/lifecycle.js';
import { slotSubject } from '../../model/subject.js';
import type { Field, Spec } from '../../model/topology.js';
import { fieldValue, orUnset } from '../../records/fields.js';
import { hasReached, type InstanceRecord } from '../../records/record.js';
import type { Patch } from '../../records/transitions.js';
import { combinedView, lastReadView } from '../../records/views.js';
import { UNKNOWN, hasUnknown, isEmpty, type Value } from '../../values/value.js';
import type { FieldChange } from '../change.js';
import { compareArtifacts } from './artifacts.js';
import { effectOfEdit, isRerun } from './edited-files.js';
import { compareIdentity } from './identity.js';
import { isIgnoredLeaf, keepIgnored } from './ignored.js';
import { compareOperation } from './operations.js';
import { patchesFor } from './patches.js';
import { compareProperty, updatesInPlace } from './properties.js';
import { revert, type Difference } from './values.js';

export interface Comparison<Of extends Spec> {
  readonly fields: readonly FieldChange[];
  /** Left pending, because they or others in their list would force a replacement. */
  readonly held: readonly FieldChange[];
  readonly patches: readonly Patch[];
  /** What to record if the instance stays: the wanted spec, with the old value wherever a difference is not taken. */
  readonly settled: Of;
  /** The value that the template gives one of the wanted properties. */
  declaredValue(property: Field): Value | undefined;
}

type ReadOther = (read: Read) => Value | undefined;

/** Compares what is declared now with what was declared when the instance was last applied. */
export function compare<Of extends Spec>(
  record: InstanceRecord<Of>,
  wanted: Of,
  readOther: ReadOther,
  holdsReplacements: boolean,
): Comparison<Of> {
  const before = lastReadView(record);
  const inPlace = updatesInPlace(wanted);
  const fields: FieldChange[] = [];
  const held: FieldChange[] = [];
  const patches: Patch[] = [];
  const settled = new Map<Field, { field: Field; value: Value | undefined }>();

  const declaredValue = (field: Field): Value | undefined => orUnset(() => fieldValue(field, after));
  const settle = (field: Field): { field: Field; value: Value | undefined } => {
    const known = settled.get(field);
    if (known) return known;
    const declared = declaredValue(field);
    const comparison = compareProperty(record, wanted, field, declared, holdsReplacements);
    const describe = (difference: Difference): FieldChange => ({
      subject: slotSubject('property', field, difference.path),
      before: difference.before,
      after: difference.after,
      forcesReplacement: difference.immutable || !inPlace,
      cause: hasUnknown(difference.after) ? 'unknown' : 'edit',
    });
    fields.push(...comparison.taken.map(describe));
    held.push(...comparison.held.map(describe));
    const value = revert(declared, comparison.left);
    patches.push(...patchesFor(record, field, comparison.taken, value));
    const pinned = comparison.left.length > 0 && !hasUnknown(value);
    const result = { field: pinned ? { ...field, expression: literal(value) } : field, value };
    settled.set(field, result);
    return result;
  };
  const othersAfter = combinedView(wanted.id, before, { read: readOther });
  const after: Scope = {
    read: (read) => {
      const own =
        read.instance === wanted.id && read.kind === 'property' ? findSlot(wanted.properties, read) : undefined;
      return own ? settle(own).value : othersAfter.read(read);
    },
  };

  const dropped = record.spec.properties.filter((field) => !findSlot(wanted.properties, field));
  const properties = wanted.properties.map((field) => settle(field).field);
  const undeclared = dropped
    .map((field) => settle({ ...field, expression: UNSET }))
    .filter(({ value }) => !isEmpty(value));

  const scopes = { before, after, othersAfter };
  // Until it has started, its operations may need mending, whatever is ignored.
  const kept = record.wasStarted ? keepIgnored(record.spec, wanted, scopes) : wanted;
  const others: FieldChange[] = [
    ...compareIdentity(record.spec, wanted).map((leaf) => ({ ...leaf, forcesReplacement: true })),
    ...[
      ...(record.wasStarted ? compareArtifacts(record.spec, kept) : []),
      ...appliedOperations(record).flatMap((name) =>
        compareOperation(name, operationOf(record.spec, name), operationOf(kept, name), scopes),
      ),
    ]
      .filter((leaf) => !isIgnoredLeaf(wanted, leaf) && effectOfEdit(wanted, leaf) !== 'record')
      .map((leaf) => ({ ...leaf, forcesReplacement: !inPlace && !isRerun(wanted, leaf) })),
  ];
  for (const change of others) (holdsReplacements && change.forcesReplacement ? held : fields).push(change);

  const unchanged = undeclared.length === 0 && properties.every((field, index) => field === wanted.properties[index]);
  return {
    fields,
    held,
    patches,
    declaredValue,
    settled: unchanged ? kept : { ...kept, properties: [...properties, ...undeclared.map(({ field }) => field)] },
  };
}

/** The properties of an instance that is yet to be built, as changes from nothing. */
export function describeNew(wanted: Spec, readOther: ReadOther): FieldChange[] {
  const scope: Scope = {
    read: (read) => {
      if (read.instance !== wanted.id) return readOther(read);
      return read.kind === 'property' ? fieldValue(findSlot(wanted.properties, read), scope) : UNKNOWN;
    },
  };
  return wanted.properties.flatMap((field): FieldChange[] => {
    const after =
      field.capability === undefined || field.assigned ? orUnset(() => fieldValue(field, scope)) : undefined;
    return isEmpty(after)
      ? []
      : [
          {
            subject: slotSubject('property', field),
            before: undefined,
            after,
            forcesReplacement: false,
            cause: 'edit',
          },
        ];
  });
}

/** Unfinished operations will run from the new revision, so edits to them are no changes. */
function appliedOperations(record: InstanceRecord): readonly string[] {
  const all = BRING_UP[record.spec.kind];
  if (record.wasStarted || record.stage === 'checking') return all;
  if (record.spec.kind === 'relationship') return all.filter((name) => record.doneSteps?.includes(name));
  return hasReached(record.stage, 'configured')
    ? [CREATE, CONFIGURE]
    : hasReached(record.stage, 'created')
      ? [CREATE]
      : [];
}
