import type { AgentId, EventOf, TransmissionKind } from '@teamgraph/core';
import { latestAt } from './timed.ts';

/** All the traffic of one kind up to a moment, with one transmission for each recipient. */
export interface Traffic {
  readonly timeMs: number;
  transmissions: number;
  bytes: number;
  lost: number;
  unreachable: number;
}

const NONE = { transmissions: 0, bytes: 0, lost: 0, unreachable: 0 };

/** What crossed the network, who could reach whom, and what had arrived where, at any moment. */
export class NetworkHistory {
  /** Empty where everybody can always reach everybody. */
  readonly reach: EventOf<'reach'>[] = [];
  readonly #traffic = new Map<TransmissionKind, Traffic[]>();
  readonly #kinds = new Map<number, TransmissionKind>();
  readonly #arrivals = new Map<string, EventOf<'replica'>[]>();

  add(event: EventOf<'transmission' | 'reception' | 'reach' | 'replica'>): void {
    if (event.type === 'reach') this.reach.push(event);
    else if (event.type === 'replica') this.arrivals(event.store, event.agent).push(event);
    else if (event.type === 'transmission') {
      const traffic = this.#latest(event.kind, event.timeMs);
      traffic.transmissions += event.recipients;
      traffic.bytes += event.recipients * event.bytes;
      this.#kinds.set(event.id, event.kind);
    } else {
      const kind = this.#kinds.get(event.id);
      if (kind && (event.fate === 'lost' || event.fate === 'unreachable'))
        this.#latest(kind, event.timeMs)[event.fate]++;
    }
  }

  #latest(kind: TransmissionKind, timeMs: number): Traffic {
    const history = this.#traffic.get(kind) ?? [];
    this.#traffic.set(kind, history);
    if (history.at(-1)?.timeMs !== timeMs) history.push({ ...(history.at(-1) ?? NONE), timeMs });
    return history.at(-1) as Traffic;
  }

  /** Every kind that the episode ever sends. */
  trafficAt(timeMs: number): [TransmissionKind, Omit<Traffic, 'timeMs'>][] {
    return [...this.#traffic].map(([kind, history]) => [kind, latestAt(history, timeMs) ?? NONE]);
  }

  /** The agents and robots that can reach each other. */
  groupsAt(timeMs: number): EventOf<'reach'>['groups'] {
    return latestAt(this.reach, timeMs)?.groups ?? [];
  }

  /** When others' entries of a graph or a board reached an agent. The list grows with a live episode. */
  arrivals(store: string, agent: AgentId): EventOf<'replica'>[] {
    const key = JSON.stringify([store, agent]);
    const arrivals = this.#arrivals.get(key) ?? [];
    this.#arrivals.set(key, arrivals);
    return arrivals;
  }
}
