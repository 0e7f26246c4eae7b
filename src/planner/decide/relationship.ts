import type { Read } from '../../model/expression.js';
import { TARGET_CHANGED, operationOf } from '../../model/lifecycle.js';
import type { RelationshipSpec } from '../../model/topology.js';
import { isBegun, isUp, type RelationshipRecord } from '../../records/record.js';
import { recordedRead } from '../../records/views.js';
import type { Value } from '../../values/value.js';
import { because, evidently } from '../change.js';
import { compare, describeNew } from '../compare/instance.js';
import { explain, isTornDown, type RelationshipDecision, type Decision } from './decision.js';

export interface RelationshipCase {
  readonly wanted: RelationshipSpec;
  readonly record: RelationshipRecord | undefined;
  readonly readOther: (read: Read) => Value | undefined;
  readonly source: Decision | undefined;
  readonly target: Decision | undefined;
}

export function decideRelationship({
  wanted,
  record,
  readOther,
  source,
  target,
}: RelationshipCase): RelationshipDecision {
  if (!record || !isBegun(record)) {
    return {
      action: 'create',
      spec: wanted,
      reasons: [evidently('it is not bound')],
      fields: describeNew(wanted, readOther),
    };
  }

  // `target_changed` is how a relationship takes news of its target, so that needs no rebinding.
  const notified =
    isUp(record) &&
    operationOf(wanted, TARGET_CHANGED) !== undefined &&
    (target?.action === 'update' || record.unfinishedUpdate !== undefined);
  const read = (other: Read): Value | undefined => {
    const seen = notified && other.instance === wanted.target ? recordedRead(record, other) : undefined;
    return seen ? seen.value : readOther(other);
  };
  const { fields, settled } = compare(record, wanted, read, false);
  const ends = [source, target].flatMap((end) => (end?.action === 'replace' ? [end] : []));
  const certain = [
    ...ends.filter(isTornDown).map((end) => because(`${end.spec.id} is replaced`)),
    ...explain(
      fields.filter((field) => !field.uncertain),
      'changed',
    ),
    ...(record.stage === 'unbinding' && !record.undeploying ? [because('its unbinding was interrupted')] : []),
  ];
  const shown = fields.map((field) => ({ ...field, forcesReplacement: false }));
  if (certain.length > 0) return { action: 'rebind', spec: wanted, reasons: certain, fields: shown };

  const possible = [...ends.map((end) => because(`${end.spec.id} may be replaced`)), ...explain(fields, 'may change')];
  const base = { spec: settled, fields: shown };
  if (possible.length > 0) return { ...base, action: 'rebind', conditional: true, waits: true, reasons: possible };
  if (!isUp(record)) return { ...base, action: 'create', reasons: [because('it is not fully bound')] };
  if (!notified) return { ...base, action: 'keep', reasons: [] };
  const conditional = record.unfinishedUpdate === undefined && target?.conditional === true;
  return {
    ...base,
    action: 'update',
    conditional,
    waits: target?.waits,
    reasons: [because(`${wanted.target} is updated`)],
  };
}
