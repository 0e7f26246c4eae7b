import { OperaError, error } from '../../diagnostics/diagnostic.js';
import { suggest } from '../../diagnostics/suggest.js';
import { reachable } from '../../graph/order.js';
import { idOfKey, isSetAside } from '../../model/instance-id.js';
import { answersTo } from '../../records/find.js';
import { isBegun, isNode, isUp, type Records } from '../../records/record.js';
import { groupBy } from '../../support/group-by.js';
import type { PlanOptions } from '../change.js';
import { RecordedGraph } from '../recorded-graph.js';
import type { WantedGraph } from '../wanted-graph.js';

/** The ids of the node instances that `names` stand for, wanted or recorded, with those inside a substituted one. */
export function instancesNamed(
  names: readonly string[],
  flag: string,
  records: Records,
  wantedGraph: WantedGraph,
): Set<string> {
  if (names.length === 0) return new Set();
  const nodes = [...wantedGraph.topology.nodes, ...[...records.values()].map(({ spec }) => spec)].filter(
    (spec) => spec.kind === 'node' && !isSetAside(spec.id),
  );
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

/** Adds the nodes that require these, or follow them as the parts of a substitution do. */
function withFollowers(ids: Iterable<string>, records: Records): Set<string> {
  const graph = new RecordedGraph(records);
  const pairs = graph.nodes
    .filter(isBegun)
    .flatMap(({ spec }) => [...graph.requiredBy(spec.id), ...spec.after].map((target) => ({ target, id: spec.id })));
  const followers = groupBy(pairs, ({ target }) => idOfKey(target));
  return reachable(ids, (target) => (followers.get(target) ?? []).map(({ id }) => idOfKey(id)));
}

/** The instances that a plan may change. A teardown draws its dependents in, or is left out if one of them is excluded. */
export class Selection {
  /** Absent when the plan covers everything. */
  readonly ids?: Set<string>;
  /** Rises whenever the selection changes. */
  version = 0;
  private readonly excluded = new Set<string>();
  private readonly followsNeeds: boolean;

  constructor(
    private readonly records: Records,
    private readonly wantedGraph: WantedGraph,
    options: PlanOptions,
    forced: ReadonlySet<string>,
    private readonly gone: ReadonlySet<string>,
  ) {
    const named = (names: readonly string[], flag: string): Set<string> =>
      instancesNamed(names, flag, records, wantedGraph);
    this.followsNeeds = !options.within;
    if (options.within) {
      this.ids = new Set(options.within);
    } else if (options.resume) {
      const added = wantedGraph.topology.nodes.map(({ id }) => id).filter((id) => !records.has(id));
      const open = [...records.values()].filter(
        (record) =>
          !isUp(record) || record.planned || record.unfinishedUpdate || record.failed || isSetAside(record.spec.id),
      );
      const resumed = [...added, ...open.map(({ spec }) => idOfKey(spec.id))];
      const missingFor = (id: string): string[] => wantedGraph.neededBy(id).filter((other) => this.isMissing(other));
      // A node may have thousands of open relationships, whose needs are all its own.
      const owners = new Set(resumed.map((id) => wantedGraph.ownerOf(id)));
      this.ids = new Set([...resumed, ...reachable([...owners].flatMap(missingFor), missingFor)]);
    } else if (options.targets?.length && options.destroy) {
      this.ids = withFollowers(named(options.targets, '--target'), records);
    } else if (options.targets?.length) {
      const targets = [...named(options.targets, '--target'), ...forced];
      const templateOf = (id: string): string | undefined => wantedGraph.specs.get(id)?.name;
      const templates = new Set(targets.map(templateOf));
      const isNeeded = (id: string): boolean => !templates.has(templateOf(id)) || this.isMissing(id);
      this.ids = reachable(targets, (id) => wantedGraph.neededBy(id).filter(isNeeded));
    } else if (options.exclude?.length) {
      const recorded = [...records.values()].filter(isNode).map(({ spec }) => spec);
      this.ids = new Set([...wantedGraph.topology.nodes, ...recorded].map(({ id }) => id));
    }
    this.exclude(named(options.exclude ?? [], '--exclude'));
  }

  /** All generations of an instance go together. */
  has(key: string): boolean {
    return this.ids?.has(idOfKey(key)) ?? true;
  }

  /** `dependent` must follow the teardown of `target`. It brings along only those of its needs that are missing. */
  drawIn(dependent: string, target: string): void {
    if (this.has(dependent)) return;
    const comesAlong = (id: string): boolean => this.followsNeeds && !this.has(id) && this.isMissing(id);
    const drawn = [...reachable([idOfKey(dependent)], (id) => this.wantedGraph.neededBy(id).filter(comesAlong))];
    if (drawn.some((id) => this.excluded.has(id))) return this.exclude([idOfKey(target)]);
    for (const id of drawn) this.ids?.add(id);
    this.version++;
  }

  /** Nothing can be built on, or bound to, a node that is down or gone. */
  private isMissing(id: string): boolean {
    return !isUp(this.records.get(id)) || this.gone.has(id);
  }

  private exclude(ids: Iterable<string>): void {
    const waitingFor = (id: string): string[] =>
      this.isMissing(id) ? this.wantedGraph.incoming(id).map(({ source }) => source) : [];
    for (const id of reachable(ids, waitingFor)) {
      this.excluded.add(id);
      if (this.ids?.delete(id)) this.version++;
    }
  }
}
