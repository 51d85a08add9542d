/** Up to here a list with gaps is smaller and quicker than a `Map`. */
const MAX_LISTED_INDEX = 128;

/** A map from things that are numbered from 0. In a house of usual size it is read in a fraction of a `Map`'s time. */
export class Table<Key extends { readonly index: number }, Value> {
  readonly #listed: (Value | undefined)[] = [];
  #others: Map<number, Value | undefined> | undefined;

  get({ index }: Key): Value | undefined {
    return index < this.#listed.length ? this.#listed[index] : this.#others?.get(index);
  }

  set({ index }: Key, value: Value | undefined): void {
    if (index <= MAX_LISTED_INDEX) this.#listed[index] = value;
    else {
      this.#others ??= new Map();
      this.#others.set(index, value);
    }
  }
}

interface Lists<Key, Item> {
  get(key: Key): Item[] | undefined;
  set(key: Key, list: Item[]): unknown;
}

/** The list under a key, made if there is none yet. */
export function listAt<Key, Item>(lists: Lists<Key, Item>, key: Key): Item[] {
  let list = lists.get(key);
  if (!list) {
    list = [];
    lists.set(key, list);
  }
  return list;
}

/** Whether the item was there. */
export function remove<Item>(list: Item[] | undefined, item: Item): boolean {
  const position = list ? list.indexOf(item) : -1;
  if (!list || position < 0) return false;
  // `splice` would make a list of what it takes out.
  for (let index = position + 1; index < list.length; index++) list[index - 1] = list[index] as Item;
  list.pop();
  return true;
}
