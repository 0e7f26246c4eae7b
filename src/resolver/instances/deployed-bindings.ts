import { enclosingIds, parseInstanceId, renameInstance, withEnds } from '../../model/instance-id.js';
import type { Binding } from '../../model/topology.js';
import { cached } from '../../support/cached.js';
import { groupBy } from '../../support/group-by.js';

/** The bindings that are deployed now, under the names that the template now uses. */
export class DeployedBindings {
  private bySource?: Map<string, Binding[]>;
  private indexes?: Map<string, number[]>;

  constructor(private bindings: readonly Binding[]) {}

  /** `renames` maps old names of templates to new ones, in the scope whose ids start with `prefix`. */
  rename(prefix: string, renames: ReadonlyMap<string, string>): void {
    if (renames.size === 0) return;
    const renamed = (id: string): string => renameInstance(id, prefix, renames);
    this.bindings = this.bindings.map((each) => withEnds(each, renamed(each.source), renamed(each.target)));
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
      const ids = [...this.sources().keys()].flatMap((id) => parseInstanceId(id) ?? []);
      const groups = groupBy(ids, (id) => id.base);
      this.indexes = new Map(
        [...groups].map(([name, own]) => [name, own.map(({ index }) => index).sort((a, b) => a - b)]),
      );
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
