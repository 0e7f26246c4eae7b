import { refusal } from '../diagnostics/diagnostic.js';
import type { Topology } from '../model/topology.js';
import type { Records } from '../records/record.js';
import { beyond, destroys, inWords } from './change.js';
import { sparedWarning } from './decide/warnings.js';
import { plan, type Plan } from './plan.js';

/**
 * Plans the rounds that follow `first`, each from the records that the last one left. A conditional
 * change is decided by planning again, and no round may do more than `first` showed.
 */
export function laterRounds(first: Plan, topology: Topology): (records: Records) => Plan | undefined {
  let latest = first;
  const spared = new Map(first.spared);
  return (records) => {
    if (!latest.next) return undefined;
    const round = plan(records, topology, latest.next);
    const [surprise] = beyond(first.changes, round.changes);
    if (surprise) {
      const message = `Stopped, because the plan did not show that it would ${surprise.action} ${surprise.id}: ${inWords(surprise.reasons)}`;
      throw refusal('beyond-plan', message, "See 'opera plan'.");
    }
    if (round.next && JSON.stringify(round.changes) === JSON.stringify(latest.changes)) {
      // Under --keep-going, all that is left may wait for an instance that failed.
      if ([...records.values()].some(({ failed }) => failed)) return undefined;
      throw new Error('A round of the plan made no progress');
    }
    latest = round;
    const replaced = new Set(round.changes.filter(destroys).map(({ id }) => id));
    for (const { id, conditional } of round.changes.filter(destroys)) if (!conditional) spared.delete(id);
    const kept = [...spared].filter(([id]) => !replaced.has(id));
    for (const [id] of kept) spared.delete(id);
    for (const [id, target] of round.spared) spared.set(id, target);
    return { ...round, warnings: [...round.warnings, ...kept.map(([id, target]) => sparedWarning(id, target))] };
  };
}
