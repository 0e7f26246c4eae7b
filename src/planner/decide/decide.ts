import { refusal } from '../../diagnostics/diagnostic.js';
import { isSetAside } from '../../model/instance-id.js';
import type { Spec } from '../../model/topology.js';
import { findGone } from '../../records/gone.js';
import { isBegun, isNode, isRelationship, isUp, type InstanceRecord, type Records } from '../../records/record.js';
import type { PlanOptions } from '../change.js';
import type { Rest } from '../rest.js';
import type { WantedGraph } from '../wanted-graph.js';
import { fateOf, findSuperseded, goesWithTarget, wasBuiltOn, wasSpared, type NodeCase } from './causes.js';
import {
  holdsBindings,
  isTornDown,
  startsOver,
  type Decision,
  type NodeDecision,
  type RelationshipDecision,
} from './decision.js';
import { decideNode } from './node.js';
import { PendingMoves } from './pending-moves.js';
import { PlannedView } from './planned-view.js';
import { decideRelationship } from './relationship.js';
import { Selection, instancesNamed } from './selection.js';

export interface Decisions {
  /** For each wanted node that the plan covers. */
  readonly nodes: ReadonlyMap<string, NodeDecision>;
  readonly relationships: ReadonlyMap<string, RelationshipDecision>;
  /** The records that are no longer wanted, and that the plan covers. */
  readonly unwanted: ReadonlySet<string>;
  readonly forced: ReadonlySet<string>;
  /** The nodes that no longer exist, and so need no teardown. */
  readonly gone: ReadonlySet<string>;
  readonly selected: ReadonlySet<string> | undefined;
}

/** Decisions, with what they were made from. */
export interface Deciding {
  readonly records: Records;
  readonly wantedGraph: WantedGraph;
  readonly decisions: Decisions;
}

type ByInstance = Pick<Decisions, 'nodes' | 'relationships'>;

export function decisionOf({ nodes, relationships }: ByInstance, id: string): Decision | undefined {
  return nodes.get(id) ?? relationships.get(id);
}

export function allDecisions({ nodes, relationships }: ByInstance): Decision[] {
  return [...nodes.values(), ...relationships.values()];
}

/** What one pass over the wanted nodes works from. */
interface Pass {
  readonly records: Records;
  readonly wantedGraph: WantedGraph;
  readonly selection: Selection;
  readonly forced: ReadonlySet<string>;
  readonly gone: ReadonlySet<string>;
  readonly held: PlanOptions['held'];
  /** The nodes that an earlier pass found to be built anew, after a reader was given their old values. */
  readonly startOver: Set<string>;
  readonly holdsReplacements: (id: string) => boolean;
  readonly rest: Rest | undefined;
}

/** Decides what becomes of each instance. It makes another pass whenever one changes what the pass itself went by. */
export function decide(records: Records, wantedGraph: WantedGraph, options: PlanOptions, rest?: Rest): Decisions {
  const forced = instancesNamed(options.replace ?? [], '--replace', records, wantedGraph);
  const [gone, startOver] = [findGone(records), new Set<string>()];
  const selection = new Selection(records, wantedGraph, options, forced, gone);
  const holdsReplacements = (id: string): boolean => {
    const record = records.get(id);
    if (forced.has(id) || record?.planned === 'forced-replace') return false;
    // A resume replaces no running node that the interrupted run meant to keep.
    if (options.resume) return isUp(record) && record?.planned !== 'replace';
    return options.onImmutable === 'warn' || options.onImmutable === 'ignore';
  };
  const pass: Pass = {
    records,
    wantedGraph,
    selection,
    forced,
    gone,
    held: options.held,
    startOver,
    holdsReplacements,
    rest,
  };
  const progress = (): number => selection.version + startOver.size;
  for (;;) {
    const before = progress();
    const { nodes, relationships } = decideSelected(pass);
    const isUnwanted = ({ spec }: InstanceRecord): boolean => {
      if (wantedGraph.specs.has(spec.id)) return false;
      if (spec.kind === 'node') return selection.has(spec.id);
      const sourceGoes = !wantedGraph.specs.has(spec.source) || isTornDown(nodes.get(spec.source));
      // A source that is not yet built is never drawn in, so its binding goes with the old generation.
      if (isSetAside(spec.target) && selection.has(spec.target) && !isBegun(records.get(spec.source))) return true;
      return (
        (selection.has(spec.id) || selection.has(spec.source)) &&
        (!isSetAside(spec.target) || selection.has(spec.target) || sourceGoes) &&
        !holdsBindings(nodes.get(spec.source))
      );
    };
    const unwanted = new Set([...records.values()].filter(isUnwanted).map(({ spec }) => spec.id));
    const losing = [...records.values()]
      .filter(isRelationship)
      .map(({ spec }) => spec)
      .filter(
        ({ source, target }) => isBegun(records.get(source)) && (unwanted.has(target) || startsOver(nodes.get(target))),
      );
    for (const { source, target } of losing) selection.drawIn(source, target);
    if (progress() !== before) continue;

    const held = losing.find(({ id }) => !relationships.has(id) && !unwanted.has(id));
    if (!held) return { nodes, relationships, unwanted, forced, gone, selected: selection.ids };
    throw refusal(
      'cannot-hold',
      `The change to ${held.source} cannot stay pending, because ${held.target}, which it still requires, is torn down`,
      'Use --on-immutable replace, or make the two changes in separate updates.',
    );
  }
}

