/**
 * Memoises a function whose results build on each other, computing what each needs first,
 * so that a chain of any length uses no call stack. An item that needs itself sees `undefined`.
 */
export function memoizeDeep<Item, Result>(
  keyOf: (item: Item) => string,
  needs: (item: Item) => Iterable<Item>,
  compute: (item: Item) => Result,
): (item: Item) => Result | undefined {
  const results = new Map<string, Result | undefined>();
  return (wanted) => {
    const wantedKey = keyOf(wanted);
    if (results.has(wantedKey)) return results.get(wantedKey);
    const path: { item: Item; key: string; rest: Iterator<Item> }[] = [];
    const enter = (item: Item, key: string): void => {
      if (results.has(key)) return;
      results.set(key, undefined);
      path.push({ item, key, rest: needs(item)[Symbol.iterator]() });
    };
    enter(wanted, wantedKey);
    for (let top = path.at(-1); top; top = path.at(-1)) {
      const next = top.rest.next();
      if (next.done) results.set(top.key, compute(path.pop()!.item));
      else enter(next.value, keyOf(next.value));
    }
    return results.get(wantedKey);
  };
}
