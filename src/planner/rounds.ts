import { refusal, type Diagnostic } from '../diagnostics/diagnostic.js';
import type { Topology } from '../model/topology.js';
import { isBegun, type Records } from '../records/record.js';
import { sha256 } from '../support/sha256.js';
import { surpriseFinder, inWords, type Change } from './change.js';
import { PartPlanner } from './parts/part-planner.js';
import { plan, type Plan } from './plan.js';
import type { Continuation, Schedule } from './tasks/task.js';

export type Round = (Schedule | Continuation) & { readonly warnings: readonly Diagnostic[] };

/**
 * Plans the rounds that follow `first`, each from the records that the last one left. A conditional
 * change is decided by planning again, and no round may do more than `first` showed.
 */
export function laterRounds(
  first: Plan,
  topology: Topology,
): (records: Records, hasFailures: boolean) => Round | undefined {
  let latest = first;
  let parts: PartPlanner | undefined;
  const tried = new Set(first.next ? [attemptOf(first)] : []);
  const surprisesIn = surpriseFinder(first.changes);

  const refuseSurprises = ({ changes }: Plan, records: Records): void => {
    // A plan shows a relationship that it may bind twice as rebound. Only the second time could be a surprise.
    const asDue = (change: Change): Change =>
      change.action === 'rebind' && !isBegun(records.get(change.id)) ? { ...change, action: 'create' } : change;
    const [surprise] = surprisesIn(changes.map(asDue));
    if (!surprise) return;
    const message = `Stopped, because the plan did not show that it would ${surprise.action} ${surprise.id}: ${inWords(surprise.reasons)}`;
    throw refusal('beyond-plan', message, "See 'opera plan'.");
  };

  return (records, hasFailures) => {
    if (!latest.next) return undefined;
    const part = (parts ??= PartPlanner.after(latest, records, topology))?.next();
    if (part) {
      refuseSurprises(part.plan, records);
      return { ...part.continuation, warnings: part.plan.warnings };
    }
    latest = plan(records, topology, parts?.options ?? latest.next);
    parts = undefined;
    refuseSurprises(latest, records);
    if (!latest.next) return latest;
    const attempt = attemptOf(latest);
    if (tried.has(attempt)) {
      // Under --keep-going, all that is left may wait for an instance that failed.
      if (hasFailures) return undefined;
      throw new Error('A round of the plan made no progress');
    }
    tried.add(attempt);
    return latest;
  };
}

/** The same for two rounds with the same changes, in any order, that roll out the same template. */
function attemptOf({ changes, next }: Plan): string {
  return sha256(JSON.stringify([next?.rolled?.at(-1), changes.map((change) => JSON.stringify(change)).sort()]));
}
