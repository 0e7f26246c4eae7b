import type { Read, Slot } from '../model/expression.js';
import { CONFIGURE, CREATE, DELETE, START, STOP } from '../model/lifecycle.js';
import type { Subject } from '../model/subject.js';
import type { NodeSpec, RelationshipSpec, Spec } from '../model/topology.js';
import type { Path, Value } from '../values/value.js';

/** An `-ing` stage is recorded before its operation runs, so it means "may have begun". */
export type NodeStage =
  | 'initial'
  | 'creating'
  | 'created'
  | 'configuring'
  | 'configured'
  | 'starting'
  | 'checking'
  | 'started'
  | 'stopping'
  | 'deleting';

export type RelationshipStage = 'initial' | 'binding' | 'bound' | 'unbinding';

export interface SlotValue extends Slot {
  readonly value: Value;
}

/** What the instance last took from another one. */
export interface RecordedRead {
  readonly read: Read;
  readonly value?: Value;
  /**
   * The latest `epoch` of the instances behind the value. Without one any other value is a change: so it is for a
   * property that reads no attribute, and for what is read between two batches.
   */
  readonly producerEpoch?: number;
  /** What its properties were applied with, if the value has since moved in a way that is no change. */
  readonly applied?: Value;
}

/** Something that an instance was built from, and that has moved through no operation of the deployment's own. */
export type Staleness =
  | { readonly kind: 'read'; readonly read: Read; readonly built?: Value }
  /** A node that it requires was gone, and was created again. */
  | { readonly kind: 'target'; readonly target: string };

export interface Attempt {
  readonly subject: Subject;
  readonly before: Value | undefined;
  readonly after: Value | undefined;
}

/** Where a host was reached when an instance was built on it. */
export interface FormerAddress {
  readonly machine: string;
  readonly address: string;
}

/** `forced-replace` needs no difference: the user asked for it, or a workflow deleted the instance's host. */
export type PlannedAction = 'change' | 'replace' | 'forced-replace';

export interface UnfinishedUpdate {
  readonly reason: string;
  /** What its tries set out to change, and so may have changed. */
  readonly attempted: readonly Attempt[];
}

export interface Progress {
  readonly stage: NodeStage | RelationshipStage;
  /** Its last operation failed. */
  readonly failed?: true;
  /** It was fully up once, so all of its bring-up counts as applied. */
  readonly wasStarted?: true;
  /** The teardown that reached it was an undeploy, which a later update turns back and does not finish. */
  readonly undeploying?: true;
  /**
   * What an unfinished run meant to do with it. A resume does no more than this.
   * On a relationship, `replace` says that its target was replaced while its source waited for a value.
   */
  readonly planned?: PlannedAction;
  /** Set before the update operation or `target_changed` is due, so that it still runs if the edit is taken back. */
  readonly unfinishedUpdate?: UnfinishedUpdate;
  /** The relationship operations and workflow activities that a resume must not repeat. */
  readonly doneSteps?: readonly string[];
  /** Drifted leaves that were restored and not read back since, with the values they had drifted to. */
  readonly restored?: readonly (Slot & { readonly path: Path; readonly value?: Value })[];
  /** Its last refresh found that it no longer exists. The same then holds for all that it hosts. */
  readonly gone?: true;
  /** A Compute node's trusted SSH host keys. */
  readonly knownHosts?: string;
}

/** All that is known of an instance. With the files that it names, it is enough to tear the instance down. */
export interface InstanceRecord<Of extends Spec = Spec> extends Progress {
  /** What was declared when it was last brought up to date. */
  readonly spec: Of;
  /** What operations reported. These hide the declared values of the same name. */
  readonly reported: readonly SlotValue[];
  readonly reads: readonly RecordedRead[];
  /** The epoch of its last update or teardown; 0 if it has had none. */
  readonly epoch: number;
  /** The hosts whose addresses were edited since it was built. Its teardown goes to the old ones. */
  readonly formerAddresses?: readonly FormerAddress[];
  /** What attributes held before a refresh moved them. */
  readonly beforeRefresh?: readonly SlotValue[];
  /** The attributes whose latest move was found by a refresh, and not made by an operation. */
  readonly refreshed?: readonly Slot[];
  readonly stale?: readonly Staleness[];
  /** Absent for a first generation that never had a successor. `latest` is the highest number that the instance has used. */
  readonly generation?: { readonly number: number; readonly latest: number };
  /** The key of the generation that serves until this one has started and passed its check. */
  readonly predecessor?: string;
}

export type NodeRecord = InstanceRecord<NodeSpec>;
export type RelationshipRecord = InstanceRecord<RelationshipSpec>;

/** By instance id, in declaration order. */
export type Records = ReadonlyMap<string, InstanceRecord>;

export function newRecord(spec: Spec): InstanceRecord {
  return { spec, stage: 'initial', reported: [], reads: [], epoch: 0 };
}

export const isNode = (record: InstanceRecord | undefined): record is NodeRecord => record?.spec.kind === 'node';

export const isRelationship = (record: InstanceRecord | undefined): record is RelationshipRecord =>
  record?.spec.kind === 'relationship';

export const isBegun = (record: InstanceRecord | undefined): boolean =>
  record !== undefined && record.stage !== 'initial';

export const isUp = (record: InstanceRecord | undefined): boolean =>
  record?.stage === 'started' || record?.stage === 'bound';

/** Whether others may be relying on it. A node whose check failed after an update is still bound. */
export const isServing = (record: InstanceRecord | undefined): boolean =>
  isUp(record) || (record?.stage === 'checking' && record.wasStarted === true);

export const isExternal = (spec: Spec): boolean => spec.kind === 'node' && spec.role === 'external';

/** The activities that a `deploy` workflow has done on an instance. They are noted until that workflow ends. */
export function deployNotesOf(record: InstanceRecord | undefined): readonly string[] | undefined {
  const notes = record?.doneSteps?.filter((step) => step.startsWith('deploy/'));
  return notes?.length ? notes : undefined;
}

/** The `state` attribute, as xOpera gives it. */
export function shownState(record: InstanceRecord): string {
  if (record.failed) return 'error';
  return !isNode(record) ? 'initial' : record.stage === 'checking' ? 'starting' : record.stage;
}

/** A node's stage while each lifecycle operation runs, and once it is done. */
export const STAGES: Readonly<Record<string, { readonly during: NodeStage; readonly after: NodeStage }>> = {
  [CREATE]: { during: 'creating', after: 'created' },
  [CONFIGURE]: { during: 'configuring', after: 'configured' },
  [START]: { during: 'starting', after: 'started' },
  [STOP]: { during: 'stopping', after: 'configured' },
  [DELETE]: { during: 'deleting', after: 'initial' },
};

export const BUILD_STAGES: readonly Progress['stage'][] = [
  'initial',
  'creating',
  'created',
  'configuring',
  'configured',
  'starting',
  'checking',
  'started',
];

/** Whether a node has got as far as `stage`. One that was stopping needs only a start; one that was deleting, everything. */
export function hasReached(current: Progress['stage'], stage: NodeStage): boolean {
  return BUILD_STAGES.indexOf(current === 'stopping' ? 'starting' : current) >= BUILD_STAGES.indexOf(stage);
}

/** A number later than every change that the records know of. */
export function nextEpoch(records: Records): number {
  let latest = 0;
  for (const record of records.values()) {
    latest = record.reads.reduce(
      (most, read) => Math.max(most, read.producerEpoch ?? 0),
      Math.max(latest, record.epoch),
    );
  }
  return latest + 1;
}
