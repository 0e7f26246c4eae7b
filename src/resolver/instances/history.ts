import type { Binding } from '../../model/topology.js';
import { cached } from '../../support/cached.js';
import { groupBy } from '../../support/group-by.js';

/** An instance's id: its template's name with its scope's prefix, and its index. */
export function instanceId(base: string, index: number): string {
  return `${base}_${index}`;
}

/** The id itself, and the ids of the substituted nodes around it. */
export function enclosingIds(id: string): string[] {
  return [id, ...[...id.matchAll(/(?<=_\d+)\//g)].map(({ index }) => id.slice(0, index))];
}

/** The bindings that are deployed now, under the names that the template now uses. */
export class DeployedBindings {
  private bySource?: Map<string, Binding[]>;
  private indexes?: Map<string, number[]>;

  constructor(private bindings: readonly Binding[]) {}

  /** `renames` maps old names of templates to new ones, in the scope whose ids start with `prefix`. */
  rename(prefix: string, renames: ReadonlyMap<string, string>): void {
    if (renames.size === 0) return;
    const renamed = (id: string): string => {
      const [, name = '', rest] =
        (id.startsWith(prefix) && /^(.*?)(_\d+(?:\/.*)?)$/s.exec(id.slice(prefix.length))) || [];
      return renames.has(name) ? `${prefix}${renames.get(name)}${rest}` : id;
    };
    this.bindings = this.bindings.map((binding) => {
      const [source, target] = [renamed(binding.source), renamed(binding.target)];
      const suffix = binding.id.slice(`${binding.source}--${binding.target}`.length);
      return { ...binding, id: `${source}--${target}${suffix}`, source, target };
    });
    this.bySource = this.indexes = undefined;
  }

  /** The bindings of an instance, and of the nodes inside it. */
  of(source: string): readonly Binding[] {
    return this.sources().get(source) ?? [];
  }

  /** The ids that a requirement of an instance is bound to, a substituted node's among them. */
  targetsOf(source: string, requirement: string): string[] {
    // A node inside a substituted one holds the binding under a requirement of its own.
    const bindings = this.of(source).filter((each) => each.requirement === requirement || each.source !== source);
    return bindings.flatMap(({ target }) => enclosingIds(target));
  }

  /** The indexes of a template's instances that have bindings, lowest first. */
  indexesOf(base: string): number[] {
    if (!this.indexes) {
      const split = (id: string): number => id.lastIndexOf('_');
      const groups = groupBy(this.sources().keys(), (id) => id.slice(0, split(id)));
      const indexesIn = (ids: string[]): number[] =>
        ids.map((id) => Number(id.slice(split(id) + 1))).sort((a, b) => a - b);
      this.indexes = new Map([...groups].map(([name, ids]) => [name, indexesIn(ids)]));
    }
    return this.indexes.get(base) ?? [];
  }

  private sources(): Map<string, Binding[]> {
    if (this.bySource) return this.bySource;
    const bySource = new Map<string, Binding[]>();
    for (const binding of this.bindings) {
      for (const id of enclosingIds(binding.source)) cached(bySource, id, () => []).push(binding);
    }
    return (this.bySource = bySource);
  }
}
