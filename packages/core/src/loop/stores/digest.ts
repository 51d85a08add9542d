import { bytesOf } from '../network/network.ts';

/** An entry's author, by its place among the holders, and the author's count of its entries, from 1. */
export interface EntryId {
  readonly authorIndex: number;
  readonly sequence: number;
}

/** Which entries of a log a holder has. */
export class Digest<Entry extends EntryId> {
  /** For each author, how many of its entries are held without a gap. */
  readonly #counts: number[];
  readonly #beyondGaps: Set<Entry>;
  /** Every entry there is, by author. Only those that the digest lists are read. */
  readonly #written: readonly (readonly Entry[])[];

  constructor(written: readonly (readonly Entry[])[], original?: Digest<Entry>) {
    this.#written = written;
    this.#counts = original ? original.#counts.slice() : written.map(() => 0);
    this.#beyondGaps = new Set(original ? original.#beyondGaps : []);
  }

  get bytes(): number {
    return bytesOf([
      this.#counts,
      Array.from(this.#beyondGaps, ({ authorIndex, sequence }) => [authorIndex, sequence]),
    ]);
  }

  copy(): Digest<Entry> {
    return new Digest(this.#written, this);
  }

  has(entry: Entry): boolean {
    return entry.sequence <= (this.#counts[entry.authorIndex] as number) || this.#beyondGaps.has(entry);
  }

  add(entry: Entry): void {
    const { authorIndex, sequence } = entry;
    let count = this.#counts[authorIndex] as number;
    if (sequence > count + 1) this.#beyondGaps.add(entry);
    else {
      count++;
      while (this.#beyondGaps.delete(this.#written[authorIndex]?.[count] as Entry)) count++;
      this.#counts[authorIndex] = count;
    }
  }

  /** The entries that this one lists and the other does not. */
  missingFrom(other: Digest<Entry>): Entry[] {
    const listed: Entry[] = [];
    this.#counts.forEach((count, author) => {
      for (let at = other.#counts[author] as number; at < count; at++)
        listed.push(this.#written[author]?.[at] as Entry);
    });
    return [...listed, ...this.#beyondGaps].filter((entry) => !other.has(entry));
  }
}
