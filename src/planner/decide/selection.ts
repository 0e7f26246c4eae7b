import { OperaError, error } from '../../diagnostics/diagnostic.js';
import { suggest } from '../../diagnostics/suggest.js';
import { reachable } from '../../graph/order.js';
import { answersTo } from '../../records/find.js';
import { isBegun, isUp, type Records } from '../../records/record.js';
import type { PlanOptions } from '../change.js';
import type { WantedGraph } from '../wanted-graph.js';

/** The ids of the node instances that `names` stand for, wanted or deployed, with those inside a substituted one. */
export function instancesNamed(
  names: readonly string[],
  flag: string,
  records: Records,
  wantedGraph: WantedGraph,
): Set<string> {
  if (names.length === 0) return new Set();
  const nodes = [
    ...wantedGraph.topology.nodes,
    ...[...records.values()].filter(isBegun).map(({ spec }) => spec),
  ].filter((spec) => spec.kind === 'node');
  const matches = (name: string): string[] =>
    nodes.filter((spec) => answersTo(spec, name, { inside: true })).map((spec) => spec.id);
  const unknown = names.filter((name) => matches(name).length === 0);
  if (unknown.length > 0) {
    const known = nodes.flatMap((spec) => [spec.name, spec.id]);
    throw new OperaError(
      unknown.map((name) =>
        error('unknown-node', `${flag} names '${name}', which is no node or instance`, suggest(name, known)),
      ),
    );
  }
  return new Set(names.flatMap(matches));
}

/** The instances that a plan may change. It grows when a change in it reaches a dependent. */
export class Selection {
  /** Absent when the plan covers everything. */
  readonly ids?: Set<string>;
  private readonly followsNeeds: boolean;

  constructor(
    records: Records,
    private readonly wantedGraph: WantedGraph,
    options: PlanOptions,
    forced: ReadonlySet<string>,
  ) {
    this.followsNeeds = !options.within && !options.resume;
    if (options.within) {
      this.ids = new Set(options.within);
    } else if (options.resume) {
      const added = wantedGraph.topology.nodes.map(({ id }) => id).filter((id) => !records.has(id));
      const open = [...records.values()].filter(
        (record) => !isUp(record) || record.planned || record.unfinishedUpdate || record.failed,
      );
      this.ids = new Set([...added, ...open.map(({ spec }) => spec.id)]);
    } else if (options.targets?.length) {
      this.ids = new Set();
      this.add([...instancesNamed(options.targets, '--target', records, wantedGraph), ...forced]);
    }
  }

  has(id: string): boolean {
    return this.ids?.has(id) ?? true;
  }

  add(ids: readonly string[]): void {
    const needs = (id: string): string[] =>
      this.followsNeeds ? this.wantedGraph.neededBy(id).filter((other) => !this.has(other)) : [];
    for (const id of reachable(ids, needs)) this.ids?.add(id);
  }
}
