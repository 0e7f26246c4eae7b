import { slotSubject } from '../model/subject.js';
import { EXISTS, findGone } from '../records/gone.js';
import type { Records } from '../records/record.js';
import { boolean } from '../values/value.js';
import { because, evidently, type Change, type FieldChange } from './change.js';
import { movedAttributes } from './compare/drift.js';

/** What a refresh found, in the shape of a plan. */
export function refreshChanges(before: Records, after: Records): Change[] {
  const [wereGone, areGone] = [findGone(before), findGone(after)];
  return [...before].flatMap(([id, old]): Change[] => {
    const now = after.get(id) ?? old;
    const [existed, exists] = [!wereGone.has(id), !areGone.has(id)];
    const existence: FieldChange = {
      subject: slotSubject('attribute', { name: EXISTS }),
      before: boolean(existed),
      after: boolean(exists),
      forcesReplacement: false,
      cause: 'refresh',
    };
    const moved = now.reported === old.reported ? [] : movedAttributes(old, now);
    const fields = existed === exists ? moved : [existence, ...moved];
    if (fields.length === 0) return [];
    const reason =
      existed === exists
        ? evidently('it changed outside opera')
        : because(exists ? 'it is there again' : 'it is gone, and the next update creates it again');
    const { kind, type } = now.spec;
    return [{ id, kind, type, action: 'update', conditional: false, reasons: [reason], fields }];
  });
}
