/** Converts format 1 to the in-memory types. What has the same shape is passed on, not copied. */
import type { InstanceRecord } from '../../records/record.js';
import type { PlanBody, Recipe, Revision } from '../documents.js';
import { attemptFromV1 } from './v1-attempts.js';
import { behaviourFromV1, specFromV1 } from './v1-topology.js';
import type { PlanBodyV1, RecipeV1, RecordV1, RevisionV1 } from './v1.js';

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

export function recipeFromV1({ sources, rootFile, home, inputs, settings, pinned }: RecipeV1): Recipe {
  return { sources: { ...sources, profiles: [] }, rootFile, home, inputs, settings, pinned };
}

export function revisionFromV1(stored: RevisionV1): Revision {
  return { recipe: recipeFromV1(stored), order: stored.order, ...behaviourFromV1(stored) };
}

export function planBodyFromV1(stored: PlanBodyV1): PlanBody {
  return { ...stored, revision: stored.revision && recipeFromV1(stored.revision) };
}
