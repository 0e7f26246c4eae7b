/** The keys that a key must come after. Keys outside the graph are ignored. */
export type Edges<Key> = (key: Key) => Iterable<Key>;

/**
 * Strongly connected components, each after those it depends on (Tarjan).
 * It keeps its own stack, because a topology can be deeper than the call stack.
 */
function components<Key>(keys: Iterable<Key>, edges: Edges<Key>): Key[][] {
  const members = new Set(keys);
  const visits = new Map<Key, { index: number; low: number; open: boolean }>();
  const open: Key[] = [];
  const found: Key[][] = [];
  const path: { key: Key; rest: Iterator<Key> }[] = [];
  const enter = (key: Key): void => {
    visits.set(key, { index: visits.size, low: visits.size, open: true });
    open.push(key);
    path.push({ key, rest: edges(key)[Symbol.iterator]() });
  };
  for (const root of members) {
    if (!visits.has(root)) enter(root);
    for (let top = path.at(-1); top; top = path.at(-1)) {
      const visit = visits.get(top.key)!;
      const next = top.rest.next();
      if (!next.done) {
        const seen = visits.get(next.value);
        if (!seen && members.has(next.value)) enter(next.value);
        else if (seen?.open) visit.low = Math.min(visit.low, seen.index);
        continue;
      }
      path.pop();
      const parent = path.length > 0 ? visits.get(path.at(-1)!.key) : undefined;
      if (parent) parent.low = Math.min(parent.low, visit.low);
      if (visit.low < visit.index) continue;
      const component = open.splice(open.lastIndexOf(top.key));
      for (const key of component) visits.get(key)!.open = false;
      found.push(component);
    }
  }
  return found;
}

/** Every key after the keys it depends on. The members of a cycle come together. */
export function dependencyOrder<Key>(keys: Iterable<Key>, edges: Edges<Key>): Key[] {
  return components(keys, edges).flat();
}

/** The members of each cycle. */
export function findCycles<Key>(keys: Iterable<Key>, edges: Edges<Key>): Key[][] {
  return components(keys, edges).filter((group) => group.length > 1 || [...edges(group[0]!)].includes(group[0]!));
}

/** An order that obeys all `required` edges, and each `preferred` edge that lies on no cycle. */
export function preferredOrder<Key>(keys: readonly Key[], required: Edges<Key>, preferred: Edges<Key>): Key[] {
  const position = new Map(keys.map((key, index) => [key, index]));
  const byPosition = (a: Key, b: Key): number => position.get(a)! - position.get(b)!;
  return components(keys, (key) => [...required(key), ...preferred(key)]).flatMap((group) =>
    group.length === 1 ? group : dependencyOrder(group.sort(byPosition), required),
  );
}

/** The starting keys and everything they lead to. */
export function reachable<Key>(start: Iterable<Key>, edges: Edges<Key>): Set<Key> {
  const found = new Set(start);
  for (const key of found) for (const next of edges(key)) found.add(next);
  return found;
}

/** For each key of a graph without cycles, the greatest weight of a chain of keys that starts with it and come after it. */
export function longestChains<Key>(
  keys: Iterable<Key>,
  edges: Edges<Key>,
  weightOf: (key: Key) => number,
): Map<Key, number> {
  const chains = new Map<Key, number>();
  for (const key of dependencyOrder(keys, edges).reverse()) {
    const chain = (chains.get(key) ?? 0) + weightOf(key);
    chains.set(key, chain);
    for (const earlier of edges(key)) chains.set(earlier, Math.max(chains.get(earlier) ?? 0, chain));
  }
  return chains;
}
