/**
 * Memoises a function whose results build on each other, computing what each needs first,
 * so that a chain of any length uses no call stack. An item that needs itself sees `undefined`.
 * Whoever gives `results` may delete from it what is out of date.
 */
export function memoizeDeep<Item, Result>(
  keyOf: (item: Item) => string,
  needs: (item: Item) => Iterable<Item>,
  compute: (item: Item) => Result,
  results = new Map<string, Result | undefined>(),
): (item: Item) => Result | undefined {
  return (wanted) => {
    const wantedKey = keyOf(wanted);
    if (results.has(wantedKey)) return results.get(wantedKey);
    const path: { item: Item; key: string; rest: Iterator<Item> }[] = [];
    const enter = (item: Item, key: string): void => {
      if (results.has(key)) return;
      results.set(key, undefined);
      path.push({ item, key, rest: needs(item)[Symbol.iterator]() });
    };
    try {
      enter(wanted, wantedKey);
      for (let top = path.at(-1); top; top = path.at(-1)) {
        const next = top.rest.next();
        if (!next.done) enter(next.value, keyOf(next.value));
        else {
          results.set(top.key, compute(top.item));
          path.pop();
        }
      }
    } finally {
      // An item whose computation threw must throw again, and not pass for one without a result.
      for (const { key } of path) results.delete(key);
    }
    return results.get(wantedKey);
  };
}
