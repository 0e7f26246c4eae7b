import type { NodeSpec, RelationshipSpec } from '../../model/topology.js';
import { generationsAside } from '../../records/generations.js';
import { isBegun, isServing, isUp, type InstanceRecord, type Records } from '../../records/record.js';
import { groupBy } from '../../support/group-by.js';
import type { Deciding } from '../decide/decide.js';

/** The templates whose changes take more than one batch, and what a failed run left of each rollout. */
export interface BatchedTemplates {
  /** The batch size, by template name. */
  readonly sizes: ReadonlyMap<string, number>;
  /** The instances that an earlier run reached and did not finish, or that host one. */
  readonly unfinished: ReadonlySet<string>;
  /** The running instances that this plan updates or replaces, or may. */
  readonly changing: ReadonlySet<string>;
}

export function findBatchedTemplates({ records, wantedGraph, decisions }: Deciding): BatchedTemplates {
  const batched = wantedGraph.topology.nodes.filter(({ steering }) => steering.batch);
  const changes = ({ id }: NodeSpec): boolean =>
    isUp(records.get(id)) && ['update', 'replace'].includes(decisions.nodes.get(id)?.action ?? '');
  const changing = new Set(batched.filter(changes).map(({ id }) => id));
  const unfinished = changing.size > 0 ? findUnfinished({ records, wantedGraph, decisions }) : new Set<string>();
  const sizes = new Map<string, number>();
  for (const [name, instances] of groupBy(batched, ({ name }) => name)) {
    const most = batchSizeOf(instances, records);
    const count = instances.filter(({ id }) => changing.has(id)).length;
    const finishesBatchFirst = instances.length > most && instances.some(({ id }) => unfinished.has(id));
    if (count > (finishesBatchFirst ? 0 : most)) sizes.set(name, most);
  }
  return { sizes, unfinished, changing };
}

/** How many of one template's instances may be changed at a time. Those that are still to be added count for nothing. */
export function batchSizeOf(instances: readonly NodeSpec[], records: Records): number {
  const { size, unit } = instances[0]!.steering.batch ?? { size: Infinity };
  if (unit !== 'percent') return size;
  const deployed = instances.filter(({ id }) => wasDeployed(records.get(id)));
  return Math.max(1, Math.floor((deployed.length * size) / 100));
}

const wasDeployed = (record: InstanceRecord | undefined): record is InstanceRecord =>
  record !== undefined && (isBegun(record) || record.epoch > 0);

function findUnfinished({ records, wantedGraph, decisions }: Deciding): Set<string> {
  const aside = generationsAside(records);
  const isHalfDone = (id: string): boolean => {
    const record = records.get(id);
    if (!wasDeployed(record)) return false;
    return !isUp(record) || record.unfinishedUpdate !== undefined || decisions.gone.has(id);
  };
  const isDue = ({ id, source }: RelationshipSpec): boolean =>
    isServing(records.get(source)) && (isHalfDone(id) || isHalfDone(source));
  const unfinished = new Set<string>();
  for (const { id, host } of wantedGraph.order.toReversed()) {
    if (!decisions.nodes.has(id)) continue;
    const bindings = [...wantedGraph.incoming(id), ...wantedGraph.outgoing(id)];
    if (isHalfDone(id) || aside.has(id) || (isUp(records.get(id)) && bindings.some(isDue))) unfinished.add(id);
    if (unfinished.has(id) && host !== undefined) unfinished.add(host);
  }
  return unfinished;
}

/** What a failed run left half done is a batch of its own, and the first. The rest follow in index order. */
export function splitIntoBatches(
  ids: readonly string[],
  size: number,
  { unfinished, changing }: BatchedTemplates,
): string[][] {
  const leftOver = ids.filter((id) => !changing.has(id));
  const rest = ids.filter((id) => changing.has(id));
  const ordered = [...rest.filter((id) => unfinished.has(id)), ...rest.filter((id) => !unfinished.has(id))];
  const batches = leftOver.length > 0 ? [leftOver] : [];
  for (let start = 0; start < ordered.length; start += size) batches.push(ordered.slice(start, start + size));
  return batches;
}
