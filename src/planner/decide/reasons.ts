import { operationOf } from '../../model/lifecycle.js';
import { pathOf } from '../../model/subject.js';
import type { Spec } from '../../model/topology.js';
import { formatPath } from '../../values/value.js';
import { because, type FieldChange, type Reason } from '../change.js';
import { editedOperations, isRerun } from '../compare/edited-files.js';

export const short = (operation: string): string => operation.slice(operation.lastIndexOf('.') + 1);

/** A field as its author would name it: `port`, `input who of create`. */
export function nameOf({ subject }: Pick<FieldChange, 'subject'>): string {
  switch (subject.kind) {
    case 'property':
      return formatPath(pathOf(subject).slice(subject.slot.capability === undefined ? 1 : 0));
    case 'artifact':
      return `artifact ${formatPath(pathOf(subject).slice(1))}`;
    case 'input':
      return `input ${formatPath([subject.name, ...subject.path])} of ${short(subject.operation)}`;
    case 'implementation':
      return `the ${subject.part === 'primary' ? 'implementation' : 'dependency list'} of ${short(subject.operation)}`;
    default:
      return formatPath(pathOf(subject));
  }
}

/** One reason for each field, as long as that stays readable. */
export function explain(fields: readonly FieldChange[], predicate: string, evident = true): Reason[] {
  const names = [...new Set(fields.map(nameOf))];
  const shown = names.length > 4 ? [...names.slice(0, 3), `each of ${names.length - 3} more fields`] : names;
  return shown.map((name) => ({ text: `${name} ${predicate}`, evident }));
}

export function causedBy(cause: FieldChange['cause'], fields: readonly FieldChange[]): FieldChange[] {
  return fields.filter((field) => field.cause === cause);
}

export function explainReruns(spec: Spec, fields: readonly FieldChange[]): Reason[] {
  const names = editedOperations(spec, fields, 'rerun').filter((name) => operationOf(spec, name));
  const reruns = fields.filter((field) => isRerun(spec, field));
  return names.length > 0
    ? [because(`${names.map(short).join(' and ')} ${names.length > 1 ? 'run' : 'runs'} again`)]
    : explain(reruns, 'changed');
}
