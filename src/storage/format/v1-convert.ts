/** Converts between format 1 and the in-memory types. What has the same shape (`v1-shapes.ts`) is passed on, not copied. */
import type { InstanceRecord } from '../../records/record.js';
import type { Recipe, Revision } from '../documents.js';
import { attemptFromV1, attemptToV1 } from './v1-attempts.js';
import type { RecordV1, RevisionV1 } from './v1.js';
import { behaviourFromV1, behaviourToV1, specFromV1, specToV1 } from './v1-topology.js';

export function recordFromV1(stored: RecordV1): InstanceRecord {
  const { written, seen, changedAt, baseline, built, due, doomed, owed, attempted, finished, ...same } = stored;
  return {
    ...same,
    spec: specFromV1(stored.spec),
    reported: written,
    reads: seen.map(({ stamp, ...read }) => ({ ...read, producerEpoch: stamp })),
    epoch: changedAt,
    beforeRefresh: baseline,
    wasStarted: built,
    planned: due === 'replace' ? 'forced-replace' : doomed ? 'replace' : due,
    unfinishedUpdate:
      owed === undefined ? undefined : { reason: owed, attempted: (attempted ?? []).map(attemptFromV1) },
    doneSteps: finished,
  };
}

export function recordToV1(record: InstanceRecord): RecordV1 {
  const { reported, reads, epoch, beforeRefresh, wasStarted, planned, unfinishedUpdate, doneSteps, ...same } = record;
  return {
    ...same,
    spec: specToV1(record.spec),
    written: reported,
    seen: reads.map(({ producerEpoch, ...read }) => ({ ...read, stamp: producerEpoch })),
    changedAt: epoch,
    baseline: beforeRefresh,
    built: wasStarted,
    due: planned && (planned === 'forced-replace' ? 'replace' : 'change'),
    doomed: planned === 'replace' || planned === 'forced-replace' || undefined,
    owed: unfinishedUpdate?.reason,
    attempted: unfinishedUpdate?.attempted.length ? unfinishedUpdate.attempted.map(attemptToV1) : undefined,
    finished: doneSteps,
  };
}

export function recipeFromV1({ sources, rootFile, home, inputs, settings, pinned }: RevisionV1): Recipe {
  return { sources, rootFile, home, inputs, settings, pinned };
}

export function revisionFromV1(stored: RevisionV1): Revision {
  return { recipe: recipeFromV1(stored), order: stored.order, ...behaviourFromV1(stored) };
}

/** Members are in a fixed order, as revisions are compared by their text. */
export function revisionToV1({ recipe, order, ...behaviour }: Revision): RevisionV1 {
  const { sources, rootFile, home, inputs, settings, pinned } = recipe;
  return { sources, rootFile, home, inputs, settings, order, ...behaviourToV1(behaviour), pinned };
}
