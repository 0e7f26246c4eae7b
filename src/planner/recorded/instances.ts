import { BRING_UP, operationOf } from '../../model/lifecycle.js';
import { operationPath, pathOf, slotSubject } from '../../model/subject.js';
import { isPasswordVariable, type Field, type NodeSpec, type Operation, type Spec } from '../../model/topology.js';
import { isBegun, type InstanceRecord, type Records } from '../../records/record.js';
import { formatPath, integer, map, markSensitive, string, type Entries, type Value } from '../../values/value.js';
import type { Change } from '../change.js';
import { bareType } from '../compare/identity.js';
import { isIgnored } from '../compare/ignored.js';
import { compareOperationFiles } from '../compare/operations.js';
import type { Plan } from '../plan.js';
import { fieldEdits, valueEdits, type Recorded, type RecordedEdit } from './edit.js';

/** What a plan writes to the records of deployed instances besides its changes. `recorded` is what it was made from. */
export function recordedForInstances(recorded: Records, planned: Plan): Recorded[] {
  const changes = new Map(planned.changes.map((change) => [change.id, change]));
  return [...planned.records].flatMap(([id, record]) => {
    const change = changes.get(id);
    const original = recorded.get(change?.renamedFrom ?? id);
    if (!original || !isBegun(original)) return [];
    const adopted = planned.wanted.get(id);
    const fields = [
      // A node whose changes stay pending still takes its protection, in the prepared record.
      ...metadataEdits(original.spec, adopted ?? record.spec, change),
      ...(adopted ? specEdits(record, adopted, change) : []),
    ];
    return fields.length > 0 ? [{ id, fields }] : [];
  });
}

function metadataEdits(before: Spec, after: Spec, change: Change | undefined): RecordedEdit[] {
  if (before === after || before.kind !== 'node' || after.kind !== 'node') return [];
  const isShownAsRename = ({ path }: RecordedEdit): boolean =>
    change?.renamedFrom !== undefined && path[1] === 'opera.renamed_from';
  return valueEdits(['metadata'], metadataOf(before), metadataOf(after)).filter((edit) => !isShownAsRename(edit));
}

/** Protection is taken from the steering, as a node may have it from the one that it substitutes. */
function metadataOf({ metadata, steering }: NodeSpec): Value {
  const shown = (key: string, text: string): Value =>
    isPasswordVariable(key) ? markSensitive(string(text)) : string(text);
  return map([
    ...metadata.filter(([key]) => key !== 'opera.protect').map(([key, text]) => [key, shown(key, text)] as const),
    ...(steering.protect ? [['opera.protect', string('true')] as const] : []),
  ]);
}

function specEdits(record: InstanceRecord, after: Spec, change: Change | undefined): RecordedEdit[] {
  const before = record.spec;
  const isManaged = (spec: Spec): boolean => spec.kind !== 'node' || spec.role === 'managed';
  const isCompared = isManaged(before) && isManaged(after);
  const slots = (kind: 'property' | 'attribute', old: readonly Field[], now: readonly Field[]): RecordedEdit[] =>
    fieldEdits((field) => pathOf(slotSubject(kind, field)), old, now);
  const uncompared = ({ properties }: Spec): Field[] => properties.filter((field) => !isCompared || field.counts);
  const names = new Set([...before.operations, ...after.operations].map(({ name }) => name));
  const edits = [
    ...(isCompared ? [] : valueEdits([], identityOf(before), identityOf(after))),
    ...slots('property', uncompared(before), uncompared(after)),
    ...slots('attribute', before.attributes, after.attributes),
    ...(isCompared ? [...names].flatMap((name) => operationEdits(name, record, after, change)) : []),
  ].filter(({ path }) => !isIgnored(after, path));
  if (edits.length === 0 || !change) return edits;
  const shown = new Set(change.fields.map(({ subject }) => formatPath(pathOf(subject))));
  return edits.filter(({ path }) => !shown.has(formatPath(path)));
}

function identityOf(spec: Spec): Value {
  const role: Entries = spec.kind === 'node' ? [['role', string(spec.role)]] : [];
  return map([['type', string(bareType(spec))], ...role]);
}

function operationEdits(name: string, record: InstanceRecord, after: Spec, change: Change | undefined): RecordedEdit[] {
  const [old, now] = [operationOf(record.spec, name), operationOf(after, name)];
  const bringsUp = BRING_UP[after.kind].includes(name);
  const isRebuilt = (change?.action === 'replace' || change?.action === 'rebind') && !change.conditional;
  // Such an operation is about to run as it is now.
  if (bringsUp && (isRebuilt || !record.wasStarted)) return [];
  const at = operationPath(name);
  const files = compareOperationFiles(name, old, now).map(({ subject, before, after, file }) => ({
    path: pathOf(subject),
    before,
    after,
    file,
  }));
  if (!old || !now) return files;
  return [
    ...files,
    ...(bringsUp ? [] : fieldEdits((input) => [...at, 'inputs', input.name], old.inputs, now.inputs)),
    ...valueEdits(at, settingsOf(old, !isRebuilt), settingsOf(now, !isRebuilt)),
  ];
}

function settingsOf({ timeoutSeconds, host, outputs }: Operation, withHost: boolean): Value {
  const mappings = outputs
    .filter(({ optional }) => !optional)
    .map(({ output, instance, attribute, path }) => {
      const destination = [instance, attribute.capability ?? [], attribute.name, path].flat();
      return [output, string(formatPath(destination))] as const;
    });
  return map([
    ...(timeoutSeconds === undefined ? [] : [['timeout', integer(timeoutSeconds)] as const]),
    ...(host !== undefined && withHost ? [['operation_host', string(host)] as const] : []),
    ['outputs', map(mappings)],
  ]);
}
