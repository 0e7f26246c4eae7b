import { refusal } from '../../diagnostics/diagnostic.js';
import type { Read } from '../../model/expression.js';
import { isBegun, isNode, isRelationship, isUp, type InstanceRecord, type Records } from '../../records/record.js';
import type { Value } from '../../values/value.js';
import type { PlanOptions } from '../change.js';
import type { WantedGraph } from '../wanted-graph.js';
import { holdsBindings, type Decision, type NodeDecision, type RelationshipDecision } from './decision.js';
import { decideNode } from './node.js';
import { PlannedView, type ValueEffect } from './planned-view.js';
import { decideRelationship } from './relationship.js';
import { Selection, instancesNamed } from './selection.js';

export interface Decisions {
  /** For each wanted node that the plan covers. */
  readonly nodes: ReadonlyMap<string, NodeDecision>;
  readonly relationships: ReadonlyMap<string, RelationshipDecision>;
  /** The records that are no longer wanted, and that the plan covers. */
  readonly unwanted: ReadonlySet<string>;
  readonly forced: ReadonlySet<string>;
  readonly selected: ReadonlySet<string> | undefined;
}

type ByInstance = Pick<Decisions, 'nodes' | 'relationships'>;

export function decisionOf({ nodes, relationships }: ByInstance, id: string): Decision | undefined {
  return nodes.get(id) ?? relationships.get(id);
}

export function allDecisions({ nodes, relationships }: ByInstance): Decision[] {
  return [...nodes.values(), ...relationships.values()];
}

/** Decides what becomes of each instance. A teardown draws its dependents into the selection, and it starts over. */
export function decide(records: Records, wantedGraph: WantedGraph, options: PlanOptions): Decisions {
  const forced = instancesNamed(options.replace ?? [], '--replace', records, wantedGraph);
  const selection = new Selection(records, wantedGraph, options, forced);
  const holdsReplacements = (id: string): boolean => {
    const record = records.get(id);
    if (forced.has(id) || record?.planned === 'forced-replace') return false;
    // A resume replaces no running node that the interrupted run meant to keep.
    if (options.resume) return isUp(record) && record?.planned !== 'replace';
    return options.onImmutable === 'warn' || options.onImmutable === 'ignore';
  };
  for (;;) {
    const size = selection.ids?.size;
    const { nodes, relationships } = decideSelected(records, wantedGraph, selection, forced, holdsReplacements);
    const isUnwanted = ({ spec }: InstanceRecord): boolean => {
      if (wantedGraph.specs.has(spec.id)) return false;
      if (spec.kind === 'node') return selection.has(spec.id);
      return (selection.has(spec.id) || selection.has(spec.source)) && !holdsBindings(nodes.get(spec.source));
    };
    const unwanted = new Set([...records.values()].filter(isUnwanted).map(({ spec }) => spec.id));

    for (const record of records.values()) {
      if (!isRelationship(record) || !isBegun(records.get(record.spec.source))) continue;
      const { id, source, target } = record.spec;
      if (!unwanted.has(target) && nodes.get(target)?.action !== 'replace') continue;
      if (!selection.has(source)) selection.add([source]);
      else if (size === selection.ids?.size && !relationships.has(id) && !unwanted.has(id)) {
        throw refusal(
          'cannot-hold',
          `The change to ${source} cannot stay pending, because ${target}, which it still requires, is torn down`,
          'Use --on-immutable replace, or make the two changes in separate updates.',
        );
      }
    }
    if (size === selection.ids?.size) return { nodes, relationships, unwanted, forced, selected: selection.ids };
  }
}

/** Decides each selected node after those that it depends on, and its relationships with it. */
function decideSelected(
  records: Records,
  wantedGraph: WantedGraph,
  selection: Selection,
  forced: ReadonlySet<string>,
  holdsReplacements: (id: string) => boolean,
): ByInstance {
  const nodes = new Map<string, NodeDecision>();
  const relationships = new Map<string, RelationshipDecision>();
  const effectOf = (id: string): ValueEffect => valueEffectOf(nodes.get(id) ?? relationships.get(id));
  const inScope = (id: string): boolean => selection.has(id) || selection.has(wantedGraph.ownerOf(id));
  const view = new PlannedView(records, wantedGraph, { effectOf, inScope, holdsReplacements });
  const readFor = (id: string) => {
    const record = records.get(id);
    return (read: Read): Value | undefined => view.read(read, id, isBegun(record) ? record : undefined);
  };

  for (const node of wantedGraph.order) {
    const record = records.get(node.id);
    const replacedTargets = wantedGraph.outgoing(node.id).flatMap((relationship) => {
      const target = nodes.get(relationship.target);
      return target?.action === 'replace' && records.has(relationship.id) ? [{ relationship, target }] : [];
    });
    if (replacedTargets.length > 0 && isBegun(record)) selection.add([node.id]);
    if (selection.has(node.id)) {
      const decision = decideNode({
        wanted: node,
        record: isNode(record) ? record : undefined,
        readOther: readFor(node.id),
        replacedTargets,
        forced: forced.has(node.id),
        holdsReplacements: holdsReplacements(node.id),
      });
      nodes.set(node.id, decision);
    }
    const source = nodes.get(node.id);
    for (const wanted of holdsBindings(source) ? [] : wantedGraph.outgoing(node.id)) {
      if (!inScope(wanted.id)) continue;
      const bound = records.get(wanted.id);
      const decision = decideRelationship({
        wanted,
        record: isRelationship(bound) ? bound : undefined,
        readOther: readFor(wanted.id),
        source,
        target: nodes.get(wanted.target),
      });
      relationships.set(wanted.id, decision);
    }
  }
  return { nodes, relationships };
}

function valueEffectOf(decision: Decision | undefined): ValueEffect {
  if (!decision || decision.action === 'keep' || ('purpose' in decision && decision.purpose === 'restore'))
    return undefined;
  return decision.action === 'create' ? 'builds' : 'changes';
}
