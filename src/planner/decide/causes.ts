// Every reason for which a deployed node is replaced, and those for which another node makes it update.
// Say `pool` gets a new immutable port. `app`, hosted on it, is replaced by rule 1. `front`, whose relationship
// to it has `add_target`, stays by rule 2. `job`, which only depends on it, is replaced by rule 3.

import type { Read } from '../../model/expression.js';
import { ADD_TARGET, TARGET_CHANGED, operationOf } from '../../model/lifecycle.js';
import type { NodeSpec, RelationshipSpec } from '../../model/topology.js';
import type { NodeRecord } from '../../records/record.js';
import type { Value } from '../../values/value.js';
import { because, type FieldChange, type Reason } from '../change.js';
import type { Comparison } from '../compare/instance.js';
import { updatesInPlace } from '../compare/properties.js';
import { isTornDown, type NodeDecision } from './decision.js';
import { causedBy, explain } from './reasons.js';

export interface NodeCase {
  readonly wanted: NodeSpec;
  readonly record: NodeRecord | undefined;
  readonly readOther: (read: Read) => Value | undefined;
  /** Its standing relationships whose targets are, or may be, replaced. */
  readonly replacedTargets: readonly { readonly relationship: RelationshipSpec; readonly target: NodeDecision }[];
  readonly forced: boolean;
  readonly holdsReplacements: boolean;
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
): { replace: Causes; update: Causes } {
  const { wanted } = given;
  const forcing = fields.filter((field) => field.forcesReplacement);
  const replace: Causes = {
    certain: [...requested(given.forced, record), ...forcedByEdits(causedBy('edit', forcing), wanted)],
    possible: explain(causedBy('unknown', forcing), 'may change'),
  };
  const update: Causes = { certain: [], possible: [] };
  const awaitsValue = causedBy('unknown', [...forcing, ...held]).length > 0;
  for (const { relationship, target } of given.replacedTargets) {
    const likelihood = isTornDown(target) ? 'certain' : 'possible';
    const fate = `${target.spec.id} ${likelihood === 'certain' ? 'is' : 'may be'} replaced`;
    // Rule 1: whatever a hosted node reads, it cannot outlive its host.
    if (target.spec.id === wanted.host) replace[likelihood].push(because(`its host ${fate}`));
    // Rule 2: it stays if it, or its relationship, can take a new target.
    else if (updatesInPlace(wanted)) update[likelihood].push(because(fate));
    else if (takesNewTarget(relationship)) continue;
    // Rule 3: it is replaced, unless a value that it reads will settle the question.
    else if (!awaitsValue) replace[likelihood].push(because(fate));
  }
  return { replace, update };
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

function takesNewTarget(relationship: RelationshipSpec): boolean {
  return [ADD_TARGET, TARGET_CHANGED].some((name) => operationOf(relationship, name));
}
