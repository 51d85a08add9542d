import type { TransmissionKind } from '../contracts/network.ts';
import type { EventOf } from './events.ts';

type ByKind = Partial<Record<TransmissionKind, number>>;

/** All that crossed the network. Each is `null` for a trace from before it was counted. */
export interface TrafficMetrics {
  /** One for each recipient of anything that was sent. */
  readonly transmissions: number | null;
  /** Their size as JSON in UTF-8. */
  readonly bytes: number | null;
  readonly transmissionsByKind: Readonly<ByKind> | null;
  readonly bytesByKind: Readonly<ByKind> | null;
  /** Lost on the way, or sent to somebody out of reach. */
  readonly lostTransmissions: number | null;
  /** Writes to a graph that came out otherwise once other agents' writes had arrived. */
  readonly overruledWrites: number | null;
  /** Jobs that two teams turned out to be on at once, when their replicas of a graph met. */
  readonly duplicatedJobs: number | null;
}

const UNCOUNTED: TrafficMetrics = {
  transmissions: null,
  bytes: null,
  transmissionsByKind: null,
  bytesByKind: null,
  lostTransmissions: null,
  overruledWrites: null,
  duplicatedJobs: null,
};

function total(byKind: ByKind): number {
  return Object.values(byKind).reduce((sum, count) => sum + count, 0);
}

export class TrafficCount {
  readonly #transmissions: ByKind = {};
  readonly #bytes: ByKind = {};
  #lost = 0;
  #overruled = 0;
  #duplicatedJobs = 0;

  add(event: EventOf<'transmission' | 'reception' | 'delivery' | 'overruled' | 'duplicate'>, isPerfect: boolean): void {
    if (event.type === 'transmission') {
      const { kind, recipients, bytes } = event;
      this.#transmissions[kind] = (this.#transmissions[kind] ?? 0) + recipients;
      this.#bytes[kind] = (this.#bytes[kind] ?? 0) + recipients * bytes;
    } else if (event.type === 'overruled') {
      this.#overruled++;
      this.#duplicatedJobs += event.duplicatedJobs?.length ?? 0;
    } else if (event.type === 'duplicate') {
      this.#duplicatedJobs += event.jobs.length;
    } else if (event.type === 'reception' || isPerfect) {
      // A perfect network has no receptions, and loses only the messages to a silent agent.
      if (event.fate === 'lost' || event.fate === 'unreachable') this.#lost++;
    }
  }

  totals(isCounted: boolean): TrafficMetrics {
    if (!isCounted) return UNCOUNTED;
    return {
      transmissions: total(this.#transmissions),
      bytes: total(this.#bytes),
      transmissionsByKind: { ...this.#transmissions },
      bytesByKind: { ...this.#bytes },
      lostTransmissions: this.#lost,
      overruledWrites: this.#overruled,
      duplicatedJobs: this.#duplicatedJobs,
    };
  }
}
