import type { NodeSpec, RelationshipSpec, Spec } from '../../model/topology.js';
import type { Attempt, Staleness } from '../../records/record.js';
import type { Patch } from '../../records/transitions.js';
import type { FieldChange, Reason } from '../change.js';

/**
 * When the action is taken. `later`: in a later round of the run, once the values that it reads are known.
 * `if-differs`: likewise, and only if one of them then differs.
 */
export type Timing = 'now' | 'later' | 'if-differs';

/** What becomes of the record of an instance that is not torn down. */
export type Settlement =
  /** It takes the decided spec. `patches` bring the reported copies of its properties along. */
  | { readonly kind: 'adopt'; readonly patches: readonly Patch[] }
  /** It keeps what it declared and read, so that later plans still find the change that was left pending. */
  | { readonly kind: 'hold'; readonly extent: 'node' | 'node-and-bindings' };

export interface Decided<Of extends Spec> {
  /** What it will be recorded as. */
  readonly spec: Of;
  readonly reasons: readonly Reason[];
  readonly fields: readonly FieldChange[];
  readonly timing: Timing;
  readonly settlement: Settlement;
  /** Changes and drift that only a replacement would apply, and that this plan leaves alone. */
  readonly heldBack: readonly FieldChange[];
  /** What it was built from that has moved. An update `applies` some of that, and the rest is `left`, with a warning. */
  readonly stale: { readonly applies: readonly Staleness[]; readonly left: readonly Staleness[] };
}

export type NodeUpdate = Decided<NodeSpec> & {
  readonly action: 'update';
  /**
   * `restore` only puts back what drifted, which is no news to the nodes that read this one.
   * `rerun` only runs the operations whose files were edited, and not the update operation.
   */
  readonly purpose: 'apply' | 'restore' | 'rerun';
  /** What its record will say was attempted, until the update is done. */
  readonly attempted: readonly Attempt[];
};

/** `create` also finishes or restarts a node that is not up. `recreate` builds one that is gone, and tears nothing down. */
export type NodeDecision =
  NodeUpdate | (Decided<NodeSpec> & { readonly action: 'keep' | 'create' | 'replace' | 'recreate' });

/** `update` runs `target_changed`, and `rerun` does not. Both first run the operations whose files were edited. */
export type RelationshipDecision = Decided<RelationshipSpec> & {
  readonly action: 'keep' | 'create' | 'update' | 'rerun' | 'rebind';
};

/** What is to become of one wanted instance. */
export type Decision = NodeDecision | RelationshipDecision;

/** A decision that is taken now, and leaves nothing pending. */
export function outright<Of extends Spec>(
  spec: Of,
  reasons: readonly Reason[] = [],
  fields: readonly FieldChange[] = [],
): Decided<Of> {
  return { spec, reasons, fields, timing: 'now', settlement: ADOPT, heldBack: [], stale: FRESH };
}

const FRESH = { applies: [], left: [] };
const ADOPT: Settlement = { kind: 'adopt', patches: [] };

/** Whether its record is cleared, now or perhaps later, and the instance is built or bound from nothing. */
export function startsOver(decision: Decision | undefined): boolean {
  return decision?.action === 'replace' || decision?.action === 'recreate' || decision?.action === 'rebind';
}

export function isTornDown(decision: Decision | undefined): boolean {
  return startsOver(decision) && decision?.timing === 'now';
}

export function waits(decision: Decision | undefined): boolean {
  return decision !== undefined && decision.timing !== 'now';
}

/** A node whose new type or host is left pending cannot take the new requirements either. */
export function holdsBindings(decision: Decision | undefined): boolean {
  return decision?.settlement.kind === 'hold' && decision.settlement.extent === 'node-and-bindings';
}
