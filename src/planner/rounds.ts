import { refusal, type Diagnostic } from '../diagnostics/diagnostic.js';
import type { Topology } from '../model/topology.js';
import type { Records } from '../records/record.js';
import { surpriseFinder, destroys, inWords } from './change.js';
import { sparedWarning } from './decide/warnings.js';
import { PartPlanner } from './parts/part-planner.js';
import { plan, type Plan } from './plan.js';
import type { Continuation, Schedule } from './tasks/task.js';

export type Round = (Schedule | Continuation) & { readonly warnings: readonly Diagnostic[] };

const rolledIn = ({ next }: Plan): string | undefined => next?.rolled?.at(-1);

/**
 * Plans the rounds that follow `first`, each from the records that the last one left. A conditional
 * change is decided by planning again, and no round may do more than `first` showed.
 */
export function laterRounds(first: Plan, topology: Topology): (records: Records) => Round | undefined {
  let latest = first;
  /** The rollouts that had a round since the changes last moved. */
  const tried = new Set([rolledIn(first)]);
  let parts: PartPlanner | undefined;
  const spared = new Map(first.spared);
  const surprisesIn = surpriseFinder(first.changes);

  /** Refuses a round that does too much, and gives its warnings. `decided` are the nodes that it may have spared. */
  const review = (round: Plan, decided: Iterable<string>): Diagnostic[] => {
    const [surprise] = surprisesIn(round.changes);
    if (surprise) {
      const message = `Stopped, because the plan did not show that it would ${surprise.action} ${surprise.id}: ${inWords(surprise.reasons)}`;
      throw refusal('beyond-plan', message, "See 'opera plan'.");
    }
    const replaced = new Set(round.changes.filter(destroys).map(({ id }) => id));
    for (const { id, conditional } of round.changes.filter(destroys)) if (!conditional) spared.delete(id);
    const kept = [...decided].filter((id) => spared.has(id) && !replaced.has(id));
    const warnings = [...round.warnings, ...kept.map((id) => sparedWarning(id, spared.get(id)!))];
    for (const id of kept) spared.delete(id);
    for (const [id, target] of round.spared) spared.set(id, target);
    return warnings;
  };

  return (records) => {
    if (!latest.next) return undefined;
    const part = (parts ??= PartPlanner.after(latest, records, topology))?.next();
    if (part) return { ...part.continuation, warnings: review(part.plan, part.decided) };
    const round = plan(records, topology, parts?.options ?? latest.next);
    parts = undefined;
    const warnings = review(round, spared.keys());
    if (JSON.stringify(round.changes) !== JSON.stringify(latest.changes)) tried.clear();
    if (round.next && tried.has(rolledIn(round))) {
      // Under --keep-going, all that is left may wait for an instance that failed.
      if ([...records.values()].some(({ failed }) => failed)) return undefined;
      throw new Error('A round of the plan made no progress');
    }
    tried.add(rolledIn(round));
    latest = round;
    return { ...round, warnings };
  };
}
