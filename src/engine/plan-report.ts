import type { Diagnostic } from '../diagnostics/diagnostic.js';
import type { Change, FieldChange } from '../planner/change.js';
import type { Schedule } from '../planner/plan.js';
import { KnownSecrets, mask } from '../secrets/known-secrets.js';
import { secretsIn } from '../secrets/mark-records.js';
import { formatPath, hasSensitive } from '../values/value.js';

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

export function reportOn(
  changes: readonly Change[],
  warnings: readonly Diagnostic[],
  schedule: Pick<Schedule, 'records' | 'wanted'>,
): PlanReport {
  let secrets: KnownSecrets | undefined;
  const reportField = (field: FieldChange): FieldReport => {
    const known = (secrets ??= secretsIn(schedule));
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
