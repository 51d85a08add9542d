import {
  ACTION_FAILED,
  type Agent,
  type Change,
  describeRequest,
  type Plan,
  type Protocol,
  type Request,
  type RobotId,
  type RobotState,
  type Section,
} from '@teamgraph/core';
import { answerSchema, instructionFor } from './answer.ts';
import { hasAreas } from './areas.ts';
import { assignSubtasks } from './dispatch.ts';
import { legalAnswers } from './legal-answers.ts';
import { listOf, type OrchestratorOptions, URGENT_CHANGES } from './options.ts';
import { plansFor } from './plans.ts';
import { review } from './review.ts';
import { answerByRule, withSlips } from './rule.ts';
import { describeSituation, offeredJobs, offeredPrimitives, type Situation, type StandingOrders } from './situation.ts';
import { Subtasks } from './subtasks.ts';

export function isRelevant(change: Change, { triggers, changes }: OrchestratorOptions): boolean {
  if (triggers !== 'all' && triggers !== 'event') return false;
  return listOf(changes).some((kind) => (kind === URGENT_CHANGES ? change.urgent : kind === change.kind));
}

/** One orchestrator's state over a mission, and its turn: take in the news, call the planner if that is due, assign. */
export class Orchestration {
  readonly #options: OrchestratorOptions;
  readonly #protocols: readonly Protocol[];
  readonly #subtasks: Subtasks;
  /** The base station's place, where robots can stray out of its range. */
  readonly #base: string | undefined;
  readonly #history: string[] = [];
  #away: readonly RobotId[] = [];
  #orders: StandingOrders = { delegated: new Map(), held: new Set(), avoided: [] };

  constructor(agent: Agent, options: OrchestratorOptions, protocols: readonly Protocol[]) {
    this.#options = options;
    this.#protocols = protocols;
    this.#subtasks = new Subtasks(agent.graph());
    const { network, observation, robots } = agent;
    const canStray = options.baseStation && network.robotLinks === 'radio' && network.radioRangeMetres !== undefined;
    this.#base = canStray ? observation.robot(robots[0]?.id ?? '')?.place : undefined;
  }

  async turn(agent: Agent): Promise<readonly Plan[]> {
    const robots = new Map(agent.robots.map((robot) => [robot.id, robot]));
    const [hadWork, hadRoutes] = [this.#isRunning(false), this.#isRunning(true)];
    const hasChanged = this.#subtasks.settle(agent, robots);
    const hasRegainedContact = this.#away.some((id) => !robots.get(id)?.outOfContact);
    this.#away = [...robots.values()].filter(({ outOfContact }) => outOfContact).map(({ id }) => id);
    const isPrompted = this.#isPrompted(agent);
    // Subtasks that were waiting for a robot or a prerequisite need no new call.
    if (!isPrompted && (hasChanged || hasRegainedContact || agent.news.causes.includes('idle'))) this.#assign(agent);

    const watchesTasks = this.#options.triggers === 'all' || this.#options.triggers === 'task';
    const routesEnded = watchesTasks && hadRoutes && !this.#isRunning(true);
    const workEnded = watchesTasks && !this.#isRunning(false) && (hadWork || this.#isNeglected(agent));
    if (isPrompted || routesEnded || workEnded) {
      await this.#consult(agent, robots, routesEnded);
      this.#subtasks.catchUp(agent.observation);
      this.#assign(agent);
    }
    return plansFor(agent, this.#subtasks, this.#orders, this.#base);
  }

  #isRunning(isBackground: boolean): boolean {
    return this.#subtasks.unblocked.some(({ crew, job }) => crew && Boolean(job.background) === isBackground);
  }

  #isPrompted({ news }: Agent): boolean {
    const { triggers } = this.#options;
    const onlySlipped = news.failures.length > 0 && news.failures.every(({ code }) => code === ACTION_FAILED.code);
    return (
      news.causes.some((cause) => cause === 'start' || cause === 'operator' || cause === 'cadence') ||
      (news.causes.includes('failure') && !onlySlipped && (triggers === 'all' || triggers === 'event')) ||
      news.changes.some((change) => isRelevant(change, this.#options))
    );
  }

  /** Nothing is under way, and yet there are jobs that the last answer left out. */
  #isNeglected({ news, observation }: Agent): boolean {
    if (!news.causes.includes('idle')) return false;
    return offeredJobs(observation, this.#protocols).some(({ id }) => !this.#subtasks.byJob.has(id));
  }

  async #consult(agent: Agent, robots: ReadonlyMap<RobotId, RobotState>, routesEnded: boolean): Promise<void> {
    const { observation, briefing, step } = agent;
    const subtasks = this.#subtasks;
    const protocols = this.#protocols;
    subtasks.dropObsolete(observation);
    const situation: Situation = {
      options: this.#options,
      step,
      observation,
      robots,
      subtasks,
      protocols,
      orders: this.#orders,
      primitives: offeredPrimitives(agent, protocols),
      jobs: offeredJobs(observation, protocols),
      routesEnded,
      capabilitiesOf: ({ type }) => briefing.robotTypes.find(({ name }) => name === type)?.capabilities ?? [],
    };
    let shown: Section[] = [];
    const remember = (request: Request): void => {
      shown = describeRequest({ ...request, question: undefined, sections: () => describeSituation(situation) });
    };
    const answer = await agent.ask(
      {
        instruction: instructionFor({
          primitives: situation.primitives.length > 0,
          protocols: protocols.length > 0,
          areas: hasAreas(observation.places),
        }),
        schema: answerSchema,
        narrowed: () => legalAnswers(situation),
        rule: (_request, random, mistakeRate = 0) => withSlips(answerByRule(situation), mistakeRate, random),
        check: (reply) => review(reply, situation).problems,
      },
      {
        // Background jobs would give away which places are stale.
        focus: situation.jobs.length < observation.jobs.length ? situation.jobs.map(({ id }) => id) : undefined,
        actions: situation.primitives,
        sections: () => [...describeSituation(situation), { title: 'Earlier calls', text: this.#history.join('\n') }],
        onRequest: this.#options.history === 'full' ? remember : undefined,
      },
    );
    if (shown.length > 0) {
      const parts = [...shown, { title: 'You answered', text: JSON.stringify(answer ?? null) }];
      this.#history.push(`## Step ${step}`, ...parts.map(({ title, text }) => `${title}:\n${text}`));
    }
    subtasks.notes = [];
    if (!answer) return;

    const { orders, cancelled, added, amended } = review(answer, situation);
    this.#orders = orders;
    for (const subtask of cancelled) subtasks.abandon(subtask, 'cancelled');
    for (const [subtask, terms] of amended) Object.assign(subtask, terms);
    const ids = new Map<string, string | undefined>();
    for (const { label, job, action, after, terms } of added) {
      const prerequisites = after.map((name) => (ids.has(name) ? ids.get(name) : name) ?? '');
      if (prerequisites.every((id) => subtasks.open.has(id)))
        ids.set(label, subtasks.add(job, action, prerequisites, terms));
    }
  }

  #assign(agent: Agent): void {
    const { recall, switchPenaltySteps } = this.#options;
    const { held, delegated } = this.#orders;
    assignSubtasks(this.#subtasks, {
      robots: agent.robots.filter(({ broken, outOfContact }) => !broken && !outOfContact),
      step: agent.step,
      isOnCall: (id) => !held.has(id) && (recall || !delegated.has(id)),
      draft: agent.observation.draft({ waits: agent.loop.waits }),
      switchPenaltySteps,
    });
  }
}
