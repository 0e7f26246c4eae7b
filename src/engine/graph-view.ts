import type { NodeSpec, RelationshipSpec, Spec } from '../model/topology.js';
import type { Change, ChangeAction } from '../planner/change.js';
import { generationOf, hasGenerations } from '../records/generations.js';
import { isExternal, type Records } from '../records/record.js';
import { stateOf } from '../records/status.js';

/** A planned action, or a state with all the stages between `initial` and `started` as one. */
export type Standing =
  ChangeAction | 'unchanged' | 'initial' | 'in progress' | 'started' | 'error' | 'gone' | 'external';

export interface GraphNode {
  readonly id: string;
  readonly type: string;
  readonly standing: Standing;
  /** Its part in a rollout, such as `batch 1 of 3`. */
  readonly notes: readonly string[];
  /** The nodes that it hosts. */
  readonly guests: readonly GraphNode[];
}

export interface GraphEdge {
  readonly source: string;
  readonly target: string;
  readonly requirement: string;
  /** Set if something is planned for it, or has gone wrong with it, apart from its source. */
  readonly standing?: Standing;
}

export interface Graph {
  /** The nodes that have no host. */
  readonly roots: readonly GraphNode[];
  /** Without those between a node and its hosts, which the nesting shows. */
  readonly edges: readonly GraphEdge[];
}

type StandingOf = (spec: Spec) => Standing | undefined;
type NotesOf = (id: string) => string[];

export const specsOf = (records: Records): Spec[] => [...records.values()].map(({ spec }) => spec);

export function standingByState(records: Records): StandingOf {
  return ({ id, kind }) => {
    const record = records.get(id);
    const state = record ? stateOf(record) : 'initial';
    if (state === 'error' || state === 'gone') return state;
    if (kind === 'relationship') return undefined;
    return state === 'initial' || state === 'started' ? state : 'in progress';
  };
}

export function notesByState(records: Records): NotesOf {
  return (id) => (hasGenerations(records.get(id)) ? [`generation ${generationOf(records.get(id))}`] : []);
}

export function notesOnChange({ batch, createsFirst }: Change): string[] {
  return [...(createsFirst ? ['successor first'] : []), ...(batch ? [`batch ${batch.number} of ${batch.count}`] : [])];
}

export function assembleGraph(specs: readonly Spec[], standingOf: StandingOf, notesOf: NotesOf): Graph {
  const nodes = new Map(specs.filter((spec): spec is NodeSpec => spec.kind === 'node').map((spec) => [spec.id, spec]));
  const drawn = new Map(
    [...nodes].map(([id, spec]) => {
      const standing = isExternal(spec) ? 'external' : standingOf(spec)!;
      return [id, { id, type: spec.type, standing, notes: notesOf(id), guests: [] as GraphNode[] }];
    }),
  );
  const hosts = new Map<string, string>();
  const isOn = (guest: string | undefined, host: string): boolean =>
    guest !== undefined && (guest === host || isOn(hosts.get(guest), host));
  const roots: GraphNode[] = [];
  for (const { id, host } of nodes.values()) {
    // Records from an unfinished update may name a host that is gone, or each other.
    const home = host === undefined || isOn(host, id) ? undefined : drawn.get(host);
    if (home) hosts.set(id, home.id);
    (home?.guests ?? roots).push(drawn.get(id)!);
  }
  const edges = specs
    .filter((spec): spec is RelationshipSpec => spec.kind === 'relationship')
    .filter(({ source, target }) => nodes.has(source) && nodes.has(target))
    .filter(({ source, target }) => !isOn(source, target) && !isOn(target, source))
    .map((spec) => ({
      source: spec.source,
      target: spec.target,
      requirement: spec.requirement,
      standing: standingOf(spec),
    }));
  return { roots, edges };
}
