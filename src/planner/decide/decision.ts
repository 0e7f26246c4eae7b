import type { NodeSpec, RelationshipSpec, Spec } from '../../model/topology.js';
import type { Attempt } from '../../records/record.js';
import type { Patch } from '../../records/transitions.js';
import { formatPath } from '../../values/value.js';
import type { FieldChange, Reason } from '../change.js';

/** What is to become of one wanted instance. */
export interface Decision<Of extends Spec = Spec> {
  /** `create` also finishes or restarts an instance that is not up. */
  readonly action: 'keep' | 'create' | 'update' | 'replace' | 'rebind';
  /** What it will be recorded as. */
  readonly spec: Of;
  readonly reasons: readonly Reason[];
  readonly fields: readonly FieldChange[];
  /** The action may prove needless. */
  readonly conditional?: boolean;
  /** It is judged again in a later round, once the values that it reads are known. */
  readonly waits?: boolean;
  readonly patches?: readonly Patch[];
  /** Its record must keep what it declared and read, so that later plans still find what was left pending. */
  readonly pending?: boolean;
  /** Changes left pending, and drift that only a replacement would restore. */
  readonly unapplied?: readonly FieldChange[];
  /** What its record will say was attempted, until the update is done. */
  readonly attempted?: readonly Attempt[];
  /** A node that it requires is replaced, so its update operation must run. */
  readonly follows?: boolean;
  /** The update only puts back what drifted, which is no news to the nodes that read this one. */
  readonly onlyRestores?: boolean;
}

export type NodeDecision = Decision<NodeSpec>;
export type RelationshipDecision = Decision<RelationshipSpec>;

export function isTornDown(verdict: Decision | undefined): boolean {
  return (verdict?.action === 'replace' || verdict?.action === 'rebind') && !verdict.conditional;
}

/** A field as its author would name it: `port`, `create input who`. */
export function nameOf({ path }: FieldChange): string {
  const [section, ...rest] = path;
  if (section === 'properties') return formatPath(rest);
  if (section === 'artifacts') return `artifact ${formatPath(rest)}`;
  if (section !== 'interfaces') return formatPath(path);
  const [, , operation, part, ...input] = rest;
  if (part === 'inputs') return `input ${formatPath(input)} of ${operation}`;
  return `the ${part === 'primary' ? 'implementation' : 'dependency list'} of ${operation}`;
}

/** One reason for each field, as long as that stays readable. */
export function explain(fields: readonly FieldChange[], predicate: string, evident = true): Reason[] {
  const names = [...new Set(fields.map(nameOf))];
  const shown = names.length > 4 ? [...names.slice(0, 3), `each of ${names.length - 3} more fields`] : names;
  return shown.map((name) => ({ text: `${name} ${predicate}`, evident }));
}
