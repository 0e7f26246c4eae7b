import type { Read } from '../../model/expression.js';
import { ADD_TARGET, TARGET_CHANGED, operationOf } from '../../model/lifecycle.js';
import type { NodeSpec, RelationshipSpec } from '../../model/topology.js';
import { hasReached, isBegun, isUp, type NodeRecord } from '../../records/record.js';
import type { Value } from '../../values/value.js';
import { because, evidently, type FieldChange, type Reason } from '../change.js';
import { findDrift } from '../compare/drift.js';
import { compare, describeNew } from '../compare/instance.js';
import { updatesInPlace } from '../compare/properties.js';
import { startsWith } from '../compare/values.js';
import { explain, type NodeDecision } from './decision.js';

export interface NodeCase {
  readonly wanted: NodeSpec;
  readonly record: NodeRecord | undefined;
  readonly readOther: (read: Read) => Value | undefined;
  /** Its standing relationships whose targets are, or may be, replaced. */
  readonly replacedTargets: readonly { readonly relationship: RelationshipSpec; readonly conditional: boolean }[];
  readonly forced: boolean;
  readonly holdsReplacements: boolean;
}

interface Causes {
  readonly certain: Reason[];
  readonly possible: Reason[];
}

export function decideNode(given: NodeCase): NodeDecision {
  const { wanted, record, readOther } = given;
  if (!record || !isBegun(record)) {
    const reason = record?.epoch
      ? because('it was torn down and not yet built again')
      : evidently('it is not deployed');
    return { action: 'create', spec: wanted, reasons: [reason], fields: describeNew(wanted, readOther) };
  }
  if (wanted.role !== 'managed' && record.spec.role !== 'managed') {
    return { action: isUp(record) ? 'keep' : 'create', spec: wanted, reasons: [], fields: [] };
  }

  const comparison = compare(record, wanted, readOther, given.holdsReplacements);
  const { fields, held } = comparison;
  const { replace, update } = causesOf(given, record, fields, held);
  if (replace.certain.length > 0) return { action: 'replace', spec: wanted, reasons: replace.certain, fields };

  // A change to anything but a property cannot be left pending leaf by leaf.
  const pending = held.some((field) => !updatesInPlace(wanted) || field.path.length === 1);
  const drift = isUp(record) ? findDrift(record, wanted, comparison) : [];
  const resolved = pending ? [] : drift.filter(({ field }) => !field?.forcesReplacement);
  const restored = resolved.flatMap(({ field }) => field ?? []);
  const follows = !pending && update.certain.length > 0;
  // Whatever a failed update may have changed is changed back, unless it is set again anyway.
  const givenUp = (record.unfinishedUpdate?.attempted ?? []).filter(
    ({ path }) => !fields.some((field) => startsWith(path, field.path)),
  );
  const undone = (updatesInPlace(wanted) ? givenUp : []).map(({ path, before, after }) => ({
    path,
    before: after,
    after: before,
    forcesReplacement: false,
  }));
  const base = {
    spec: pending ? withMarkOf(wanted, record.spec) : comparison.settled,
    fields: pending ? [] : [...undone, ...fields, ...restored],
    attempted: [...givenUp, ...fields.map(({ path, before, after }) => ({ path, before, after }))],
    patches: [...comparison.patches, ...resolved.map(({ patch }) => patch)],
    unapplied: [...held, ...drift.flatMap(({ field }) => field ?? [])].filter((field) => field.forcesReplacement),
    pending,
    follows,
  };
  const certain = [
    ...explain(
      fields.filter((field) => !field.uncertain),
      'changed',
    ),
    ...explain(restored, 'drifted'),
    ...update.certain,
    ...(record.unfinishedUpdate && updatesInPlace(wanted) && update.certain.length === 0
      ? [because(record.unfinishedUpdate.reason)]
      : []),
  ];
  if (replace.possible.length > 0) {
    return { ...base, action: 'replace', conditional: true, waits: true, reasons: [...replace.possible, ...certain] };
  }

  const possible = [
    ...explain(
      fields.filter((field) => field.uncertain),
      'may change',
    ),
    ...update.possible,
  ];
  if (!pending && hasReached(record.stage, 'created') && certain.length + possible.length > 0) {
    const conditional = certain.length === 0 && isUp(record);
    const onlyRestores =
      fields.length === 0 && !record.unfinishedUpdate && update.certain.length + update.possible.length === 0;
    const reasons = [...certain, ...possible];
    return { ...base, action: 'update', conditional, waits: possible.length > 0, onlyRestores, reasons };
  }
  if (isUp(record)) return { ...base, action: 'keep', reasons: [] };
  return { ...base, action: 'create', reasons: [because(unfinished(record))] };
}

function causesOf(
  given: NodeCase,
  record: NodeRecord,
  fields: readonly FieldChange[],
  held: readonly FieldChange[],
): { replace: Causes; update: Causes } {
  const { wanted } = given;
  const inPlace = updatesInPlace(wanted);
  const forcing = fields.filter((field) => field.forcesReplacement);
  const changed = forcing.filter((field) => !field.uncertain);
  const replace: Causes = {
    certain: [
      ...(given.forced ? [because('its replacement was asked for')] : []),
      ...(!given.forced && record.planned === 'forced-replace'
        ? [because('an earlier run left it to be replaced')]
        : []),
      ...(record.stage === 'deleting' && !record.undeploying ? [because('its deletion was interrupted')] : []),
      ...explain(
        changed.filter((field) => field.path.length === 1),
        'changed',
      ),
      ...explain(
        changed.filter((field) => field.path.length > 1),
        inPlace ? 'is immutable' : 'changed',
        !inPlace,
      ),
    ],
    possible: explain(
      forcing.filter((field) => field.uncertain),
      'may change',
    ),
  };
  const update: Causes = { certain: [], possible: [] };
  const awaitsValue = [...forcing, ...held].some((field) => field.uncertain);
  for (const { relationship, conditional } of given.replacedTargets) {
    const { target } = relationship;
    const fate = `${target} ${conditional ? 'may be' : 'is'} replaced`;
    const likelihood = conditional ? 'possible' : 'certain';
    // Whatever a hosted node reads, it cannot outlive its host.
    if (target === wanted.host) replace[likelihood].push(because(`its host ${fate}`));
    else if (inPlace) update[likelihood].push(because(fate));
    else if (operationOf(relationship, ADD_TARGET) ?? operationOf(relationship, TARGET_CHANGED)) continue;
    else if (!awaitsValue) replace[likelihood].push(because(fate));
  }
  return { replace, update };
}

/** Protection is set or lifted even while the node's changes stay pending. */
function withMarkOf({ steering: { protect } }: NodeSpec, applied: NodeSpec): NodeSpec {
  return protect === applied.steering.protect ? applied : { ...applied, steering: { ...applied.steering, protect } };
}

function unfinished(record: NodeRecord): string {
  if (record.stage === 'deleting') return 'an interrupted undeploy began to delete it';
  return record.wasStarted
    ? 'it was stopped, and is started again'
    : `it is only ${record.stage}, and is finished from there`;
}
