import { isWithin } from '../../model/subject.js';
import type { Attempt, InstanceRecord, NodeRecord } from '../../records/record.js';
import type { FieldChange } from '../change.js';
import { edited } from '../compare/leaf.js';

export const attemptOf = ({ subject, before, after }: FieldChange): Attempt => ({ subject, before, after });

/** What a failed update may have changed, and this one does not set again anyway. */
export function attemptsGivenUp(record: NodeRecord, fields: readonly FieldChange[]): Attempt[] {
  const attempted = record.unfinishedUpdate?.attempted ?? [];
  return attempted.filter(({ subject }) => !fields.some((field) => isWithin(subject, field.subject)));
}

export function undoing({ subject, before, after }: Attempt): FieldChange {
  return { ...edited(subject, after, before), forcesReplacement: false };
}

/** Whether an unfinished update still needs the update operation, and not only its reruns. */
export function awaitsUpdateOperation(record: InstanceRecord | undefined): boolean {
  return record?.unfinishedUpdate !== undefined && record.unfinishedUpdate.reason !== RERUN_INTERRUPTED;
}

export const UPDATE_INTERRUPTED = 'its update was interrupted';
export const RERUN_INTERRUPTED = 'its rerun was interrupted';
