import type { Diagnostic } from '../diagnostics/diagnostic.js';
import { pathOf } from '../model/subject.js';
import type { Change, FieldChange } from '../planner/change.js';
import type { Recorded, RecordedEdit } from '../planner/recorded/edit.js';
import { mask, type KnownSecrets } from '../secrets/known-secrets.js';
import { formatPath, hasSensitive, type Value } from '../values/value.js';

// These types are public. They repeat the planner's, so that the planner's can change without breaking a caller.

/** One leaf that differs. */
export interface FieldReport {
  /** Such as `properties.place.code`. */
  readonly path: string;
  readonly before: Value | undefined;
  readonly after: Value | undefined;
  /** The file that `before` and `after` describe. The files of one folder or dependency list share a path. */
  readonly file?: string;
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
  readonly action: 'create' | 'update' | 'replace' | 'delete' | 'rebind' | 'rename' | 'forget';
  /** It happens only if a value turns out to differ. */
  readonly conditional: boolean;
  readonly reasons: readonly Reason[];
  readonly fields: readonly FieldReport[];
  readonly renamedFrom?: string;
  /** Its batch in a rollout, counted from 1. */
  readonly batch?: { readonly number: number; readonly count: number };
  /** The replacement builds the successor before it tears the old instance down. */
  readonly createBeforeDestroy?: boolean;
  /** A relationship with no operation and no news of its own: it only follows its source. */
  readonly incidental?: boolean;
}

/** Edits that an update writes to the state, and runs no operation for. */
export interface RecordedReport {
  /** An instance, or `topology` for outputs, workflows, triggers and the choice of Jinja in inputs. */
  readonly id: string;
  readonly fields: readonly FieldReport[];
}

/** A step of the `deploy` or `undeploy` workflow that is still to run. */
export interface StepReport {
  readonly workflow: string;
  readonly step: string;
}

/** An edited file's two texts, or why it has none to show. A file that comes or goes is empty on one side. */
export type FileDiff = { readonly path: string } & (
  | { readonly kind: 'text'; readonly before: string; readonly after: string }
  | { readonly kind: 'binary' | 'large' | 'unavailable' }
);

/** What a plan will do or a refresh found, in the order of work. It holds no secret, unless `showSensitive` asked. */
export interface PlanReport {
  readonly changes: readonly ChangeReport[];
  /** Absent when empty, as are `steps` and `diffs`. */
  readonly recorded?: readonly RecordedReport[];
  readonly steps?: readonly StepReport[];
  /** Only if `diff` asked for them. */
  readonly diffs?: readonly FileDiff[];
  readonly warnings: readonly Diagnostic[];
}

/** What a report is made from. */
export interface Findings {
  readonly changes: readonly Change[];
  readonly recorded?: readonly Recorded[];
  readonly steps?: readonly StepReport[];
  readonly warnings: readonly Diagnostic[];
}

/** Masks what is marked as sensitive or holds one of `secrets`. Without those, it masks nothing. */
export function reportOn(findings: Findings, secrets: KnownSecrets | undefined): PlanReport {
  const { changes, recorded = [], steps = [], warnings } = findings;
  const reportRecorded = ({ id, fields }: Recorded): RecordedReport => ({
    id,
    fields: fields.map((edit) => ({ ...reportLeaf(edit, secrets), forcesReplacement: false })),
  });
  return {
    changes: changes.map((change) => reportChange(change, secrets)),
    ...(recorded.length > 0 && { recorded: recorded.map(reportRecorded) }),
    ...(steps.length > 0 && { steps }),
    warnings: warnings.map((each) => ({ ...each, message: secrets?.redact(each.message) ?? each.message })),
  };
}

function reportChange(change: Change, secrets: KnownSecrets | undefined): ChangeReport {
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
    ...(change.batch && { batch: change.batch }),
    ...(change.createsFirst && { createBeforeDestroy: true }),
    ...(incidental !== undefined && { incidental }),
  };
}

function reportField(field: FieldChange, secrets: KnownSecrets | undefined): FieldReport {
  const { forcesReplacement, cause } = field;
  return {
    ...reportLeaf({ ...field, path: pathOf(field.subject) }, secrets),
    forcesReplacement,
    uncertain: cause === 'unknown',
    ...(cause === 'drift' && { drift: true }),
  };
}

function reportLeaf(leaf: RecordedEdit, secrets: KnownSecrets | undefined): Omit<FieldReport, 'forcesReplacement'> {
  const marked = [leaf.before, leaf.after].map((value) => value && (secrets?.mark(value) ?? value));
  const [before, after] = marked.map((value) => (value && secrets ? mask(value) : value));
  const file = leaf.file?.after ?? leaf.file?.before;
  return {
    path: formatPath(leaf.path),
    before,
    after,
    ...(file && { file: file.path }),
    sensitive: marked.some(hasSensitive),
  };
}
