import { findSlot, type Slot } from '../model/expression.js';
import { withOperationFiles } from '../model/lifecycle.js';
import { isFileOf } from '../model/subject.js';
import type { Spec } from '../model/topology.js';
import { unlessEmpty } from '../support/lists.js';
import { withValueAt, type Path, type Value } from '../values/value.js';
import { hasGenerations, nextGeneration } from './generations.js';
import { keepApplied, observeReads } from './reads.js';
import {
  hasReached,
  isBegun,
  isUp,
  newRecord,
  type InstanceRecord,
  type NodeStage,
  type Progress,
  type SlotValue,
  type Staleness,
} from './record.js';
import type { CurrentView } from './views.js';

/** A leaf of a property that an update operation has set. */
export interface Patch extends Slot {
  readonly path: Path;
  readonly value: Value | undefined;
  /** For restored drift: the value it had drifted to. */
  readonly drifted?: { readonly value: Value | undefined };
}

/** A move of one record. Each says what changes, so whatever it does not name carries forward. */
export type Transition = { readonly id: string } & (
  | { readonly kind: 'progress'; readonly set: Partial<Progress> }
  /** Moves a node on through its bring-up, never back. */
  | { readonly kind: 'advance'; readonly stage: NodeStage }
  /** Its update operation, or a relationship's `target_changed`, must run even if nothing differs by then. */
  | { readonly kind: 'require-update'; readonly reason: string }
  | { readonly kind: 'finish'; readonly what: string }
  /**
   * The spec now counts as applied, with the values that it reads at this moment, `stale` aside.
   * After `keep`, for which nothing ran, its properties stay as they were applied.
   */
  | { readonly kind: 'adopt' | 'keep'; readonly spec: Spec; readonly stale: readonly Staleness[] }
  /** Without an epoch, its readers see no change. */
  | { readonly kind: 'updated'; readonly patches: readonly Patch[]; readonly epoch?: number }
  /** One operation ran again, and its files are now those of `from`. */
  | { readonly kind: 'reran'; readonly operation: string; readonly from: Spec; readonly epoch: number }
  /** Torn down. `next` is what it will be built as, if anything. */
  | { readonly kind: 'clear'; readonly next?: Spec; readonly epoch: number }
  | { readonly kind: 'forget' }
);

export function applyTransition(
  record: InstanceRecord,
  transition: Transition,
  view: () => CurrentView,
): InstanceRecord | undefined {
  switch (transition.kind) {
    case 'progress':
      return withProgress(record, transition.set);
    case 'advance': {
      const turnsBack = record.stage === 'stopping' && transition.stage === 'starting';
      if (hasReached(record.stage, transition.stage) && !turnsBack) return record;
      return withProgress(record, { stage: transition.stage, undeploying: undefined });
    }
    case 'require-update': {
      const attempted = record.unfinishedUpdate?.attempted ?? [];
      return { ...record, unfinishedUpdate: { reason: transition.reason, attempted } };
    }
    case 'finish':
      return { ...record, doneSteps: [...(record.doneSteps ?? []), transition.what] };
    case 'adopt':
    case 'keep': {
      const { spec, kind } = transition;
      const reads = observeReads(spec, view());
      return {
        ...record,
        spec,
        reads: kind === 'keep' ? keepApplied(record, reads) : reads,
        planned: undefined,
        stale: unlessEmpty(transition.stale),
      };
    }
    case 'updated':
      return {
        ...withPatches(record, transition.patches),
        unfinishedUpdate: undefined,
        epoch: transition.epoch ?? record.epoch,
      };
    case 'reran': {
      const { operation, from, epoch } = transition;
      const { unfinishedUpdate: update } = record;
      const attempted = update?.attempted.filter(({ subject }) => !isFileOf(operation, subject)) ?? [];
      const spec = withOperationFiles(record.spec, from, [operation]);
      return { ...record, spec, epoch, unfinishedUpdate: update && { ...update, attempted } };
    }
    case 'clear': {
      // As in xOpera, an undeployed relationship's file still shows what it reported.
      const reported = record.spec.kind === 'relationship' && !transition.next ? record.reported : [];
      const epoch = record.stage === 'initial' ? record.epoch : transition.epoch;
      const reads = transition.next ? [] : record.reads;
      const cleared = { ...newRecord(transition.next ?? record.spec), reported, reads, epoch };
      if (!transition.next || !hasGenerations(record)) return cleared;
      return { ...cleared, generation: isBegun(record) ? nextGeneration([record]) : record.generation };
    }
    case 'forget':
      return undefined;
  }
}

function withProgress(record: InstanceRecord, set: Partial<Progress>): InstanceRecord {
  const moved = { ...record, ...set };
  return isUp(moved) && !moved.wasStarted ? { ...moved, wasStarted: true } : moved;
}

/** A reported copy of a property would hide the new declared value, so it follows the update. */
export function withPatches(record: InstanceRecord, patches: readonly Patch[]): InstanceRecord {
  return patches.reduce(patched, record);
}

function patched(record: InstanceRecord, patch: Patch): InstanceRecord {
  const follow = (values: readonly SlotValue[]): readonly SlotValue[] => {
    const held = findSlot(values, patch);
    return held ? withSlot(values, patch, withValueAt(held.value, patch.path, patch.value)) : values;
  };
  const { name, capability, path } = patch;
  const restored = patch.drifted && { name, capability, path, value: patch.drifted.value };
  return {
    ...record,
    reported: follow(record.reported),
    beforeRefresh: record.beforeRefresh && follow(record.beforeRefresh),
    restored: restored ? [...(record.restored ?? []), restored] : record.restored,
  };
}

export function withSlot(values: readonly SlotValue[], slot: Slot, value: Value | undefined): readonly SlotValue[] {
  const held = findSlot(values, slot);
  const replacement = value ? [{ name: slot.name, capability: slot.capability, value }] : [];
  return held ? values.toSpliced(values.indexOf(held), 1, ...replacement) : [...values, ...replacement];
}
