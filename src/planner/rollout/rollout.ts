// Between deciding and making tasks: which nodes are changed batch by batch, which get their successors first, and which
// must wait for a later round. A round rolls out one template. A template that uses none of the keys passes unchanged.

import type { Deciding, Decisions } from '../decide/decide.js';
import { isTornDown, waits, type Decision } from '../decide/decision.js';
import type { WantedGraph } from '../wanted-graph.js';
import { findBatchedTemplates, splitIntoBatches } from './batched-templates.js';
import { findCreateFirst } from './create-first.js';
import type { Marks } from './marks.js';
import { NO_OUTLINE, outlineOf, type Outline } from './outline.js';
import { placeNodes, type Placements } from './placement.js';
import { addSuccessors } from './successors.js';
import { findTurns, type Turn } from './turns.js';

export interface Rollout {
  /** The one that this round rolls out. */
  readonly template: string | undefined;
  /** The nodes that each batch of this round brings up, guests included. */
  readonly batches: readonly (readonly string[])[];
  /** The index of each node's batch, also for a guest that only goes down in it. */
  readonly batchOf: ReadonlyMap<string, number>;
  readonly postponed: ReadonlySet<string>;
  /** The nodes that are created first, in this round or once they are no longer postponed. */
  readonly marked: Marks;
  /** When each node that is not torn down at once is. */
  readonly turns: ReadonlyMap<string, Turn>;
  /** The ids of the records that this plan sets aside, by their new keys. */
  readonly setAside: ReadonlyMap<string, string>;
}

export interface Arranged extends Deciding {
  readonly rollout: Rollout;
  readonly outline: Outline;
}

const NO_ROLLOUT: Rollout = {
  template: undefined,
  batches: [],
  batchOf: new Map(),
  postponed: new Set(),
  marked: new Map(),
  turns: new Map(),
  setAside: new Map(),
};

export const withoutRollout = (deciding: Deciding): Arranged => ({
  ...deciding,
  rollout: NO_ROLLOUT,
  outline: NO_OUTLINE,
});

export function arrange(deciding: Deciding, epoch: number, rolled: readonly string[], marked: Marks): Arranged {
  const { records, wantedGraph, decisions } = deciding;
  const createFirst = findCreateFirst(records, decisions, marked);
  const templates = findBatchedTemplates(deciding);
  if (createFirst.replaced.size + createFirst.late.size + templates.sizes.size + createFirst.refusals.length === 0)
    return withoutRollout(deciding);

  const ifAllRolled = placeNodes(deciding, createFirst, templates, () => true);
  const template = nextToRoll(ifAllRolled, wantedGraph, rolled);
  const { byId, forcedDown } = placeNodes(deciding, createFirst, templates, (name) => name === template);
  const placed = [...byId].flatMap(([id, placement]) => (placement.kind === 'batched' ? [{ id, ...placement }] : []));
  const leads = new Set(placed.map(({ lead }) => lead));
  const inIndexOrder = wantedGraph.topology.nodes.map(({ id }) => id).filter((id) => leads.has(id));
  const split = splitIntoBatches(inIndexOrder, templates.sizes.get(template ?? '') ?? 1, templates);
  const batchOfLead = new Map(split.flatMap((batch, index) => batch.map((id) => [id, index] as const)));
  const batchOf = new Map(placed.map(({ id, lead }) => [id, batchOfLead.get(lead)!]));
  const batches = split.map((): string[] => []);
  for (const { id, comesUp } of placed) if (comesUp === 'in-batch') batches[batchOf.get(id)!]!.push(id);

  const postponed = new Set([...byId].filter(([, { kind }]) => kind === 'postponed').map(([id]) => id));
  const resumed = new Set([...batchOf.keys()].filter((id) => templates.unfinished.has(id)));
  const succeeded = [...createFirst.replaced.keys()].filter((id) => !postponed.has(id) && !forcedDown.has(id));
  const staged = addSuccessors({ ...deciding, decisions: postpone(decisions, postponed, resumed) }, succeeded, epoch);
  const late = new Set([...createFirst.late, ...succeeded.map((id) => staged.keys.get(id)!)]);
  const turns = findTurns({ ...staged, wantedGraph }, late, batchOf, forcedDown);
  const setAside = new Map([...staged.keys].map(([id, key]) => [key, id]));
  return {
    records: staged.records,
    wantedGraph,
    decisions: staged.decisions,
    rollout: { template, batches, batchOf, postponed, marked: createFirst.replaced, turns, setAside },
    outline: outlineOf(deciding, createFirst, templates, ifAllRolled),
  };
}

/** The template that has waited longest for a rollout, and best one whose guests need no other rollout first. */
function nextToRoll(
  { byId, awaited }: Placements,
  wantedGraph: WantedGraph,
  rolled: readonly string[],
): string | undefined {
  const waitsForOther = new Map<string, boolean>();
  for (const [id, placement] of byId) {
    if (placement.kind !== 'batched') continue;
    const { name } = wantedGraph.specs.get(placement.lead)!;
    waitsForOther.set(
      name,
      waitsForOther.get(name) === true || (awaited.get(id) ?? []).some((other) => other !== name),
    );
  }
  const names = [...waitsForOther.keys()].sort((a, b) => rolled.indexOf(a) - rolled.indexOf(b));
  return names.find((name) => !waitsForOther.get(name)) ?? names[0];
}

/** A relationship waits with an end that is postponed, unless its other end is torn down now, or its batch is `resumed`. */
function postpone(decisions: Decisions, postponed: ReadonlySet<string>, resumed: ReadonlySet<string>): Decisions {
  if (postponed.size === 0) return decisions;
  const later = <Of extends Decision>(decision: Of): Of =>
    waits(decision) ? decision : { ...decision, timing: 'later' };
  const nodes = new Map(decisions.nodes);
  for (const id of postponed) nodes.set(id, later(nodes.get(id)!));
  const relationships = new Map(decisions.relationships);
  for (const [id, decision] of relationships) {
    const ends = [decision.spec.source, decision.spec.target];
    if (
      decision.action !== 'keep' &&
      ends.some((end) => postponed.has(end)) &&
      !ends.some((end) => isTornDown(nodes.get(end))) &&
      !(decision.action === 'create' && resumed.has(decision.spec.target))
    )
      relationships.set(id, later(decision));
  }
  return { ...decisions, nodes, relationships };
}
