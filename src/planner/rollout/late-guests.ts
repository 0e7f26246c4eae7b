import { findCycles } from '../../graph/order.js';
import { groupBy } from '../../support/group-by.js';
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
  if (withGuests.size === 0) return new Set();

  // A rollout can wait for itself only along a cycle, in the graph that has one node for each rollout.
  const merged = (id: string): string => (leadOf.has(id) ? `rollout of ${templateOf(leadOf.get(id)!)}` : id);
  const members = groupBy(wantedGraph.order, ({ id }) => merged(id));
  const cycles = findCycles(members.keys(), (key) =>
    members.get(key)!.flatMap(({ id }) => wantedGraph.awaitedBy(id).map(merged)),
  );
  const cycleOf = new Map(cycles.flatMap((cycle) => cycle.map((key) => [key, cycle] as const)));

  const late = new Set<string>();
  /** For each node, the rollouts of its cycle that must have ended before it comes up. */
  const behind = new Map<string, ReadonlySet<string>>();
  for (const { id } of wantedGraph.order) {
    const lead = leadOf.get(id);
    const cycle = cycleOf.get(merged(id));
    const awaited = wantedGraph.awaitedBy(id).filter((other) => cycle && cycleOf.get(merged(other)) === cycle);
    const rollouts = awaited.flatMap((other) => {
      const otherLead = leadOf.get(other);
      const own = otherLead === undefined || otherLead === lead ? [] : [templateOf(otherLead)];
      return [...own.filter((name) => withGuests.has(name)), ...(behind.get(other) ?? [])];
    });
    if (rollouts.length > 0) behind.set(id, new Set(rollouts));
    if (lead !== undefined && lead !== id && rollouts.includes(templateOf(lead))) late.add(id);
  }
  return late;
}
