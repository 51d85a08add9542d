import type { JobId, Observation, Request, Robot, RobotId, TraceEvent, WorldContext } from '@teamgraph/core';
import { canStaff } from '@teamgraph/core';
import { leadUp, record, withWorld } from '../recording.ts';
import type { Invariant } from '../types.ts';

/** An agent that never got to work is starved if work lay open to it for this share of the episode. */
const NEVER_FED_SHARE = 1 / 3;

interface Hunger {
  /** Since it last had work, or its planner last declined all that there was. */
  steps: number;
  wasEverFed: boolean;
  job?: JobId;
}

/** Counts, for each agent, the steps in which all its robots stood idle beside work that nobody was doing. */
class HungerWatch {
  readonly #hunger: Hunger[] = [];
  readonly #plannedJobs = new Map<RobotId, readonly JobId[]>();
  /** Broken robots and silent agents, which no pattern can help. */
  readonly #excused = new Set<string>();
  /** The requests in which the planner could choose among all jobs. */
  readonly #freeRequests = new Set<number>();
  #lastRequest = 0;
  #agents: readonly string[] = [];

  note(event: TraceEvent): void {
    if (event.type === 'start') this.#agents = event.teams.map(({ agent }) => agent);
    if (event.type === 'fault') this.#excused.add(event.subject);
    if (event.type === 'plans') for (const { robot, jobs = [] } of event.plans) this.#plannedJobs.set(robot, jobs);
    if (event.type === 'request') this.#lastRequest = event.id;
    if (event.type !== 'decision' || !this.#freeRequests.delete(event.id)) return;
    // A planner that could take any job and takes none has its own reasons, which are not the pattern's fault.
    const hasPlans = event.outcome.decision?.plans?.some(({ actions }) => actions.length > 0);
    if (!hasPlans) this.#feed(this.#agents.indexOf(event.agent));
  }

  /** Follows the request's event. */
  noteRequest({ wants, focus }: Request): void {
    if (wants.plans && !focus) this.#freeRequests.add(this.#lastRequest);
  }

  /** The agents that go hungry in the coming steps. */
  survey({ teams, robots, isIdle }: WorldContext, observe: (team: number) => Observation): Hunger[] {
    const busy = robots.filter(({ id }) => !isIdle(id));
    return teams.flatMap((team, index) => {
      if (team.some(({ id }) => !isIdle(id))) this.#feed(index);
      else if (!this.#excused.has(this.#agents[index] ?? '')) {
        const able = team.filter(({ id }) => !this.#excused.has(id));
        const job = this.#openJob(observe(index), able, busy);
        if (job) return Object.assign(this.#hungerOf(index), { job });
      }
      return [];
    });
  }

  /** The first agent that has gone hungry for longer than it may. */
  starved(allowedSteps: (hunger: Hunger) => number): (Hunger & { agent: string }) | undefined {
    const index = this.#hunger.findIndex((hunger) => hunger && hunger.steps > allowedSteps(hunger));
    return index < 0 ? undefined : { ...this.#hungerOf(index), agent: this.#agents[index] ?? '' };
  }

  #openJob(observation: Observation, able: readonly Robot[], busy: readonly Robot[]): JobId | undefined {
    const planned = busy.map(({ id }) => this.#plannedJobs.get(id) ?? []);
    const taken = new Set(planned.flat().flatMap((id) => [id, ...(observation.job(id)?.uses ?? [])]));
    const hasAnyoneWorked = this.#hunger.some((hunger) => hunger?.wasEverFed);
    const open = observation.jobs.filter(
      (job) =>
        job.after.length === 0 &&
        !(job.background && hasAnyoneWorked) &&
        !job.heldBy?.length &&
        ![job.id, ...job.uses].some((thing) => taken.has(thing)) &&
        canStaff(able, job),
    );
    // A robot whose plan names no job may be at any one of them.
    return open[planned.filter((jobs) => jobs.length === 0).length]?.id;
  }

  #hungerOf(index: number): Hunger {
    this.#hunger[index] ??= { steps: 0, wasEverFed: false };
    return this.#hunger[index];
  }

  #feed(index: number): void {
    Object.assign(this.#hungerOf(index), { steps: 0, wasEverFed: true });
  }
}

/** No agent is kept from work that its robots could do and that nobody else is doing. */
export const starvesNobody: Invariant = async (episode) => {
  const watch = new HungerWatch();
  const { planner } = episode;
  const { idleSteps } = episode.task.briefing;
  let starved: ReturnType<HungerWatch['starved']>;
  let eventsSoFar = 0;
  let eventsBeforeStarving: number | undefined;
  const watched = withWorld(episode, (world, context) => {
    // A world is observed at most once per team and step.
    let observations: Observation[] = [];
    const observe = (team: number): Observation => {
      observations[team] ??= world.observe(team);
      return observations[team];
    };
    return {
      observe,
      async step(maxSteps) {
        const hungry = starved ? [] : watch.survey(context, observe);
        const report = await world.step(maxSteps);
        observations = [];
        for (const hunger of hungry) hunger.steps += report.steps ?? 1;
        starved ??= watch.starved(() => idleSteps);
        if (starved) eventsBeforeStarving ??= eventsSoFar;
        return report;
      },
    };
  });
  const plan: typeof planner.plan = (request, context) => {
    watch.noteRequest(request);
    return planner.plan(request, context);
  };
  const { events, result } = await record({ ...watched, planner: { ...planner, plan } }, (event) => {
    eventsSoFar++;
    watch.note(event);
  });
  starved ??= watch.starved(({ wasEverFed }) => (wasEverFed ? idleSteps : result.metrics.steps * NEVER_FED_SHARE));
  if (!starved) return undefined;
  const { agent, steps, job } = starved;
  const message =
    `${agent}’s robots stood idle for ${steps} steps while nobody worked on jobs that they could do, such as ` +
    `"${job}". See that the agent gets turns and work, and that its turn returns the plans of decide().`;
  return { code: 'STARVED_AGENT', message, events: leadUp(events.slice(0, eventsBeforeStarving), [agent]) };
};
