import type { Subject } from '../../model/subject.js';
import type { Value } from '../../values/value.js';
import type { FieldChange } from '../change.js';

/** A difference, before it is known whether it forces a replacement. */
export type Leaf = Omit<FieldChange, 'forcesReplacement'>;

export function edited(subject: Subject, before: Value | undefined, after: Value | undefined): Leaf {
  return { subject, before, after, cause: 'edit' };
}
