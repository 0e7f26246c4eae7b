import type { Read } from '../../model/expression.js';
import { TARGET_CHANGED, operationOf } from '../../model/lifecycle.js';
import type { RelationshipSpec } from '../../model/topology.js';
import { isBegun, isUp, type RelationshipRecord } from '../../records/record.js';
import { recordedRead } from '../../records/views.js';
import type { Value } from '../../values/value.js';
import { because, evidently } from '../change.js';
import { compare, describeNew } from '../compare/instance.js';
import { isTornDown, outright, waits, type NodeDecision, type RelationshipDecision } from './decision.js';
import { causedBy, explain } from './reasons.js';

export interface RelationshipCase {
  readonly wanted: RelationshipSpec;
  readonly record: RelationshipRecord | undefined;
  readonly readOther: (read: Read) => Value | undefined;
  readonly source: NodeDecision | undefined;
  readonly target: NodeDecision | undefined;
}

export function decideRelationship({
  wanted,
  record,
  readOther,
  source,
  target,
}: RelationshipCase): RelationshipDecision {
  if (!record || !isBegun(record)) {
    return { ...outright(wanted, [evidently('it is not bound')], describeNew(wanted, readOther)), action: 'create' };
  }

  // `target_changed` is how a relationship takes news of its target, so that needs no rebinding.
  const notified =
    isUp(record) &&
    operationOf(wanted, TARGET_CHANGED) !== undefined &&
    (target?.action === 'update' || record.unfinishedUpdate !== undefined);
  const read = (other: Read): Value | undefined => {
    const recorded = notified && other.instance === wanted.target ? recordedRead(record, other) : undefined;
    return recorded ? recorded.value : readOther(other);
  };
  const { fields, settled } = compare(record, wanted, read, false);
  const ends = [source, target].flatMap((end) => (end?.action === 'replace' ? [end] : []));
  const certain = [
    ...ends.filter(isTornDown).map((end) => because(`${end.spec.id} is replaced`)),
    ...explain(causedBy('edit', fields), 'changed'),
    ...(record.stage === 'unbinding' && !record.undeploying ? [because('its unbinding was interrupted')] : []),
  ];
  const shown = fields.map((field) => ({ ...field, forcesReplacement: false }));
  if (certain.length > 0) return { ...outright(wanted, certain, shown), action: 'rebind' };

  const possible = [...ends.map((end) => because(`${end.spec.id} may be replaced`)), ...explain(fields, 'may change')];
  if (possible.length > 0) return { ...outright(settled, possible, shown), action: 'rebind', timing: 'if-differs' };
  if (!isUp(record)) return { ...outright(settled, [because('it is not fully bound')]), action: 'create' };
  if (!notified) return { ...outright(settled), action: 'keep' };
  const timing = record.unfinishedUpdate && waits(target) ? 'later' : (target?.timing ?? 'now');
  return { ...outright(settled, [because(`${wanted.target} is updated`)]), action: 'update', timing };
}
