/** Keeps requests and memory bounded when an agent goes long without a turn. */
const MAX_RECENT = 12;

export function pushRecent<Item>(items: Item[], item: Item, limit = MAX_RECENT): void {
  if (items.push(item) > limit) items.shift();
}
