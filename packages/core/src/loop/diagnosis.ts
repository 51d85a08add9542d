import { ACTION_FAILED } from '../action-failures.ts';
import { formatAction } from '../contracts/action.ts';
import type { World } from '../contracts/environment.ts';
import type { JobId } from '../contracts/json.ts';
import type { Intent } from '../contracts/message.ts';
import type { Job } from '../contracts/observation.ts';
import { partOfCrewAmong, thingsOf } from '../crews.ts';
import { canAnyFill, canStaff } from '../eligibility.ts';
import type { JobDiagnosis } from '../trace/events.ts';
import { type AgentState, idsOf } from './agents/agent-state.ts';
import type { Agents } from './agents/agents.ts';
import type { Context } from './context.ts';
import type { Knowledge } from './knowledge.ts';
import type { RobotExecution } from './robots/robot-execution.ts';
import type { Stores } from './stores/stores.ts';

export interface DiagnosisParts {
  readonly world: World;
  readonly agents: Agents;
  readonly knowledge: Pick<Knowledge, 'observe'>;
  readonly stores: Pick<Stores, 'intents'>;
  /** When each lost job was lost. */
  readonly lostSteps: ReadonlyMap<JobId, number>;
}

type Finding = Omit<JobDiagnosis, 'job'> | undefined;

/** A failure this many idle times ago no longer explains why a job was left. */
const RECENT_IDLE_TIMES = 3;

function addTo<Key, Value>(lists: Map<Key, Value[]>, key: Key, value: Value): void {
  const list = lists.get(key);
  if (list) list.push(value);
  else lists.set(key, [value]);
}

function nameOf({ id, isSilent }: AgentState): string {
  return isSilent ? `${id} (silent)` : id;
}

function workingRobots({ robots }: Pick<AgentState, 'robots'>): RobotExecution['robot'][] {
  return robots.filter(({ isBroken }) => !isBroken).map(({ robot }) => robot);
}

/** Looks for the cause of each job that was left, in the true state and in what each agent believes. */
class Diagnostician {
  readonly #context: Context;
  readonly #parts: DiagnosisParts;
  readonly #fleet: readonly RobotExecution['robot'][];
  readonly #jobs: ReadonlyMap<JobId, Job>;
  /** Whoever believes them, and by the things that they cover. */
  readonly #intents = new Map<string, Intent[]>();
  readonly #failures = new Map<JobId, RobotExecution['failures'][number][]>();
  readonly #busy = new Map<JobId, RobotExecution[]>();

