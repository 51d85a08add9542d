/**
 * `items.map(convert)`, for lists that every decision passes around. V8's `map` gives another kind of array once its
 * caller is optimised, which has every reader of the list compiled again, and costs a sweep over a tenth of its time.
 */
export function mapped<Item, Result>(items: readonly Item[], convert: (item: Item, index: number) => Result): Result[] {
  const results: Result[] = [];
  for (let index = 0; index < items.length; index++) results.push(convert(items[index] as Item, index));
  return results;
}
