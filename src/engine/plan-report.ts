import type { Diagnostic } from '../diagnostics/diagnostic.js';
import { pathOf } from '../model/subject.js';
import type { Change, FieldChange } from '../planner/change.js';
import { mask, type KnownSecrets } from '../secrets/known-secrets.js';
import { formatPath, hasSensitive, type Value } from '../values/value.js';

// These types are public. They repeat the planner's, so that the planner's can change without breaking a caller.

/** One leaf that differs. */
export interface FieldReport {
  /** Such as `properties.place.code`. */
  readonly path: string;
  readonly before: Value | undefined;
  readonly after: Value | undefined;
  readonly forcesReplacement: boolean;
  /** Part of `before` or `after` is masked. */
  readonly sensitive: boolean;
  /** It may turn out equal, once a value that it reads is known. */
  readonly uncertain?: boolean;
  /** The world moved, not the template. */
  readonly drift?: boolean;
}

export interface Reason {
  readonly text: string;
  /** It only says again what the action or the fields do. */
  readonly evident: boolean;
}

/** What becomes of one instance. */
export interface ChangeReport {
  readonly id: string;
  readonly kind: 'node' | 'relationship';
  readonly type: string;
  readonly action: 'create' | 'update' | 'replace' | 'delete' | 'rebind' | 'rename';
  /** It happens only if a value turns out to differ. */
  readonly conditional: boolean;
  readonly reasons: readonly Reason[];
  readonly fields: readonly FieldReport[];
  readonly renamedFrom?: string;
  /** A relationship with no operation and no news of its own: it only follows its source. */
  readonly incidental?: boolean;
}

/** What a plan will do or a refresh found, in the order of work. It holds no secret. */
export interface PlanReport {
  readonly changes: readonly ChangeReport[];
  readonly warnings: readonly Diagnostic[];
}

export function reportOn(
  changes: readonly Change[],
  warnings: readonly Diagnostic[],
  secrets: KnownSecrets,
): PlanReport {
  return { changes: changes.map((change) => reportChange(change, secrets)), warnings };
}

function reportChange(change: Change, secrets: KnownSecrets): ChangeReport {
  const { id, kind, type, action, conditional, renamedFrom, incidental } = change;
  return {
    id,
    kind,
    type,
    action,
    conditional,
    reasons: change.reasons.map(({ text, evident }) => ({ text, evident })),
    fields: change.fields.map((field) => reportField(field, secrets)),
    ...(renamedFrom !== undefined && { renamedFrom }),
    ...(incidental !== undefined && { incidental }),
  };
}

function reportField(field: FieldChange, secrets: KnownSecrets): FieldReport {
  const { forcesReplacement, cause } = field;
  const [before, after] = [field.before, field.after].map((value) => value && secrets.mark(value));
  return {
    path: formatPath(pathOf(field.subject)),
    before: before && mask(before),
    after: after && mask(after),
    forcesReplacement,
    sensitive: hasSensitive(before) || hasSensitive(after),
    uncertain: cause === 'unknown',
    ...(cause === 'drift' && { drift: true }),
  };
}
