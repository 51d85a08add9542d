/** Whether the lists have an id in common. */
export function overlap(a: readonly (string | null)[], b: readonly (string | null)[]): boolean {
  for (const id of a) if (b.includes(id)) return true;
  return false;
}

export function includesAll(list: readonly (string | null)[], wanted: readonly string[]): boolean {
  for (const id of wanted) if (!list.includes(id)) return false;
  return true;
}

/** Appends the ids that the list lacks. */
export function addNew(list: string[], ids: readonly string[]): void {
  // By index, since the lists in a task graph are frozen, and V8 has no quick iterator for those.
  for (let index = 0; index < ids.length; index++) {
    const id = ids[index] as string;
    if (!list.includes(id)) list.push(id);
  }
}
