import type { Read } from '../../model/expression.js';
import { BRING_UP, onEditOf } from '../../model/lifecycle.js';
import type { NodeSpec } from '../../model/topology.js';
import { hasReached, isBegun, isUp, type Attempt, type NodeRecord, type Staleness } from '../../records/record.js';
import { recordedRead } from '../../records/views.js';
import type { Value } from '../../values/value.js';
import { because, evidently, type FieldChange } from '../change.js';
import { findDrift } from '../compare/drift.js';
import { isRerun } from '../compare/edited-files.js';
import { compare, describeNew, type Comparison } from '../compare/instance.js';
import { updatesInPlace } from '../compare/properties.js';
import { compareAsBuilt, findStaleFields, stalenessOf, type StaleFields } from '../compare/stale.js';
import { attemptOf, attemptsGivenUp, awaitsUpdateOperation, undoing } from './attempts.js';
import { findCauses, type NodeCase } from './causes.js';
import { outright, type Decided, type NodeDecision } from './decision.js';
import { causedBy, explain, explainReruns } from './reasons.js';

/** The first that applies: a node is built, replaced, replaced if a value differs, updated, kept or finished. */
export function decideNode(given: NodeCase): NodeDecision {
  const { wanted, record, readOther } = given;
  if (!record || !isBegun(record)) {
    const reason = record?.epoch ? because('it is no longer deployed') : evidently('it is not deployed');
    return { ...outright(wanted, [reason], describeNew(wanted, readOther)), action: 'create' };
  }
  if (given.gone) {
    const reason = because(record.gone ? 'it is gone' : 'its host is gone');
    return { ...outright(wanted, [reason], describeNew(wanted, readOther)), action: 'recreate' };
  }
  if (hasNothingToCompare(record.spec, wanted))
    return { ...outright(wanted), action: isUp(record) ? 'keep' : 'create' };

  const edits = findEdits(given, record);
  const { replace, update, stale: lostTargets } = findCauses(given, record, edits);
  if (replace.certain.length > 0) return { ...outright(wanted, replace.certain, edits.fields), action: 'replace' };

  const { comparison, stale } = withStaleReads(given, record, edits, lostTargets);
  const { fields } = comparison;
  const givenUp = attemptsGivenUp(record, fields).filter((it) => updatesInPlace(wanted) || isRerun(wanted, it));
  const stays = { ...settle(given, record, comparison, givenUp), stale };
  const mayBeUpdated = updatesInPlace(wanted) || BRING_UP.node.some((name) => onEditOf(wanted, name) === 'rerun');
  const unfinishedUpdate = mayBeUpdated && update.certain.length === 0 ? record.unfinishedUpdate : undefined;
  const changed = stays.fields.filter((field) => !isRerun(wanted, field));
  const certain = [
    ...explainReruns(wanted, stays.fields),
    ...explain(
      causedBy('edit', fields).filter((field) => !isRerun(wanted, field)),
      'changed',
    ),
    ...explain(causedBy('stale', fields), 'is stale', false),
    ...explain(causedBy('drift', stays.fields), 'drifted'),
    ...update.certain,
    ...(unfinishedUpdate ? [because(unfinishedUpdate.reason)] : []),
  ];
  if (replace.possible.length > 0)
    return { ...stays, action: 'replace', timing: 'if-differs', reasons: [...replace.possible, ...certain] };

  const possible = [...explain(causedBy('unknown', fields), 'may change'), ...update.possible];
  const reasons = [...certain, ...possible];
  if (stays.settlement.kind === 'adopt' && hasReached(record.stage, 'created') && reasons.length > 0) {
    const isDue = update.certain.length + update.possible.length > 0 || awaitsUpdateOperation(record);
    return {
      ...stays,
      action: 'update',
      timing: possible.length === 0 ? 'now' : certain.length === 0 && isUp(record) ? 'if-differs' : 'later',
      purpose:
        !isDue && fields.length === 0 && !record.unfinishedUpdate
          ? 'restore'
          : isDue || changed.length > 0
            ? 'apply'
            : 'rerun',
      attempted: [...givenUp, ...fields.map(attemptOf)],
      reasons,
    };
  }
  if (isUp(record)) return { ...stays, action: 'keep' };
  return { ...stays, action: 'create', reasons: [because(unfinished(record))] };
}

/**
 * A node that was left up to wait for values waits for them all, though the first of them differ.
 * Or the retry of a rollout would take down a reader that the rollout itself had spared.
 */
