import type { RelationshipSpec } from '../../model/topology.js';
import { allDecisions } from '../decide/decide.js';
import { waits } from '../decide/decision.js';
import type { Deciding } from './decide.js';

/** For each node, those whose values it waits for. Only requirements order a first deploy; once values change, reads do too. */
export function awaitedProducers({ records, wantedGraph, decisions }: Deciding): (id: string) => string[] {
  const changesValues = allDecisions(decisions).some(
    ({ action, spec }) => action !== 'keep' && (action !== 'create' || (records.get(spec.id)?.epoch ?? 0) > 0),
  );
  if (!changesValues) return () => [];
  return (id) => wantedGraph.earlierProducersFor(id);
}

/** The nodes whose bring-up is left to a later round: those whose decision waits, and all that follow them or a batch. */
export function findDeferred(deciding: Deciding, batched: ReadonlySet<string> = new Set()): Set<string> {
  const { wantedGraph, decisions } = deciding;
  const deferred = new Set(wantedGraph.frontier);
  if (deferred.size + batched.size === 0 && !allDecisions(decisions).some(waits)) return deferred;
  const producersOf = awaitedProducers(deciding);
  // A reader may take its value from one of the producer's relationships.
  const isReadAndWaits = (spec: RelationshipSpec): boolean =>
    waits(decisions.relationships.get(spec.id)) && spec.attributes.length + spec.properties.length > 0;
  for (const { id } of wantedGraph.order) {
    if (batched.has(id)) continue;
    const producers = producersOf(id);
    if (
      waits(decisions.nodes.get(id)) ||
      producers.some((producer) => wantedGraph.outgoing(producer).some(isReadAndWaits)) ||
      [...wantedGraph.requiredBy(id), ...producers].some((other) => deferred.has(other) || batched.has(other))
    )
      deferred.add(id);
  }
  return deferred;
}
