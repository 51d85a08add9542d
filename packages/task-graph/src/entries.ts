import { unmetNeed } from './check-call.ts';
import type { EntryHeader, Holdings, ReplicaEntry } from './types.ts';

type Ranges = Holdings[string];

/** The one order in which every replica applies entries: by time, then by writer. */
export function compareHeaders(a: EntryHeader, b: EntryHeader): number {
  const byWriter = a.replica === b.replica ? a.sequence - b.sequence : a.replica < b.replica ? -1 : 1;
  return a.clock[0] - b.clock[0] || a.clock[1] - b.clock[1] || byWriter;
}

/** The earliest clock that puts a replica's next entry after `last`, so that one writer's calls stay together. */
export function clockAfter(last: EntryHeader | undefined, replica: string, seconds: number): EntryHeader['clock'] {
  if (!last || seconds > last.clock[0]) return [seconds, 0];
  return [last.clock[0], last.clock[1] + (last.replica > replica ? 1 : 0)];
}

/** What a malformed entry needs and lacks. */
export function unmetEntryNeed(entry: ReplicaEntry): string | undefined {
  const { replica, sequence, clock } = entry?.header ?? {};
  const hasClock = Number.isFinite(clock?.[0]) && Number.isSafeInteger(clock?.[1]);
  if (typeof replica !== 'string' || !Number.isSafeInteger(sequence) || sequence < 1 || !hasClock) {
    return 'a "header" with "replica", "sequence" and "clock"';
  }
  const { author, step, seconds } = entry.stamp ?? {};
  if (typeof author !== 'string' || !Number.isFinite(step) || !Number.isFinite(seconds)) {
    return 'a "stamp" with "author", "step" and "seconds"';
  }
  return unmetNeed(entry.call);
}

/** JSON that does not depend on the order of keys, which a transport may change. */
function canonical({ header, call, stamp }: ReplicaEntry): string {
  return JSON.stringify([header, call, stamp], (_, value) =>
    value?.constructor === Object
      ? Object.fromEntries(Object.entries(value).sort(([a], [b]) => (a < b ? -1 : 1)))
      : value,
  );
}

function addToRanges(ranges: Ranges, sequence: number): void {
  const index = ranges.findLastIndex(([first]) => first < sequence);
  const [before, after] = [ranges[index], ranges[index + 1]];
  const extendsBefore = before?.[1] === sequence - 1;
  const extendsAfter = after?.[0] === sequence + 1;
  if (extendsBefore) before[1] = extendsAfter ? after[1] : sequence;
  if (extendsBefore && extendsAfter) ranges.splice(index + 1, 1);
  else if (extendsAfter) after[0] = sequence;
  else if (!extendsBefore) ranges.splice(index + 1, 0, [sequence, sequence]);
}

/** The numbers in `ranges` that are not in `known`. Known stretches are leapt over. */
function* difference(ranges: Ranges, known: Ranges): Generator<number> {
  let at = 0;
  for (const [first, last] of ranges) {
    for (let sequence = first; sequence <= last; sequence++) {
      while ((known[at]?.[1] ?? Infinity) < sequence) at++;
      const range = known[at];
      if (range && range[0] <= sequence) sequence = range[1];
      else yield sequence;
    }
  }
}

/** The entries that one replica has, by writer and sequence number. */
export class EntrySet<S, T> {
  readonly #byWriter = new Map<string, { entries: Map<number, ReplicaEntry<S, T>>; ranges: Ranges }>();
  size = 0;

  /** Whether the entry is held already. Throws if another is held under its name and number. */
  has(entry: ReplicaEntry<S, T>): boolean {
    const { replica, sequence } = entry.header;
    const held = this.#byWriter.get(replica)?.entries.get(sequence);
    if (held && held.call !== entry.call && canonical(held) !== canonical(entry)) {
      throw new Error(`There are two different entries ${sequence} of "${replica}". Each replica needs its own name.`);
    }
    return held !== undefined;
  }

  add(entry: ReplicaEntry<S, T>): void {
    const { replica, sequence } = entry.header;
    const writer = this.#byWriter.get(replica) ?? { entries: new Map(), ranges: [] };
    this.#byWriter.set(replica, writer);
    writer.entries.set(sequence, entry);
    addToRanges(writer.ranges, sequence);
    this.size++;
  }

  lastSequenceOf(replica: string): number {
    return this.#byWriter.get(replica)?.ranges.at(-1)?.[1] ?? 0;
  }

  holdings(): Holdings {
    return Object.fromEntries(
      Array.from(this.#byWriter, ([replica, { ranges }]) => [replica, ranges.map(([first, last]) => [first, last])]),
    );
  }

  /** In the order in which they apply. */
  missingFrom(holdings: Holdings): ReplicaEntry<S, T>[] {
    const missing: ReplicaEntry<S, T>[] = [];
    for (const [replica, { entries, ranges }] of this.#byWriter) {
      const known = Object.hasOwn(holdings, replica) ? (holdings[replica] as Ranges) : [];
      for (const sequence of difference(ranges, known)) missing.push(entries.get(sequence) as ReplicaEntry<S, T>);
    }
    return missing.sort((a, b) => compareHeaders(a.header, b.header));
  }
}
