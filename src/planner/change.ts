import { idOfKey, isSetAside } from '../model/instance-id.js';
import type { Subject } from '../model/subject.js';
import type { Value } from '../values/value.js';

export type ChangeAction = 'create' | 'update' | 'replace' | 'delete' | 'rebind' | 'rename' | 'forget';

export interface FileVersion {
  /** From the template's root. */
  readonly path: string;
  readonly digest: string;
}

/** One file that was edited, added or removed. */
export interface FileEdit {
  readonly before: FileVersion | undefined;
  readonly after: FileVersion | undefined;
}

/** One leaf that differs. */
export interface FieldChange {
  readonly subject: Subject;
  readonly before: Value | undefined;
  readonly after: Value | undefined;
  /** The file that `before` and `after` describe. The files of one folder or dependency list share a subject. */
  readonly file?: FileEdit;
  readonly forcesReplacement: boolean;
  /**
   * `edit`: the template differs. `unknown`: it may, once a value that it reads is known.
   * `stale`: a value that it was built from has moved. `drift`: the world has left the template.
   * `refresh`: an attribute was found with a new value.
   */
  readonly cause: 'edit' | 'unknown' | 'stale' | 'drift' | 'refresh';
}

export interface Reason {
  readonly text: string;
  /** It only says again what the action or the fields do. */
  readonly evident: boolean;
}

export const because = (text: string): Reason => ({ text, evident: false });
export const evidently = (text: string): Reason => ({ text, evident: true });

export function inWords(reasons: readonly Reason[]): string {
  return reasons.map(({ text }) => text).join('; ');
}

/** Counted from 1. */
export interface Batch {
  readonly number: number;
  readonly count: number;
}

export interface Change {
  readonly id: string;
  readonly kind: 'node' | 'relationship';
  readonly type: string;
  readonly action: ChangeAction;
  /** It happens only if a value turns out to differ. */
  readonly conditional: boolean;
  readonly reasons: readonly Reason[];
  readonly fields: readonly FieldChange[];
  readonly renamedFrom?: string;
  readonly batch?: Batch;
  /** The replacement builds the successor first. */
  readonly createsFirst?: boolean;
  /** A relationship with no operation and no news of its own: it only follows its source. */
  readonly incidental?: boolean;
}

export type OnImmutable = 'replace' | 'error' | 'warn' | 'ignore';

export interface PlanOptions {
  /** Tears everything down, or `targets` and what requires them, and keeps the records, as `initial`. */
  readonly destroy?: boolean;
  /** Only finishes interrupted work and creates added nodes. */
  readonly resume?: boolean;
  /** Template names or instance ids. */
  readonly targets?: readonly string[];
  readonly exclude?: readonly string[];
  readonly replace?: readonly string[];
  readonly onImmutable?: OnImmutable;
  /** The plan is only looked at, so `opera.protect` does not refuse it. */
  readonly preview?: boolean;
  /** For a later round of a run: the scope that its first round had. */
  readonly within?: ReadonlySet<string>;
  /** The nodes that an earlier round left as they are. They stay so, even if the value that was in doubt is the same. */
  readonly held?: ReadonlySet<string>;
  /** The templates that earlier rounds set out to roll, the latest last. One that failed must not keep the others waiting. */
  readonly rolled?: readonly string[];
}

export const isPartial = ({ targets = [], exclude = [] }: PlanOptions): boolean => targets.length + exclude.length > 0;

export function destroys(change: Change): boolean {
  return change.kind === 'node' && (change.action === 'delete' || change.action === 'replace');
}

const LESSER: Readonly<Record<ChangeAction, readonly ChangeAction[]>> = {
  replace: ['create', 'update'],
  rebind: ['create', 'update'],
  update: ['create'],
  create: [],
  delete: [],
  rename: [],
  forget: [],
};

/** Finds the changes that go beyond what an earlier plan showed. */
export function surpriseFinder(shown: readonly Change[]): (changes: readonly Change[]) => Change[] {
  const allowed = new Map(shown.map((change) => [change.id, [change.action, ...LESSER[change.action]]]));
  const isAllowed = ({ id, action }: Change): boolean => allowed.get(id)?.includes(action) === true;
  // The old generation of what the plan replaces, or of a binding that it changes, is deleted under a key of its own.
  const isOldGeneration = ({ id, action }: Change): boolean =>
    action === 'delete' && isSetAside(id) && allowed.has(idOfKey(id));
  return (changes) => changes.filter((change) => !isAllowed(change) && !isOldGeneration(change));
}
