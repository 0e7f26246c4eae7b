import type { Attempt, InstanceRecord, RecordedRead, SlotValue } from '../../records/record.js';

/** A record as format 1 spells it. */
export interface RecordV1 extends Pick<
  InstanceRecord,
  'spec' | 'stage' | 'failed' | 'undeploying' | 'knownHosts' | 'restored'
> {
  readonly written: readonly SlotValue[];
  readonly seen: readonly (Omit<RecordedRead, 'producerEpoch'> & { readonly stamp?: number })[];
  readonly changedAt: number;
  readonly baseline?: readonly SlotValue[];
  readonly built?: true;
  readonly due?: 'change' | 'replace';
  readonly doomed?: true;
  readonly owed?: string;
  readonly attempted?: readonly Attempt[];
  readonly finished?: readonly string[];
}

export function recordFromV1(stored: RecordV1): InstanceRecord {
  const { written, seen, changedAt, baseline, built, due, doomed, owed, attempted, finished, ...same } = stored;
  return {
    ...same,
    reported: written,
    reads: seen.map(({ stamp, ...read }) => ({ ...read, producerEpoch: stamp })),
    epoch: changedAt,
    beforeRefresh: baseline,
    wasStarted: built,
    planned: due === 'replace' ? 'forced-replace' : doomed ? 'replace' : due,
    unfinishedUpdate: owed === undefined ? undefined : { reason: owed, attempted: attempted ?? [] },
    doneSteps: finished,
  };
}

export function recordToV1(record: InstanceRecord): RecordV1 {
  const { reported, reads, epoch, beforeRefresh, wasStarted, planned, unfinishedUpdate, doneSteps, ...same } = record;
  return {
    ...same,
    written: reported,
    seen: reads.map(({ producerEpoch, ...read }) => ({ ...read, stamp: producerEpoch })),
    changedAt: epoch,
    baseline: beforeRefresh,
    built: wasStarted,
    due: planned && (planned === 'forced-replace' ? 'replace' : 'change'),
    doomed: planned === 'replace' || undefined,
    owed: unfinishedUpdate?.reason,
    attempted: unfinishedUpdate?.attempted,
    finished: doneSteps,
  };
}
