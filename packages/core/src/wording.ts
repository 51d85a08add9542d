/** `3 seeds`, `1 seed`. */
export function amount(count: number, noun: string): string {
  // Loading Intl for this would add a tenth to the time that `run` takes.
  return `${String(count).replace(/\B(?=(\d{3})+$)/g, ',')} ${noun}${count === 1 ? '' : 's'}`;
}

/** A word that a shell takes as it is, for commands that the user may paste. */
export function shellWord(text: string): string {
  return /^[\w./:=@-]+$/.test(text) ? text : `'${text.replaceAll("'", `'\\''`)}'`;
}