/** Decides each selected node after those that it depends on, and its relationships with it. */
function decideSelected({
  records,
  wantedGraph,
  selection,
  forced,
  gone,
  held,
  startOver,
  holdsReplacements,
  rest,
}: Pass): ByInstance {
  const nodes = new Map<string, NodeDecision>();
  const relationships = new Map<string, RelationshipDecision>();
  const inScope = (id: string): boolean => selection.has(id) || selection.has(wantedGraph.ownerOf(id));
  const view = new PlannedView(
    records,
    wantedGraph,
    {
      decisionOf: (id) => nodes.get(id) ?? relationships.get(id),
      startsOver: (id) => startOver.has(id),
      inScope,
      holdsReplacements,
    },
    rest?.view,
  );
  const superseded = findSuperseded(records);
  const readsFor = (wanted: Spec): Pick<NodeCase, 'readOther' | 'movedReads'> => {
    const record = records.get(wanted.id);
    return {
      readOther: (read) => view.read(read, wanted.id, isBegun(record) ? record : undefined),
      movedReads: view.movedReads(record, wanted),
    };
  };

  const moves = new PendingMoves(records, wantedGraph, nodes);

  for (const node of wantedGraph.order) {
    const record = records.get(node.id);
    const replacedTargets = wantedGraph.outgoing(node.id).flatMap((relationship) => {
      const target = nodes.get(relationship.target);
      if (superseded.has(relationship.id) && target) {
        const isSettled = wasSpared(records, relationship) && goesWithTarget(node, relationship) && !startsOver(target);
        return isSettled ? [] : [{ relationship, fate: 'is replaced' as const }];
      }
      return target && startsOver(target) && wasBuiltOn(records, relationship)
        ? [{ relationship, fate: fateOf(target) }]
        : [];
    });
    if (isBegun(record)) for (const { relationship } of replacedTargets) selection.drawIn(node.id, relationship.target);
    if (selection.has(node.id)) {
      const decision =
        rest?.decisions.get(node.id) ??
        decideNode({
          wanted: moves.placeNode(node),
          record: isNode(record) ? record : undefined,
          ...readsFor(node),
          replacedTargets,
          gone: gone.has(node.id),
          forced: forced.has(node.id),
          wasHeld: held?.has(node.id) === true,
          holdsReplacements: holdsReplacements(node.id),
        });
      nodes.set(node.id, decision);
    }
    const source = nodes.get(node.id);
    for (const wanted of holdsBindings(source) ? [] : wantedGraph.outgoing(node.id)) {
      if (!inScope(wanted.id)) continue;
      const bound = records.get(wanted.id);
      const decision = decideRelationship({
        wanted: moves.placeRelationship(wanted),
        record: isRelationship(bound) ? bound : undefined,
        ...readsFor(wanted),
        source,
        target: nodes.get(wanted.target),
      });
      relationships.set(wanted.id, decision);
    }
  }
  for (const id of view.readAsApplied) if (isTornDown(nodes.get(id))) startOver.add(id);
  return { nodes, relationships };
}
