import type { Diagnostic } from '../diagnostics/diagnostic.js';
import type { Change, FieldChange } from '../planner/change.js';
import type { Schedule } from '../planner/plan.js';
import type { InstanceRecord, Records } from '../records/record.js';
import { Secrets, mask } from '../secrets/known-secrets.js';
import { learnFromRecord, learnFromSpec } from '../secrets/learn.js';
import {
  NULL,
  boolean,
  formatPath,
  hasSensitive,
  hasUnknown,
  integer,
  list,
  map,
  string,
  transform,
  type Entries,
  type Value,
} from '../values/value.js';

export const KNOWN_AFTER_APPLY = '(known after apply)';

export interface FieldReport extends Omit<FieldChange, 'path'> {
  /** Such as `properties.place.code`. */
  readonly path: string;
  /** Part of `before` or `after` is masked. */
  readonly sensitive: boolean;
}

export interface ChangeReport extends Omit<Change, 'fields'> {
  readonly fields: readonly FieldReport[];
}

/** What a plan will do or a refresh found, in the order of work. It holds no secret. */
export interface PlanReport {
  readonly changes: readonly ChangeReport[];
  readonly warnings: readonly Diagnostic[];
}

export function secretsIn(
  { records, wanted }: Pick<Schedule, 'records'> & Partial<Pick<Schedule, 'wanted'>>,
  secrets = new Secrets(),
): Secrets {
  for (const record of records.values()) learnFromRecord(secrets, record);
  for (const spec of wanted?.values() ?? []) learnFromSpec(secrets, spec);
  return secrets;
}

/** A record may have taken in a value before the template called it a secret. One that has not stays the same object. */
export function withSecretsMarked(records: Records, known?: Secrets): Records {
  const secrets = secretsIn({ records }, known);
  if (secrets.isEmpty) return records;
  const mark = (value: Value | undefined): Value | undefined => value && secrets.mark(value);
  const markedRecord = (record: InstanceRecord): InstanceRecord => {
    const { reported, reads } = record;
    const held = {
      reported: reported.map((slot) => ({ ...slot, value: secrets.mark(slot.value) })),
      reads: reads.map((taken) => ({ ...taken, value: mark(taken.value), applied: mark(taken.applied) })),
    };
    return JSON.stringify(held) === JSON.stringify({ reported, reads }) ? record : { ...record, ...held };
  };
  return new Map([...records].map(([id, record]) => [id, markedRecord(record)]));
}

export function reportOn(
  changes: readonly Change[],
  warnings: readonly Diagnostic[],
  program: Pick<Schedule, 'records' | 'wanted'>,
): PlanReport {
  let secrets: Secrets | undefined;
  const reportField = (field: FieldChange): FieldReport => {
    const known = (secrets ??= secretsIn(program));
    const [before, after] = [field.before, field.after].map((value) => value && known.mark(value));
    const sensitive = hasSensitive(before) || hasSensitive(after);
    return {
      ...field,
      path: formatPath(field.path),
      before: before && mask(before),
      after: after && mask(after),
      sensitive,
    };
  };
  return { changes: changes.map((change) => ({ ...change, fields: change.fields.map(reportField) })), warnings };
}

/** The report as schemas/plan.json describes it. */
export function planDocument({ changes, warnings }: PlanReport): Value {
  const flag = (name: string, set: boolean | undefined): Entries => (set ? [[name, boolean(true)]] : []);
  const shown = (value: Value | undefined): Value =>
    transform(value ?? NULL, (part) => (part.kind === 'unknown' ? string(KNOWN_AFTER_APPLY) : part));
  const field = ({ path, before, after, forcesReplacement, sensitive, drift }: FieldReport): Value =>
    map([
      ['path', string(path)],
      ['before', shown(before)],
      ['after', shown(after)],
      ['forces_replacement', boolean(forcesReplacement)],
      ...flag('after_unknown', hasUnknown(after)),
      ...flag('sensitive', sensitive),
      ...flag('drift', drift),
    ]);
  const change = ({ id, kind, action, conditional, renamedFrom, reasons, fields }: ChangeReport): Value =>
    map([
      ['id', string(id)],
      ['kind', string(kind)],
      ['action', string(action)],
      ...flag('conditional', conditional),
      ...(renamedFrom === undefined ? [] : [['renamed_from', string(renamedFrom)] as const]),
      ['reasons', list(reasons.map(({ text }) => string(text)))],
      ['fields', list(fields.map(field))],
    ]);
  const notes: Entries =
    warnings.length > 0 ? [['warnings', list(warnings.map(({ message }) => string(message)))]] : [];
  return map([['format_version', integer(1)], ['changes', list(changes.map(change))], ...notes]);
}
