import { warning, type Diagnostic } from '../../diagnostics/diagnostic.js';
import { idOfKey } from '../../model/instance-id.js';
import type { NodeSpec } from '../../model/topology.js';
import { isServing } from '../../records/record.js';
import { groupBy } from '../../support/group-by.js';
import { listed } from '../../support/words.js';
import type { Batch } from '../change.js';
import { goesWithTarget, wasBuiltOn } from '../decide/causes.js';
import type { Deciding } from '../decide/decide.js';
import { isTornDown, startsOver, waits } from '../decide/decision.js';
import { splitIntoBatches, type BatchedTemplates } from './batched-templates.js';
import type { CreateFirst } from './create-first.js';
import { findLateGuests } from './late-guests.js';
import type { Marks } from './marks.js';
import type { Placements } from './placement.js';

/** What a plan says of its order. It covers the rollouts of later rounds too. */
export interface Outline {
  /** The nodes that come up with a batch, or after it as guests. */
  readonly batched: ReadonlySet<string>;
  /** Those of them that serve until their batch. */
  readonly batchOf: ReadonlyMap<string, Batch>;
  readonly createFirst: Marks;
  readonly diagnostics: readonly Diagnostic[];
}

export const NO_OUTLINE: Outline = { batched: new Set(), batchOf: new Map(), createFirst: new Map(), diagnostics: [] };

