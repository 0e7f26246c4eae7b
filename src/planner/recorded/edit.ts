import { findSlot } from '../../model/expression.js';
import type { Field } from '../../model/topology.js';
import { ANY, type Schema } from '../../values/schema.js';
import type { Path, Value } from '../../values/value.js';
import type { FileEdit } from '../change.js';
import { asDeclared } from '../compare/declared.js';
import { differences } from '../compare/values.js';

/** One leaf that an update writes to the state, and runs no operation for. */
export interface RecordedEdit {
  readonly path: Path;
  readonly before: Value | undefined;
  readonly after: Value | undefined;
  readonly file?: FileEdit;
}

/** Stands where an instance's id would. It is none, as those end in an index. */
export const TOPOLOGY = 'topology';

/** The recorded edits of one instance, or of the topology itself. */
export interface Recorded {
  readonly id: string;
  readonly fields: readonly RecordedEdit[];
}

export function valueEdits(
  at: Path,
  before: Value | undefined,
  after: Value | undefined,
  schema: Schema = ANY,
): RecordedEdit[] {
  return differences(before, after, schema, { facts: true }).map((leaf) => ({
    path: [...at, ...leaf.path],
    before: leaf.before,
    after: leaf.after,
  }));
}

/** Compares declarations, not their values: a new value that an unchanged read gives is shown where it was edited. */
export function fieldEdits(
  at: (field: Field) => Path,
  before: readonly Field[],
  after: readonly Field[],
): RecordedEdit[] {
  const edits = (field: Field, old: Field | undefined, now: Field | undefined): RecordedEdit[] => {
    const [was, is] = [asDeclared(old?.expression), asDeclared(now?.expression)];
    return was === is ? [] : valueEdits(at(field), was, is, field.schema);
  };
  return [
    ...after.flatMap((field) => edits(field, findSlot(before, field), field)),
    ...before.flatMap((field) => (findSlot(after, field) ? [] : edits(field, field, undefined))),
  ];
}