function findEdits({ wanted, readOther, holdsReplacements }: NodeCase, record: NodeRecord): Comparison<NodeSpec> {
  const edits = compare(record, wanted, readOther, holdsReplacements);
  const forces = ({ fields }: Comparison<NodeSpec>, cause: FieldChange['cause']): boolean =>
    causedBy(cause, fields).some((field) => field.forcesReplacement);
  if (record.planned !== 'replace' || !isUp(record) || !forces(edits, 'unknown') || !forces(edits, 'edit'))
    return edits;
  const readAsBuilt = (read: Read): Value | undefined => {
    const recorded = recordedRead(record, read);
    return recorded?.producerEpoch === undefined ? readOther(read) : recorded.value;
  };
  if (forces(compare(record, wanted, readAsBuilt, holdsReplacements), 'edit')) return edits;
  const fields = edits.fields.map((field) =>
    field.forcesReplacement ? { ...field, cause: 'unknown' as const } : field,
  );
  return { ...edits, fields };
}

/** Only managed nodes have operations. One that moves to or from the inventory is declared to exist, so it stays. */
function hasNothingToCompare(applied: NodeSpec, wanted: NodeSpec): boolean {
  const roles = [applied.role, wanted.role];
  return roles.includes('external') || !roles.includes('managed');
}

/** Staleness never destroys: a moved value is taken only where an update in place can apply it. */
function withStaleReads(
  { wanted, readOther, movedReads, holdsReplacements }: NodeCase,
  record: NodeRecord,
  edits: Comparison<NodeSpec>,
  lostTargets: readonly Staleness[],
): Pick<NodeDecision, 'stale'> & { comparison: Comparison<NodeSpec> } {
  const found = findStaleFields(record, wanted, readOther, movedReads, edits);
  const canUpdate = hasReached(record.stage, 'created') && !holdsIdentity(edits);
  const applies = ({ fields }: StaleFields): boolean => canUpdate && !fields.some((field) => field.forcesReplacement);
  const taken = found.filter(applies).map(({ moved }) => moved);
  const left = found.filter((it) => !applies(it)).map(({ moved }) => moved);
  const targets = [...(record.stale ?? []), ...lostTargets].filter((mark) => mark.kind === 'target');
  return {
    comparison: compareAsBuilt(record, wanted, readOther, taken, edits, holdsReplacements),
    stale: {
      applies: taken.map(stalenessOf),
      left: [...left.map(stalenessOf), ...new Map(targets.map((mark) => [mark.target, mark])).values()],
    },
  };
}

const holdsIdentity = ({ held }: Comparison<NodeSpec>): boolean =>
  held.some(({ subject }) => subject.kind === 'identity');

/** What a node that is not torn down takes of the template, and which of its fields that sets. */
function settle(
  { wanted, wasHeld }: NodeCase,
  record: NodeRecord,
  comparison: Comparison<NodeSpec>,
  givenUp: readonly Attempt[],
): Decided<NodeSpec> {
  const { fields, held } = comparison;
  const drift = record.wasStarted && hasReached(record.stage, 'created') ? findDrift(record, wanted, comparison) : [];
  const heldBack = [...held, ...drift.flatMap(({ field }) => field ?? [])].filter((field) => field.forcesReplacement);
  // Only a node that updates in place can leave a change pending leaf by leaf, and never a new type or host.
  if (wasHeld || holdsIdentity(comparison) || (held.length > 0 && !updatesInPlace(wanted))) {
    const settlement = { kind: 'hold', extent: holdsIdentity(comparison) ? 'node-and-bindings' : 'node' } as const;
    return { ...outright(withMarkOf(wanted, record.spec)), settlement, heldBack };
  }
  const resolved = drift.filter(({ field }) => !field?.forcesReplacement);
  return {
    ...outright(
      comparison.settled,
      [],
      [...givenUp.map(undoing), ...fields, ...resolved.flatMap(({ field }) => field ?? [])],
    ),
    settlement: { kind: 'adopt', patches: [...comparison.patches, ...resolved.map(({ patch }) => patch)] },
    heldBack,
  };
}

/** Protection is set or lifted even while the node's changes stay pending. */
function withMarkOf({ steering: { protect } }: NodeSpec, applied: NodeSpec): NodeSpec {
  return protect === applied.steering.protect ? applied : { ...applied, steering: { ...applied.steering, protect } };
}

function unfinished(record: NodeRecord): string {
  if (record.stage === 'deleting') return 'an interrupted undeploy began to delete it';
  if (record.stage === 'checking') return 'it runs, and only its check is still to pass';
  return record.wasStarted
    ? 'it was stopped, and is started again'
    : `it is only ${record.stage}, and is finished from there`;
}
