/** The list under a key, made if there is none yet. */
export function listAt<Key, Item>(lists: Map<Key, Item[]>, key: Key): Item[] {
  const list = lists.get(key) ?? [];
  lists.set(key, list);
  return list;
}

/** Whether the item was there. */
export function remove<Item>(list: Item[] | undefined, item: Item): boolean {
  const position = list?.indexOf(item) ?? -1;
  if (position >= 0) list?.splice(position, 1);
  return position >= 0;
}
