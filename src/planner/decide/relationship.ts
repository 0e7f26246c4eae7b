import type { Read } from '../../model/expression.js';
import { TARGET_CHANGED, operationOf } from '../../model/lifecycle.js';
import type { RelationshipSpec } from '../../model/topology.js';
import { isBegun, isUp, type RelationshipRecord } from '../../records/record.js';
import { recordedRead } from '../../records/views.js';
import type { Value } from '../../values/value.js';
import { because, evidently, type FieldChange } from '../change.js';
import { isRerun } from '../compare/edited-files.js';
import { compare, describeNew } from '../compare/instance.js';
import { findStaleFields, stalenessOf, type MovedRead } from '../compare/stale.js';
import { fateOf } from './causes.js';
import { outright, startsOver, type NodeDecision, type RelationshipDecision, type Timing } from './decision.js';
import { causedBy, explain, explainReruns } from './reasons.js';

export interface RelationshipCase {
  readonly wanted: RelationshipSpec;
  readonly record: RelationshipRecord | undefined;
  readonly readOther: (read: Read) => Value | undefined;
  readonly movedReads: readonly MovedRead[];
  readonly source: NodeDecision | undefined;
  readonly target: NodeDecision | undefined;
}

/** The first that applies: a relationship is bound, rebound, rebound if a value differs, told of news, or kept. */
export function decideRelationship(given: RelationshipCase): RelationshipDecision {
  const { wanted, record, readOther, movedReads, source, target } = given;
  if (!record || !isBegun(record))
    return { ...outright(wanted, [evidently('it is not bound')], describeNew(wanted, readOther)), action: 'create' };

  // `target_changed` is how a relationship takes news, so that needs no rebinding.
  const takesNews = isUp(record) && operationOf(wanted, TARGET_CHANGED) !== undefined;
  const notified = takesNews && (target?.action === 'update' || record.unfinishedUpdate !== undefined);
  const read = (other: Read): Value | undefined => {
    const recorded = notified && other.instance === wanted.target ? recordedRead(record, other) : undefined;
    return recorded ? recorded.value : readOther(other);
  };
  const comparison = compare(record, wanted, read, false);
  const { settled } = comparison;
  const isRunAgain = (field: FieldChange): boolean => isUp(record) && isRerun(wanted, field);
  const [reruns, fields] = [comparison.fields.filter(isRunAgain), comparison.fields.filter((it) => !isRunAgain(it))];
  const ends = [source, target].filter((end) => end !== undefined).filter(startsOver);
  const certain = [
    ...ends.filter(({ timing }) => timing !== 'if-differs').map((end) => because(`${end.spec.id} ${fateOf(end)}`)),
    ...explain(causedBy('edit', fields), 'changed'),
    ...(record.stage === 'unbinding' && !record.undeploying ? [because('its unbinding was interrupted')] : []),
  ];
  const shown = comparison.fields.map((field) => ({ ...field, forcesReplacement: false }));
  if (certain.length > 0) return { ...outright(wanted, certain, shown), action: 'rebind' };

  const found = findStaleFields(record, wanted, read, movedReads, comparison);
  const marks = found.map(({ moved }) => stalenessOf(moved));
  const stays = {
    ...outright(settled),
    stale: takesNews ? { applies: marks, left: [] } : { applies: [], left: marks },
  };
  const possible = [...ends.map((end) => because(`${end.spec.id} ${fateOf(end)}`)), ...explain(fields, 'may change')];
  if (possible.length > 0)
    return { ...stays, action: 'rebind', timing: 'if-differs', reasons: possible, fields: shown };
  if (!isUp(record)) return { ...stays, action: 'create', reasons: [because('it is not fully bound')] };

  const stale = takesNews ? found.flatMap((it) => it.fields) : [];
  const timings: Timing[] = [
    ...stale.map(({ cause }) => (cause === 'unknown' ? 'if-differs' : 'now')),
    ...(notified && record.unfinishedUpdate ? (['now'] as const) : []),
    ...(notified && target?.action === 'update' ? [target.timing] : []),
  ];
  const edited = explainReruns(wanted, reruns);
  if (timings.length === 0)
    return { ...stays, action: reruns.length > 0 ? 'rerun' : 'keep', reasons: edited, fields: reruns };
  if (reruns.length > 0) timings.push('now');
  const reasons = [
    ...edited,
    ...(notified ? [because(`${wanted.target} is updated`)] : []),
    ...explain(stale, 'is stale', false),
  ];
  const timing = timings.every((other) => other === timings[0]) ? timings[0]! : 'later';
  return { ...stays, action: 'update', timing, reasons, fields: reruns };
}
