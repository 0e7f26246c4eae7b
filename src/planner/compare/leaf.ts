import type { FileRef } from '../../model/sources.js';
import type { Subject } from '../../model/subject.js';
import { string, type Value } from '../../values/value.js';
import type { FieldChange } from '../change.js';

/** A difference, before it is known whether it forces a replacement. */
export type Leaf = Omit<FieldChange, 'forcesReplacement'>;

export function edited(subject: Subject, before: Value | undefined, after: Value | undefined): Leaf {
  return { subject, before, after, cause: 'edit' };
}

export function describeFile(file: FileRef | undefined): Value | undefined {
  return file && string(`${file.path} (${file.digest.slice(0, 8)})`);
}
