interface Store<Key, Item> {
  has(key: Key): boolean;
  get(key: Key): Item | undefined;
  set(key: Key, item: Item): unknown;
}

/** What a map holds for a key, made and stored on first use. */
export function cached<Key, Item>(store: Store<Key, Item>, key: Key, make: () => NoInfer<Item>): Item {
  const known = store.get(key);
  if (known !== undefined || store.has(key)) return known as Item;
  const item = make();
  store.set(key, item);
  return item;
}
