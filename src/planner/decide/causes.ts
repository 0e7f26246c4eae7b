// Every reason for which a deployed node is replaced, and those for which another node makes it update.
// Say `pool` gets a new immutable port. `app`, hosted on it, is replaced by rule 1. `front`, whose relationship
// to it has `add_target`, stays by rule 2. `job`, which only depends on it, is replaced by rule 3.

import type { Read } from '../../model/expression.js';
import { idOfKey, isSetAside } from '../../model/instance-id.js';
import { ADD_TARGET, TARGET_CHANGED, operationOf } from '../../model/lifecycle.js';
import type { NodeSpec, RelationshipSpec } from '../../model/topology.js';
import { isBegun, isRelationship, isUp, type NodeRecord, type Records, type Staleness } from '../../records/record.js';
import type { Value } from '../../values/value.js';
import { because, type FieldChange, type Reason } from '../change.js';
import type { Comparison } from '../compare/instance.js';
import { updatesInPlace } from '../compare/properties.js';
import type { MovedRead } from '../compare/stale.js';
import type { NodeDecision } from './decision.js';
import { causedBy, explain } from './reasons.js';

export interface NodeCase {
  readonly wanted: NodeSpec;
  readonly record: NodeRecord | undefined;
  readonly readOther: (read: Read) => Value | undefined;
  /** Its standing relationships whose targets are, or may be, replaced. */
  readonly replacedTargets: readonly { readonly relationship: RelationshipSpec; readonly fate: Fate }[];
  readonly movedReads: readonly MovedRead[];
  readonly gone: boolean;
  readonly forced: boolean;
  readonly holdsReplacements: boolean;
  /** An earlier round of this run left it as it is. */
  readonly wasHeld: boolean;
}

/** A `possible` cause hangs on a value that is known only after apply. */
export interface Causes {
  readonly certain: Reason[];
  readonly possible: Reason[];
}

export function findCauses(
  given: NodeCase,
  record: NodeRecord,
  { fields, held }: Comparison<NodeSpec>,
): { replace: Causes; update: Causes; stale: Staleness[] } {
  const { wanted } = given;
  const forcing = fields.filter((field) => field.forcesReplacement);
  const replace: Causes = {
    certain: [...requested(given.forced, record), ...forcedByEdits(causedBy('edit', forcing), wanted)],
    possible: explain(causedBy('unknown', forcing), 'may change'),
  };
  const update: Causes = { certain: [], possible: [] };
  const stale: Staleness[] = [];
  const awaitsValue = causedBy('unknown', [...forcing, ...held]).length > 0;
  for (const { relationship, fate } of given.replacedTargets) {
    const { target } = relationship;
    const likelihood = fate === 'may be replaced' ? 'possible' : 'certain';
    // Rule 1: whatever a hosted node reads, it cannot outlive its host.
    if (target === wanted.host) replace[likelihood].push(because(`its host ${target} ${fate}`));
    // Rule 2: it stays if it, or its relationship, can take a new target.
    else if (updatesInPlace(wanted)) update[likelihood].push(because(`${target} ${fate}`));
    else if (takesNewTarget(relationship)) continue;
    // A target that was gone is nothing that the user asked for, so it destroys nothing.
    else if (fate === 'is gone, and is created again') stale.push({ kind: 'target', target });
    // Rule 3: it is replaced, unless a value that it reads will settle the question.
    else if (!awaitsValue) replace[likelihood].push(because(`${target} ${fate}`));
  }
  return { replace, update, stale };
}

function requested(forced: boolean, record: NodeRecord): Reason[] {
  return [
    ...(forced ? [because('its replacement was asked for')] : []),
    ...(!forced && record.planned === 'forced-replace' ? [because('an earlier run left it to be replaced')] : []),
    ...(record.stage === 'deleting' && !record.undeploying ? [because('its deletion was interrupted')] : []),
  ];
}

function forcedByEdits(edits: readonly FieldChange[], wanted: NodeSpec): Reason[] {
  const identity = edits.filter(({ subject }) => subject.kind === 'identity');
  const others = edits.filter(({ subject }) => subject.kind !== 'identity');
  return [
    ...explain(identity, 'changed'),
    ...(updatesInPlace(wanted) ? explain(others, 'is immutable', false) : explain(others, 'changed')),
  ];
}

export type Fate = 'is replaced' | 'may be replaced' | 'is gone, and is created again';

export function fateOf({ action, timing }: NodeDecision): Fate {
  if (action === 'recreate') return 'is gone, and is created again';
  return timing === 'if-differs' ? 'may be replaced' : 'is replaced';
}

/** Rules 1 and 3: whether a node must be down while this target of its is. */
export function goesWithTarget(node: NodeSpec, relationship: RelationshipSpec): boolean {
  return relationship.target === node.host || !(updatesInPlace(node) || takesNewTarget(relationship));
}

/** The relationships whose source is still bound to an earlier generation of their target, and not yet to the present one. */
export function findSuperseded(records: Records): Set<string> {
  const old = [...records.values()]
    .filter(isRelationship)
    .filter(({ spec }) => !isSetAside(spec.source) && isSetAside(spec.target) && records.get(spec.target)?.wasStarted);
  return new Set(
    old
      .filter(isBegun)
      .map(({ spec }) => idOfKey(spec.id))
      .filter((id) => !isUp(records.get(id))),
  );
}

/** Whether rule 3 gave way, as its source waited for a value when the target was replaced. */
export const wasSpared = (records: Records, { id }: RelationshipSpec): boolean =>
  records.get(id)?.planned === 'replace';

/** Whether that is so in this plan, where the target is replaced or has a successor. */
export function isSpared(source: NodeDecision | undefined, relationship: RelationshipSpec): boolean {
  if (!source || relationship.target === source.spec.host || !goesWithTarget(source.spec, relationship)) return false;
  return source.action === 'replace' ? source.timing === 'if-differs' : source.action !== 'recreate';
}

function takesNewTarget(relationship: RelationshipSpec): boolean {
  return [ADD_TARGET, TARGET_CHANGED].some((name) => operationOf(relationship, name));
}

/** A requirement that was added to a running node, and whose binding has not begun, is nothing that the node was built on. */
export function wasBuiltOn(records: Records, { id, source }: RelationshipSpec): boolean {
  const [binding, node] = [records.get(id), records.get(source)];
  return (
    binding !== undefined && (isBegun(binding) || binding.wasStarted === true || binding.epoch > 0 || !node?.wasStarted)
  );
}
