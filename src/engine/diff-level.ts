import { children, list, map, string, type Entries, type Value } from '../values/value.js';

/** One level of xOpera's diff. */
export class DiffLevel {
  readonly added = new Set<string>();
  readonly deleted = new Set<string>();
  private readonly changed = new Map<string, DiffLevel | Value>();

  at(...names: string[]): DiffLevel {
    return names.reduce<DiffLevel>((level, name) => {
      const existing = level.changed.get(name);
      const child = existing instanceof DiffLevel ? existing : new DiffLevel();
      level.changed.set(name, child);
      return child;
    }, this);
  }

  set(name: string, value: Value): void {
    this.changed.set(name, value);
  }

  append(name: string, text: string): void {
    const existing = this.changed.get(name);
    this.set(name, list([...(existing && !(existing instanceof DiffLevel) ? children(existing) : []), string(text)]));
  }

  /** Empty levels are left out, and one that has only changes drops the `changed` wrapper. */
  toValue(): Value {
    const changed: Entries = [...this.changed]
      .map(([name, child]) => [name, child instanceof DiffLevel ? child.toValue() : child] as const)
      .filter(([, value]) => value.kind !== 'map' || value.entries.length > 0);
    const names = (key: string, all: ReadonlySet<string>): Entries =>
      all.size > 0 ? [[key, list([...all].map(string))]] : [];
    const lists = [...names('added', this.added), ...names('deleted', this.deleted)];
    return map(
      lists.length === 0 ? changed : [...lists, ...(changed.length > 0 ? [['changed', map(changed)] as const] : [])],
    );
  }
}
