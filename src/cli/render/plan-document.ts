import type { ChangeReport, FieldReport, PlanReport } from '../../engine/plan-report.js';
import { KNOWN_AFTER_APPLY } from '../../support/placeholders.js';
import {
  NULL,
  boolean,
  hasUnknown,
  integer,
  list,
  map,
  string,
  transform,
  type Entries,
  type Value,
} from '../../values/value.js';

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
