import type { InstanceRecord } from '../../records/record.js';
import type { Revision } from '../documents.js';
import type { RecordV1, RevisionV1 } from './v1.js';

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

export function revisionFromV1({ order, outputs, workflows, triggers, ...recipe }: RevisionV1): Revision {
  return { recipe, order, outputs, workflows, triggers };
}

export function revisionToV1({ recipe, order, outputs, workflows, triggers }: Revision): RevisionV1 {
  const { sources, rootFile, home, inputs, settings, pinned } = recipe;
  return { sources, rootFile, home, inputs, settings, order, outputs, workflows, triggers, pinned };
}
