// When each changed node gets its turn. Say `app` is replaced in batches and hosts `plugin`:
//   plugin   in the batch of its host
//   job      requires `app` and must be replaced with it (rule 3), so it goes down at once
//   front    is replaced for a reason of its own, and could stay (rule 2), so it is postponed and serves meanwhile

import { isSetAside } from '../../model/instance-id.js';
import type { NodeSpec } from '../../model/topology.js';
import { isUnproven } from '../../records/generations.js';
import { isNode, isServing, isUp } from '../../records/record.js';
import { findSuperseded, goesWithTarget, wasBuiltOn } from '../decide/causes.js';
import type { Deciding } from '../decide/decide.js';
import { isTornDown, startsOver } from '../decide/decision.js';
import { awaitedProducers, findDeferred } from '../decide/waiting.js';
import { RecordedGraph } from '../recorded-graph.js';
import type { BatchedTemplates } from './batched-templates.js';
import type { CreateFirst } from './create-first.js';

export type Placement =
  /** Its teardown, if any, comes before all that is built, or after it if its successor comes first. */
  | { readonly kind: 'plain' }
  /** It stays as it is until a later round. */
  | { readonly kind: 'postponed' }
  /** It goes with the batch of `lead`, which is itself or its batched host. A guest that must wait for others comes up later. */
  | { readonly kind: 'batched'; readonly lead: string; readonly comesUp: 'in-batch' | 'later' };

export interface Placements {
  readonly byId: ReadonlyMap<string, Placement>;
  /** The nodes that go down at once whatever their own keys say, each with the node that they go down with. */
  readonly forcedDown: ReadonlyMap<string, string>;
  /** For each node, the templates whose rollouts it must wait for. Two at most are named: all would grow with a chain. */
  readonly awaited: ReadonlyMap<string, readonly string[]>;
}

/** What becomes of a node that another cannot outlive. */
type TargetFate = 'stays' | 'goes-at-once' | 'rolls' | 'is-postponed' | 'gets-successor';

const PLAIN: Placement = { kind: 'plain' };
const POSTPONED: Placement = { kind: 'postponed' };
/** Stands for the rollouts that a part's frontier may await. Taking one for granted keeps its dependents up. */
const UNSEEN = '';

/** Places each node after those that it depends on. Only the templates that `rolls` accepts are rolled out in this round. */
export function placeNodes(
  deciding: Deciding,
  createFirst: CreateFirst,
  templates: BatchedTemplates,
  rolls: (template: string) => boolean,
): Placements {
  const { records, wantedGraph, decisions } = deciding;
  const byId = new Map<string, Placement>();
  const forcedDown = new Map<string, string>();
  const awaited = new Map<string, readonly string[]>();
  const deferred = findDeferred(deciding);
  const producersOf = awaitedProducers(deciding);
  const superseded = findSuperseded(records);
  const recordedGraph = new RecordedGraph(records);
  const batchedOf = (id: string | undefined): Extract<Placement, { kind: 'batched' }> | undefined => {
    const placement = byId.get(id ?? '');
    return placement?.kind === 'batched' ? placement : undefined;
  };

  const fateOf = (target: string, lead: string | undefined): TargetFate => {
    if (decisions.unwanted.has(target)) return createFirst.late.has(target) ? 'stays' : 'goes-at-once';
    if (byId.get(target) === POSTPONED && startsOver(decisions.nodes.get(target))) return 'is-postponed';
    if (!isTornDown(decisions.nodes.get(target)) && !isUnproven(records.get(target))) return 'stays';
    if (batchedOf(target)) return batchedOf(target)!.lead === lead ? 'stays' : 'rolls';
    if (!isTornDown(decisions.nodes.get(target))) return 'gets-successor';
    return createFirst.replaced.has(target) && !forcedDown.has(target) ? 'gets-successor' : 'goes-at-once';
  };
  const fatesAround = (node: NodeSpec, lead: string | undefined): Map<TargetFate, string> => {
    const record = records.get(node.id);
    if (!isNode(record) || !isTornDown(decisions.nodes.get(node.id))) return new Map();
    const targets = wantedGraph
      .outgoing(node.id)
      .filter(
        (binding) => (superseded.has(binding.id) || wasBuiltOn(records, binding)) && goesWithTarget(node, binding),
      )
      .map(({ target }) => target);
    const leaving = recordedGraph
      .cannotOutlive(node.id)
      .filter((key) => decisions.unwanted.has(key) && !isSetAside(key));
    return new Map(
      [...targets, ...leaving, record.spec.host ?? []].flat().map((target) => [fateOf(target, lead), target]),
    );
  };

  for (const node of wantedGraph.order) {
    const { id, name, host } = node;
    const decision = decisions.nodes.get(id);
    const recorded = records.get(id);
    const isOnOldHost = isNode(recorded) && isSetAside(recorded.spec.host ?? '');
    const joinsHost =
      decision &&
      (isOnOldHost ||
        isTornDown(decisions.nodes.get(host ?? '')) ||
        templates.unfinished.has(id) ||
        !isUp(records.get(host ?? '')));
    const lead = joinsHost ? batchedOf(host)?.lead : undefined;
    const earlier = [...wantedGraph.requiredBy(id), ...producersOf(id)].filter((other) => {
      const placement = batchedOf(other);
      return !(placement && placement.lead === lead && placement.comesUp === 'in-batch');
    });
    const rollouts = earlier.flatMap((other) => [
      ...(awaited.get(other) ?? []),
      ...(batchedOf(other) ? [wantedGraph.specs.get(batchedOf(other)!.lead)!.name] : []),
    ]);
    if (wantedGraph.frontier.has(id)) rollouts.push(UNSEEN);
    if (rollouts.length > 0) awaited.set(id, [...new Set(rollouts)].slice(0, 2));
    if (earlier.some((other) => deferred.has(other))) deferred.add(id);
    if (!decision) continue;

    const fates = fatesAround(node, lead);
    const goesDownWith = fates.get('goes-at-once') ?? fates.get('rolls');
    if (goesDownWith !== undefined) forcedDown.set(id, goesDownWith);
    const outwaitsTarget = fates.has('is-postponed') || (fates.has('gets-successor') && !createFirst.replaced.has(id));
    const isReady = rollouts.length === 0 && !deferred.has(id) && !outwaitsTarget;
    const isBatched = templates.sizes.has(name) && (templates.changing.has(id) || templates.unfinished.has(id));
    const serves = isServing(records.get(id)) && decision.action !== 'recreate';

    let placement = PLAIN;
    // A guest that stays up and must wait for other batches follows them instead.
    const goesWithHost = lead !== undefined && (isReady || !serves || isTornDown(decision));
    if (goesWithHost) placement = { kind: 'batched', lead, comesUp: isReady ? 'in-batch' : 'later' };
    else if (goesDownWith !== undefined) placement = PLAIN;
    else if (isBatched && isReady && rolls(name)) placement = { kind: 'batched', lead: id, comesUp: 'in-batch' };
    else if (isBatched && templates.changing.has(id)) placement = POSTPONED;
    else if (serves && isTornDown(decision) && (outwaitsTarget || rollouts.length > 0)) placement = POSTPONED;
    byId.set(id, placement);
    if (placement === POSTPONED) deferred.add(id);
  }
  return { byId, forcedDown, awaited };
}
