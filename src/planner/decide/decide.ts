import { refusal } from '../../diagnostics/diagnostic.js';
import type { Read } from '../../model/expression.js';
import type { NodeSpec } from '../../model/topology.js';
import { isBegun, isNode, isRelationship, isUp, type InstanceRecord, type Records } from '../../records/record.js';
import type { Value } from '../../values/value.js';
import type { PlanOptions } from '../change.js';
import type { WantedGraph } from '../wanted-graph.js';
import type { Decision } from './decision.js';
import { decideNode } from './node.js';
import { PlannedView, type ValueEffect } from './planned-view.js';
import { decideRelationship } from './relationship.js';
import { Selection, instancesNamed } from './selection.js';

export interface Decisions {
  /** For each wanted instance that the plan covers. */
  readonly verdicts: ReadonlyMap<string, Decision>;
  /** The records that are no longer wanted, and that the plan covers. */
  readonly unwanted: ReadonlySet<string>;
  readonly forced: ReadonlySet<string>;
  readonly selected: ReadonlySet<string> | undefined;
}

/** Decides what becomes of each instance, each after those that it depends on. */
export function decide(records: Records, layout: WantedGraph, options: PlanOptions): Decisions {
  const forced = instancesNamed(options.replace ?? [], '--replace', records, layout);
  const selection = new Selection(records, layout, options, forced);
  const holdsReplacements = (id: string): boolean => {
    const record = records.get(id);
    if (forced.has(id) || record?.planned === 'forced-replace') return false;
    // A resume replaces no running node that the interrupted run meant to keep.
    if (options.resume) return isUp(record) && record?.planned !== 'replace';
    return options.onImmutable === 'warn' || options.onImmutable === 'ignore';
  };
  for (;;) {
    const size = selection.ids?.size;
    const verdicts = judgeSelected(records, layout, selection, forced, holdsReplacements);
    const isUnwanted = ({ spec }: InstanceRecord): boolean => {
      if (layout.specs.has(spec.id)) return false;
      if (spec.kind === 'node') return selection.has(spec.id);
      return (selection.has(spec.id) || selection.has(spec.source)) && !keepsOldBindings(verdicts.get(spec.source));
    };
    const unwanted = new Set([...records.values()].filter(isUnwanted).map(({ spec }) => spec.id));

    for (const record of records.values()) {
      if (!isRelationship(record) || !isBegun(records.get(record.spec.source))) continue;
      const { id, source, target } = record.spec;
      if (!unwanted.has(target) && verdicts.get(target)?.action !== 'replace') continue;
      if (!selection.has(source)) selection.add([source]);
      else if (size === selection.ids?.size && !verdicts.has(id) && !unwanted.has(id)) {
        throw refusal(
          'cannot-hold',
          `The change to ${source} cannot stay pending, because ${target}, which it still requires, is torn down`,
          'Use --on-immutable replace, or make the two changes in separate updates.',
        );
      }
    }
    if (size === selection.ids?.size) return { verdicts, unwanted, forced, selected: selection.ids };
  }
}

/** A node whose new type or host is left pending cannot take the new requirements either. */
function keepsOldBindings(verdict: Decision | undefined): boolean {
  return verdict?.pending === true && verdict.unapplied?.some((field) => field.path.length === 1) === true;
}

function judgeSelected(
  records: Records,
  layout: WantedGraph,
  selection: Selection,
  forced: ReadonlySet<string>,
  holdsReplacements: (id: string) => boolean,
): Map<string, Decision> {
  const verdicts = new Map<string, Decision>();
  const prospectOf = (id: string): ValueEffect => {
    const verdict = verdicts.get(id);
    if (!verdict || verdict.action === 'keep' || verdict.onlyRestores) return undefined;
    return verdict.action === 'create' ? 'builds' : 'changes';
  };
  const inScope = (id: string): boolean => selection.has(id) || selection.has(layout.ownerOf(id));
  const outlook = new PlannedView(records, layout, { prospectOf, inScope, holdsReplacements });
  const readFor = (id: string) => {
    const record = records.get(id);
    return (read: Read): Value | undefined => outlook.read(read, id, isBegun(record) ? record : undefined);
  };

  const judgeWithRelationships = (node: NodeSpec): void => {
    const record = records.get(node.id);
    const replacedTargets = layout.outgoing(node.id).flatMap((relationship) => {
      const target = verdicts.get(relationship.target);
      return target?.action === 'replace' && records.has(relationship.id)
        ? [{ relationship, conditional: target.conditional === true }]
        : [];
    });
    if (replacedTargets.length > 0 && isBegun(record)) selection.add([node.id]);
    if (selection.has(node.id)) {
      const readOther = readFor(node.id);
      verdicts.set(
        node.id,
        decideNode({
          wanted: node,
          record: isNode(record) ? record : undefined,
          readOther,
          replacedTargets,
          forced: forced.has(node.id),
          holdsReplacements: holdsReplacements(node.id),
        }),
      );
    }
    const source = verdicts.get(node.id);
    for (const wanted of keepsOldBindings(source) ? [] : layout.outgoing(node.id)) {
      const bound = records.get(wanted.id);
      if (!inScope(wanted.id)) continue;
      const target = verdicts.get(wanted.target);
      verdicts.set(
        wanted.id,
        decideRelationship({
          wanted,
          record: isRelationship(bound) ? bound : undefined,
          readOther: readFor(wanted.id),
          source,
          target,
        }),
      );
    }
  };
  layout.order.forEach(judgeWithRelationships);
  return verdicts;
}