  constructor(context: Context, parts: DiagnosisParts) {
    const { world, agents, knowledge, stores } = parts;
    const robots = [...agents.robots.values()];
    const jobs = world.unfinishedJobs?.() ?? agents.all.flatMap((agent) => knowledge.observe(agent).jobs);
    this.#context = context;
    this.#parts = parts;
    this.#fleet = workingRobots({ robots });
    this.#jobs = new Map(jobs.map((job) => [job.id, job]));
    const believed = agents.all.flatMap((agent) => agent.claims.standing(knowledge.observe(agent)));
    for (const intent of new Set([...believed, ...stores.intents()])) {
      const job = this.#jobs.get(intent.job);
      for (const thing of job ? thingsOf(job) : []) addTo(this.#intents, thing, intent);
    }
    const firstLeft = (ids: readonly JobId[]): JobId | undefined => ids.find((id) => this.#jobs.has(id));
    for (const robot of robots) {
      if (robot.isBusy) addTo(this.#busy, firstLeft(robot.jobs), robot);
      for (const failure of robot.failures) addTo(this.#failures, firstLeft(failure.jobs), failure);
    }
  }

  diagnose(): JobDiagnosis[] {
    const { lostSteps } = this.#parts;
    const lost = [...lostSteps].map(
      ([job, step]): JobDiagnosis => ({
        job,
        cause: 'past-deadline',
        text: `It was lost at step ${step}, when its deadline or that of a job before it passed.`,
      }),
    );
    const ready = [...this.#jobs.values()].filter(
      ({ id, after, background }) => after.length === 0 && !background && !lostSteps.has(id),
    );
    const left = ready.map((job) => ({
      job: job.id,
      ...(this.#unreleased(job) ??
        this.#unfit(job) ??
        this.#failing(job) ??
        this.#underWay(job) ??
        this.#unheardOf(job) ??
        this.#misassigned(job) ??
        this.#held(job) ?? {
          cause: 'not-taken' as const,
          text: 'It was known and could be done, but nobody took it.',
        }),
    }));
    return [...left, ...lost];
  }

  #unreleased({ releaseStep = 0 }: Job): Finding {
    return releaseStep > this.#context.clock.step
      ? { cause: 'not-released', text: `It arrives only at step ${releaseStep}.` }
      : undefined;
  }

  #unfit(job: Job): Finding {
    if (canStaff(this.#fleet, job)) return undefined;
    const role = job.roles.find((needed) => !canAnyFill(this.#fleet, needed));
    const text = role
      ? `No working robot can fill its role "${role.name}".`
      : 'Too few robots work to fill all its roles.';
    return { cause: 'no-fit-robot', text };
  }

  #failing({ id }: Job): Finding {
    const { clock, episode, roster } = this.#context;
    const failures = (this.#failures.get(id) ?? []).filter(
      ({ code }) => code !== ACTION_FAILED.code && code !== 'BROKEN',
    );
    const last = failures.sort((a, b) => a.step - b.step).at(-1);
    if (!last || failures.length < 2 || clock.step - last.step > RECENT_IDLE_TIMES * episode.task.briefing.idleSteps)
      return undefined;
    const { robot, action, step, code, message } = last;
    const agents = [roster.teams[roster.robot(robot)?.team ?? 0]?.agent ?? ''];
    return {
      cause: 'failing',
      text: `Work on it keeps failing. At step ${step}, ${formatAction(action)} of ${robot} gave ${code}: ${message}`,
      agents,
    };
  }

  #underWay({ id }: Job): Finding {
    const robots = this.#busy.get(id);
    if (!robots) return undefined;
    const doing = robots.map(
      ({ robot, actions, cursor }) => `${robot.id} at ${actions.slice(cursor, cursor + 1).map(formatAction)}`,
    );
    const agents = [...new Set(robots.map((robot) => this.#parts.agents.ownerOf(robot).id))];
    return { cause: 'under-way', text: `It was under way, with ${doing.join(' and ')}.`, agents };
  }

  #unheardOf(job: Job): Finding {
    const { agents, knowledge } = this.#parts;
    const knows = (agent: AgentState): boolean => knowledge.observe(agent).job(job.id) !== undefined;
    if (agents.all.every(knows)) return undefined;
    const knowing = agents.all.filter(knows);
    if (canStaff(knowing.filter(({ isSilent }) => !isSilent).flatMap(workingRobots), job)) return undefined;
    const text =
      knowing.length > 0
        ? `Only ${knowing.map(nameOf).join(', ')} had heard of it, and could not do it without the others.`
        : 'No agent had heard of it.';
    return { cause: 'never-heard-of', text, agents: idsOf(knowing) };
  }

  /** The oldest first. */
  #intentsOn(job: Job): { intent: Intent; agent: AgentState }[] {
    const { agents } = this.#parts;
    return thingsOf(job)
      .flatMap((thing) => this.#intents.get(thing) ?? [])
      .sort((a, b) => (a.sinceSeconds ?? Infinity) - (b.sinceSeconds ?? Infinity) || 0)
      .flatMap((intent) => {
        const agent = agents.all[this.#context.roster.team(intent.agent)?.index ?? -1];
        return agent ? { intent, agent } : [];
      });
  }

  #misassigned(job: Job): Finding {
    const canHelp = (agent: AgentState): boolean => {
      const draft = this.#parts.knowledge.observe(agent).draft({ waits: this.#context.loop.waits });
      return partOfCrewAmong(draft, { ...job, heldBy: undefined }, workingRobots(agent)) !== undefined;
    };
    const wrong = job.heldBy?.length
      ? undefined
      : this.#intentsOn(job).find(({ intent, agent }) => intent.kind === 'assign' && !canHelp(agent));
    return (
      wrong && {
        cause: 'misassigned',
        text: `It is assigned to ${wrong.agent.id}, whose robots cannot do it.`,
        agents: [wrong.agent.id],
      }
    );
  }

  #held(job: Job): Finding {
    const { agents } = this.#parts;
    const holder = agents.robots.get(job.heldBy?.[0] ?? '');
    const owner = holder && agents.ownerOf(holder);
    const claim = this.#intentsOn(job).find(({ agent }) => agent === (owner ?? agent));
    const agent = owner ?? claim?.agent;
    if (!agent) return undefined;
    const seconds = claim?.intent.sinceSeconds;
    const since = seconds === undefined ? '' : ` since second ${Math.round(seconds)}`;
    const hand = holder ? `, and ${holder.robot.id} has what it needs` : '';
    return {
      cause: 'held',
      text: `It is held by ${nameOf(agent)}${since}${hand}, but no robot is at work on it.`,
      agents: [agent.id],
    };
  }
}

/** Why each ready job was left, and then the jobs that were lost. */
export function diagnose(context: Context, parts: DiagnosisParts): JobDiagnosis[] {
  return new Diagnostician(context, parts).diagnose();
}
