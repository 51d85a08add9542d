import type { Observation } from '@teamgraph/core';
import { HouseholdObservation } from '../agent/observation.ts';
import type { JobList } from './job-list.ts';
import type { TeamView, WorldState } from './state.ts';
import type { TeamMemory } from './team-memory.ts';
import type { TrafficView } from './traffic.ts';
import type { History } from './truth.ts';

/** Makes observations, which read the live world, and their snapshots, which share one copy of it. */
export class Observer {
  readonly #world: WorldState;
  readonly #isLocal: boolean;
  #frozen: { readonly history: History; readonly traffic: TrafficView } | undefined;

  constructor(world: WorldState, isLocal: boolean) {
    this.#world = world;
    this.#isLocal = isLocal;
  }

  worldChanged(): void {
    this.#frozen = undefined;
  }

  observe(memory: TeamMemory): Observation {
    const { truth, traffic, progress } = this.#world;
    const knowledge = memory.knowledge();
    const jobs = this.#isLocal ? memory.jobs(knowledge) : progress.jobs;
    const readFacts = this.#isLocal ? () => memory.facts(knowledge) : undefined;
    return new HouseholdObservation(this.#view(traffic, jobs), knowledge, readFacts, () => {
      this.#frozen ??= { history: truth.snapshot(), traffic: traffic.snapshot() };
      const facts = readFacts?.();
      const view = this.#view(this.#frozen.traffic, jobs.snapshot());
      return new HouseholdObservation(view, knowledge.snapshot(this.#frozen.history), facts && (() => facts));
    });
  }

  #view(traffic: TrafficView, jobs: JobList): TeamView {
    const { house, goals, types, verbs, pace, fleet, progress } = this.#world;
    const isStuck = !this.#isLocal && !goals.isOrdered && jobs.unfinished.length === 0;
    return { house, goals, types, verbs, pace, fleet, traffic, jobs, unmetGoals: isStuck ? progress.unmet : [] };
  }
}
