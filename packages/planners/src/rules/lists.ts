/** Whether the lists have an id in common. */
export function overlap(a: readonly (string | null)[], b: readonly (string | null)[]): boolean {
  return a.some((id) => b.includes(id));
}

/** Appends the ids that the list lacks. */
export function addNew(list: string[], ids: readonly string[]): void {
  for (const id of ids) if (!list.includes(id)) list.push(id);
}
