import type { Plan } from '../../contracts/action.ts';
import type { AgentId, RobotId } from '../../contracts/json.ts';
import type { Crew, Draft, DraftOptions, Job, Observation } from '../../contracts/observation.ts';
import type { Request, RobotState, Roster, Team } from '../../contracts/planner.ts';
import { thingsOf } from '../../crews.ts';
import { canStaff } from '../../eligibility.ts';

/** What an agent has shown another of itself, so that the other can plan for its robots. */
export interface SharedView {
  readonly agent: AgentId;
  readonly robots: readonly RobotState[];
  readonly observation: Observation;
}

export function viewOf(agent: { readonly id: AgentId; robotStates(): RobotState[] }, live: Observation): SharedView {
  return { agent: agent.id, robots: agent.robotStates(), observation: live.snapshot?.() ?? live };
}

function hasRobot({ robots }: SharedView, id: RobotId | null): boolean {
  return robots.some((robot) => robot.id === id);
}

/** Every team's draft takes every job, and writes the actions of its own robots. */
function jointDraft(views: readonly SharedView[], options: DraftOptions, splitCrewSteps: number): Draft {
  const teams = views.map((view) => ({ view, draft: view.observation.draft(options) }));
  const draftsOf = (crew: Crew): Draft[] =>
    teams.filter(({ view }) => crew.some((id) => hasRobot(view, id))).map(({ draft }) => draft);
  return {
    waitsForPredecessors: teams[0]?.draft.waitsForPredecessors,
    cost(job, crew) {
      const drafts = draftsOf(crew);
      if (drafts.length === 0) return teams[0]?.draft.cost(job, crew) ?? Infinity;
      // A crew of several teams stops at each hand-over, so one team that can do the job alone comes first.
      const isNeedlesslySplit =
        drafts.length > 1 &&
        !job.sharedRoles &&
        views.some(({ robots }) =>
          canStaff(
            robots.filter(({ broken }) => !broken),
            job,
          ),
        );
      const splitSteps = isNeedlesslySplit ? splitCrewSteps : 0;
      return Math.max(...drafts.map((draft) => draft.cost(job, crew))) + splitSteps;
    },
    add: (job, crew) => teams.flatMap(({ draft }) => draft.add(job, crew)),
    closing: (robot) => draftsOf([robot])[0]?.closing?.(robot) ?? [],
  };
}

/** What no team sees in its own part: more robots set to work on one thing than any job on it has roles. */
function clashes(plans: readonly Plan[], jobs: ReadonlyMap<string, Job>): string[] {
  const starts = plans.flatMap(({ robot, jobs: [first = ''] = [] }) => {
    const job = jobs.get(first);
    return job?.after.length === 0 ? thingsOf(job).map((thing) => ({ robot, job, thing })) : [];
  });
  return [...new Set(starts.map(({ thing }) => thing))].flatMap((thing) => {
    const rivals = starts.filter((start) => start.thing === thing);
    const isCrowded = rivals.length > Math.max(...rivals.map(({ job }) => job.roles.length));
    return isCrowded
      ? `${rivals.map(({ robot }) => robot).join(', ')} all begin with ${thing}, which takes fewer robots`
      : [];
  });
}

/** The first view is the planning agent's. Of a robot, and of what it holds, its own team's word counts. */
function jointObservation(views: readonly [SharedView, ...SharedView[]], splitCrewSteps: number): Observation {
  const own = views[0].observation;
  const ownerOf = (robot: RobotId): Observation =>
    (views.find((view) => hasRobot(view, robot)) ?? views[0]).observation;
  const asHeld = (job: Job): Job => {
    const held = views
      .map((view) => ({ view, known: view.observation.job(job.id) }))
      .find(({ view, known }) => known?.heldBy?.some((id) => hasRobot(view, id)));
    if (held?.known) return { ...held.known, after: job.after };
    return job.heldBy?.some((id) => views.some((view) => hasRobot(view, id))) ? { ...job, heldBy: undefined } : job;
  };
  const jobs = new Map(own.jobs.map((job) => [job.id, asHeld(job)]));
  const observation: Observation = {
    jobs: [...jobs.values()],
    job: (id) => jobs.get(id) ?? own.job(id),
    facts: own.facts,
    robot: (id) => ownerOf(id).robot(id),
    draft: (options) => jointDraft(views, options, splitCrewSteps),
    describe(focus, options) {
      const shown = new Set<string>();
      const teams = views.map(({ agent, robots }) => `${agent}: ${robots.map(({ id }) => id).join(', ')}`);
      const seen = views.flatMap(({ agent, observation: view }, index) =>
        view.describe(focus, options && { ...options, reports: [] }).flatMap(({ title, text }) => {
          if (shown.has(text)) return [];
          shown.add(text);
          return { title: index === 0 ? title : `${title}, as ${agent} reports`, text };
        }),
      );
      return [...seen, { title: 'The teams that you plan for', text: teams.join('\n') }];
    },
    wordsFor: own.wordsFor?.bind(own),
    seenStep: own.seenStep?.bind(own),
    choices: own.choices && ((robot, ...rest) => ownerOf(robot).choices?.(robot, ...rest) ?? []),
    dryRun: (plans) => [
      ...clashes(plans, jobs),
      ...views.flatMap((view) => view.observation.dryRun?.(plans.filter(({ robot }) => hasRobot(view, robot))) ?? []),
    ],
    jobFor: own.jobFor?.bind(own),
    places: own.places,
    ...(views.every((view) => view.observation.snapshot) && { snapshot: () => observation }),
  };
  return observation;
}

/** What a request shows of a group that one agent plans for: one team, whose robots are all that agent's own. */
export function asOneTeam(
  views: readonly [SharedView, ...SharedView[]],
  { roster, intents, reports, briefing }: Pick<Request, 'roster' | 'intents' | 'reports' | 'briefing'>,
): Pick<Request, 'roster' | 'robots' | 'observation' | 'intents' | 'reports'> {
  const { agent, index } = roster.team(views[0].agent) as Team;
  const isMember = (id: AgentId): boolean => views.some((view) => view.agent === id);
  const robots = views.flatMap((view) => view.robots.map((robot) => ({ ...robot, team: index })));
  const joined = robots.map(({ id, type, team }) => ({ id, type, team }));
  const teams = roster.teams.map((team) =>
    isMember(team.agent) ? { ...team, robots: team.agent === agent ? joined : [] } : team,
  );
  const jointRoster: Roster = {
    teams,
    team: (id) => teams[roster.team(id)?.index ?? -1],
    robot: (id) => joined.find((robot) => robot.id === id) ?? roster.robot(id),
  };
  return {
    roster: jointRoster,
    robots,
    observation: jointObservation(views, briefing.idleSteps),
    intents: intents.map((intent) => (isMember(intent.agent) ? { ...intent, agent } : intent)),
    reports: reports.filter(({ id }) => !joined.some((robot) => robot.id === id)),
  };
}