export function outlineOf(
  { records, wantedGraph, decisions }: Deciding,
  createFirst: CreateFirst,
  templates: BatchedTemplates,
  { byId, forcedDown }: Placements,
): Outline {
  const leadOf = (id: string): string => {
    const placement = byId.get(id);
    return placement?.kind === 'batched' ? placement.lead : id;
  };
  const takesTurns = ({ id, name }: NodeSpec): boolean =>
    templates.sizes.has(name) &&
    (templates.changing.has(id) || templates.unfinished.has(id)) &&
    !forcedDown.has(id) &&
    leadOf(id) === id;
  const batchOf = new Map<string, Batch>();
  for (const [name, instances] of groupBy(wantedGraph.topology.nodes.filter(takesTurns), (node) => node.name)) {
    const batches = splitIntoBatches(
      instances.map(({ id }) => id),
      templates.sizes.get(name)!,
      templates,
    );
    for (const [index, batch] of batches.entries())
      for (const id of batch) batchOf.set(id, { number: index + 1, count: batches.length });
  }
  const lateGuests = findLateGuests({ records, wantedGraph, decisions }, new Set(batchOf.keys()));
  const comesUpLater = (id: string): boolean => {
    const placement = byId.get(id);
    return placement?.kind === 'batched' ? placement.comesUp === 'later' : lateGuests.has(id);
  };
  // A guest that goes down at once takes its own guests along, though each comes up with its host's batch.
  const earlyGuests = new Map<string, string>();
  for (const { id, host } of wantedGraph.order) {
    const cause = forcedDown.get(id) ?? earlyGuests.get(host ?? '');
    if (cause !== undefined && leadOf(id) !== id) earlyGuests.set(id, cause);
    const withHost = leadOf(id) !== id || (startsOver(decisions.nodes.get(host ?? '')) && !forcedDown.has(id));
    if (withHost && batchOf.has(host!)) batchOf.set(id, batchOf.get(host!)!);
  }

  const mayGoFirst = (id: string): boolean => {
    const decision = decisions.nodes.get(id);
    return (
      decision?.action === 'replace' &&
      (waits(decision) || byId.get(id)?.kind === 'postponed') &&
      !decision.spec.steering.createBeforeDestroy &&
      !createFirst.replaced.has(id)
    );
  };
  /** Its former host, and the targets that it was built on and cannot outlive. */
  const standsOn = (node: NodeSpec): string[] => {
    const { host: formerHost } = records.get(node.id)!.spec as NodeSpec;
    const bindings = wantedGraph
      .outgoing(node.id)
      .filter((binding) => goesWithTarget(node, binding) && wasBuiltOn(records, binding));
    return [...bindings.map(({ target }) => target), formerHost ?? []].flat();
  };
  const isReplacedInBatches = (id = ''): boolean => batchOf.has(id) && startsOver(decisions.nodes.get(id));
  /** One of those that a later round may tear down at once. */
  const mayGoDownWith = (node: NodeSpec): string | undefined =>
    standsOn(node).find((id) => mayGoFirst(id) && !(id === node.host && batchOf.has(id)));
  /** Those that are replaced in batches, in this round or a later one, other than with the node's host, whose `Batch` its guests share. */
  const rollsUnder = (node: NodeSpec): string[] =>
    standsOn(node).filter(
      (id) => isReplacedInBatches(id) && !(isReplacedInBatches(node.host) && batchOf.get(id) === batchOf.get(node.id)),
    );
  const rollsLaterUnder = (id: string): string | undefined =>
    createFirst.replaced.has(id) ? rollsUnder(wantedGraph.specs.get(id) as NodeSpec)[0] : undefined;
  /** A node that waits for values is spared only as long as one is unknown, which those of the rollout itself are. */
  const mayRollUnder = (node: NodeSpec): string | undefined => {
    if (!waits(decisions.nodes.get(node.id)) || !startsOver(decisions.nodes.get(node.id))) return undefined;
    const producers = new Set(wantedGraph.earlierProducersFor(node.id));
    return rollsUnder(node).find((id) => !producers.has(id));
  };

  const outages = wantedGraph.topology.nodes
    .filter(({ id }) => isServing(records.get(id)))
    .flatMap((node) => {
      const { id, name } = node;
      const cause = forcedDown.get(id) ?? earlyGuests.get(id) ?? rollsLaterUnder(id);
      if (cause !== undefined && batchOf.has(cause))
        return [{ id, says: `down for the whole rollout of ${wantedGraph.specs.get(cause)!.name}`, hint: KEEP_IT_UP }];
      if (cause !== undefined && (templates.sizes.has(name) || batchOf.has(id) || createFirst.replaced.has(id)))
        return [{ id, says: `down at once, as ${idOfKey(cause)} is torn down first`, hint: KEEP_IT_UP }];
      const rolled = mayRollUnder(node);
      if (rolled)
        return [
          {
            id,
            says: `perhaps down for the whole rollout of ${wantedGraph.specs.get(rolled)!.name}`,
            hint: KEEP_IT_UP,
          },
        ];
      const doubtful = templates.sizes.has(name) && startsOver(decisions.nodes.get(id)) && mayGoDownWith(node);
      if (doubtful)
        return [
          {
            id,
            says: `down at once ${waits(decisions.nodes.get(doubtful)) ? 'if' : 'when'} ${doubtful} is replaced`,
            hint: KEEP_IT_UP,
          },
        ];
      if (!comesUpLater(id) || !(isTornDown(decisions.nodes.get(id)) || lateGuests.has(id))) return [];
      return [
        {
          id,
          says: 'down from the batch of the host until the rollout has ended, as the bring-up needs other batches',
          hint: 'Let it require only what is on its own host.',
        },
      ];
    });
  const warnings = [...groupBy(outages, ({ says }) => says)].map(([says, all]) =>
    warning(
      'outage',
      `${listed(
        all.map(({ id }) => id),
        ', ',
        10,
      )} ${all.length > 1 ? 'are' : 'is'} ${says}`,
      all[0]!.hint,
    ),
  );
  // An unmarked host that leaves the template is kept only for the sake of a rollout, which ends before this guest's turn.
  const losesMark = (id: string, from = ''): boolean =>
    byId.get(id)?.kind === 'postponed' &&
    decisions.unwanted.has(from) &&
    !(records.get(from)!.spec as NodeSpec).steering.createBeforeDestroy;
  const first = [...createFirst.replaced].filter(
    ([id, from]) => !forcedDown.has(id) && !rollsLaterUnder(id) && !comesUpLater(id) && !losesMark(id, from),
  );
  return {
    batched: new Set(batchOf.keys()),
    batchOf: new Map([...batchOf].filter(([id]) => !earlyGuests.has(id))),
    createFirst: new Map(first),
    diagnostics: [...createFirst.refusals, ...warnings],
  };
}

const KEEP_IT_UP = 'A dependent stays up if it has opera.update, or if its relationship implements add_target.';
