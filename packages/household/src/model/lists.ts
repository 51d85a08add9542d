/** The list under a key, made if there is none yet. */
export function listAt<Key, Item>(lists: Map<Key, Item[]>, key: Key): Item[] {
  let list = lists.get(key);
  if (!list) {
    list = [];
    lists.set(key, list);
  }
  return list;
}

export function remove<Item>(list: Item[] | undefined, item: Item): void {
  const position = list?.indexOf(item) ?? -1;
  if (position >= 0) list?.splice(position, 1);
}
