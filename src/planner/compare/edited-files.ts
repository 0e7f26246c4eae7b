import { BRING_UP, onEditOf } from '../../model/lifecycle.js';
import { isFileOf } from '../../model/subject.js';
import type { OnEdit, Spec } from '../../model/topology.js';
import type { Leaf } from './leaf.js';

// `opera.on_edit`: an edit to an operation's files runs that operation again, is a change like any other, or is only recorded.

/** What a difference does if it is an edit to an operation's files. Any other is a change. */
export function effectOfEdit(spec: Spec, { subject }: Pick<Leaf, 'subject'>): OnEdit {
  return subject.kind === 'implementation' ? onEditOf(spec, subject.operation) : 'change';
}

export const isRerun = (spec: Spec, leaf: Pick<Leaf, 'subject'>): boolean => effectOfEdit(spec, leaf) === 'rerun';

/** The operations whose files have these edits with this effect, in the order of a bring-up. */
export function editedOperations(spec: Spec, leaves: readonly Leaf[], effect: OnEdit): string[] {
  const isEdited = (name: string): boolean => leaves.some(({ subject }) => isFileOf(name, subject));
  return BRING_UP[spec.kind].filter((name) => isEdited(name) && onEditOf(spec, name) === effect);
}
