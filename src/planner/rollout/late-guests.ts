import type { Deciding } from '../decide/decide.js';
import { startsOver } from '../decide/decision.js';

/**
 * The guests that go down in their host's batch, and need another batch of the same rollout before they can come up.
 * `leads` are the instances that take turns, in this round or a later one, which a placement does not foresee.
 */
export function findLateGuests({ wantedGraph, decisions }: Deciding, leads: ReadonlySet<string>): Set<string> {
  const leadOf = new Map([...leads].map((id) => [id, id]));
  const templateOf = (lead: string): string => wantedGraph.specs.get(lead)!.name;
  const withGuests = new Set<string>();
  for (const { id, host = '' } of wantedGraph.order) {
    if (!leadOf.has(host) || !startsOver(decisions.nodes.get(host))) continue;
    leadOf.set(id, leadOf.get(host)!);
    withGuests.add(templateOf(leadOf.get(host)!));
  }

  const late = new Set<string>();
  /** For each node, the rollouts that must have ended before it comes up. */
  const behind = new Map<string, ReadonlySet<string>>();
  for (const { id } of withGuests.size > 0 ? wantedGraph.order : []) {
    const lead = leadOf.get(id);
    const rollouts = wantedGraph.awaitedBy(id).flatMap((other) => {
      const otherLead = leadOf.get(other);
      const own = otherLead === undefined || otherLead === lead ? [] : [templateOf(otherLead)];
      return [...own.filter((name) => withGuests.has(name)), ...(behind.get(other) ?? [])];
    });
    if (rollouts.length > 0) behind.set(id, new Set(rollouts));
    if (lead !== undefined && lead !== id && rollouts.includes(templateOf(lead))) late.add(id);
  }
  return late;
}
