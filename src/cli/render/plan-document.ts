import type {
  ChangeReport,
  FieldReport,
  FileDiff,
  PlanReport,
  RecordedReport,
  StepReport,
} from '../../engine/plan-report.js';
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
import { changedLines } from './file-diff.js';

/** The report as schemas/plan.json describes it. */
export function planDocument({ changes, recorded = [], steps = [], diffs = [], warnings }: PlanReport): Value {
  const flag = (name: string, set: boolean | undefined): Entries => (set ? [[name, boolean(true)]] : []);
  const shown = (value: Value | undefined): Value =>
    transform(value ?? NULL, (part) => (part.kind === 'unknown' ? string(KNOWN_AFTER_APPLY) : part));
  const field = ({ path, before, after, file, forcesReplacement, sensitive, drift }: FieldReport): Value =>
    map([
      ['path', string(path)],
      ['before', shown(before)],
      ['after', shown(after)],
      ...(file === undefined ? [] : [['file', string(file)] as const]),
      ['forces_replacement', boolean(forcesReplacement)],
      ...flag('after_unknown', hasUnknown(after)),
      ...flag('sensitive', sensitive),
      ...flag('drift', drift),
    ]);
  const change = ({
    id,
    kind,
    action,
    conditional,
    renamedFrom,
    batch,
    createBeforeDestroy,
    reasons,
    fields,
  }: ChangeReport): Value =>
    map([
      ['id', string(id)],
      ['kind', string(kind)],
      ['action', string(action)],
      ...flag('conditional', conditional),
      ...(renamedFrom === undefined ? [] : [['renamed_from', string(renamedFrom)] as const]),
      ...(batch
        ? [
            [
              'batch',
              map([
                ['number', integer(batch.number)],
                ['count', integer(batch.count)],
              ]),
            ] as const,
          ]
        : []),
      ...flag('create_before_destroy', createBeforeDestroy),
      ['reasons', list(reasons.map(({ text }) => string(text)))],
      ['fields', list(fields.map(field))],
    ]);
  const edits = ({ id, fields }: RecordedReport): Value =>
    map([
      ['id', string(id)],
      ['fields', list(fields.map(field))],
    ]);
  const pending = ({ workflow, step }: StepReport): Value =>
    map([
      ['workflow', string(workflow)],
      ['step', string(step)],
    ]);
  const diff = (each: FileDiff): Value =>
    map([
      ['file', string(each.path)],
      ['lines', list(changedLines(each).map(({ sign, text }) => string(sign + text)))],
    ]);
  const unlessEmpty = (name: string, items: Value[]): Entries => (items.length > 0 ? [[name, list(items)]] : []);
  return map([
    ['format_version', integer(1)],
    ['changes', list(changes.map(change))],
    ...unlessEmpty('recorded', recorded.map(edits)),
    ...unlessEmpty('steps', steps.map(pending)),
    ...unlessEmpty('diffs', diffs.map(diff)),
    ...unlessEmpty(
      'warnings',
      warnings.map(({ message }) => string(message)),
    ),
  ]);
}
