import { InputError, type RobotId, type StepReport, type World, type WorldContext } from '@teamgraph/core';
import { learnFact } from './belief/facts.ts';
import { type MapNews, mergeNews } from './belief/map-news.ts';
import { RescueObservation, type Viewer } from './belief/observation.ts';
import type { SemanticMap } from './belief/semantic-map.ts';
import { keepOutsOf } from './city/areas.ts';
import { type Region, regionsAround } from './city/city.ts';
import type { Scenario } from './scenario/scenario.ts';
import { Scenes } from './scene.ts';
import { TeamMaps } from './team-maps.ts';
import { Hazards } from './truth/hazards.ts';
import { People } from './truth/people.ts';
import { Pilot, type PilotContext } from './truth/pilot.ts';
import { Sensors } from './truth/sensors.ts';
import { watchChecks } from './truth/violations.ts';

type Reported = 'events' | 'changes' | 'jobsDone' | 'ended';
type News = { [Key in Reported]?: NonNullable<StepReport[Key]>[number][] };

/** A street from which a safe zone can be reached, where no fire begins and no check forbids robots to be. */
function drawStart({ safeZones, blocks, ignitions, checks, start }: Scenario, context: WorldContext): Region {
  const streets = regionsAround(safeZones, (region) => !blocks.has(region)).filter(
    (region) =>
      !ignitions.some(({ at }) => at === region) &&
      !checks.some(({ rule, regions }) => rule === 'keep-out' && regions.has(region)),
  );
  return streets.length > 0 ? context.random('layout').pick(streets) : start;
}

export function createWorld(scenario: Scenario, aerialEscorts: boolean, context: WorldContext): World {
  const { seed, varyLayout, knowledge = 'given' } = context;
  const start = varyLayout ? drawStart(scenario, context) : scenario.start;
  const maps = new TeamMaps(scenario, start, aerialEscorts, context);
  if (![...maps.robots.values()].some(({ pose }) => pose.mayEscort)) {
    throw new InputError('no robot can escort: add a ground robot, or set aerialEscorts=true');
  }

  let step = 0;
  let news: News | undefined;
  const tell = <Key extends Reported>(key: Key, item: NonNullable<News[Key]>[number]): void => {
    news ??= {};
    news[key] ??= [];
    (news[key] as unknown[]).push(item);
  };
  const hazards = new Hazards(scenario, seed, varyLayout);
  const people = new People(scenario, hazards, seed, (name, data) => tell('events', { name, data }));
  const truth = { scenario, hazards, people };
  const pilotContext: PilotContext = {
    truth,
    sensors: new Sensors(truth, ({ team, pose }, kind, text) => {
      tell('changes', { kind, text, teams: [team], by: pose.id, urgent: scenario.settings.watch.includes(kind) });
    }),
    sectorAt: new Map(scenario.sectors.map((regions, index) => [regions[0] as Region, index])),
    keepOutOf: keepOutsOf(scenario.city),
    jobDone: (job, by, evidence) => tell('jobsDone', { job, by, evidence }),
  };
  const pilots = new Map([...maps.robots].map(([id, robot]) => [id, new Pilot(robot, pilotContext)]));
  const pilotOf = (robot: RobotId): Pilot => pilots.get(robot) as Pilot;
  if (scenario.checks.length > 0) tell('events', { name: 'checks', data: { count: scenario.checks.length } });
  const check = watchChecks(scenario, start, [...pilots.values()], (rule, breach) => {
    tell('events', { name: 'violation', data: { rule, breach } });
  });

  const takeStep = (): NonNullable<StepReport['updates']> => {
    maps.beginStep(step);
    hazards.advance(step);
    people.advance(step);
    for (const [robot, pilot] of pilots) {
      const outcome = pilot.advance();
      if (outcome) tell('ended', { robot, ...outcome });
      maps.collect(pilot.robot);
    }
    check(step);
    return maps.endStep();
  };
  takeStep();

  const viewers = context.teams.map(
    (robots, team): Viewer => ({ team, robots: new Set(robots.map(({ id }) => id)), hasFacts: knowledge !== 'given' }),
  );
  /** What a team is told is no news of its own to pass on. */
  const told = <Result>(team: number, takeIn: (map: SemanticMap) => Result): Result => {
    const result = takeIn(maps.of(team));
    maps.of(team).reports.takeChanged();
    return result;
  };
  let scenes: Scenes | undefined;

  return {
    start: (robot, action) => pilotOf(robot).start(action),
    abort: (robot) => pilotOf(robot).abort(),
    breakDown(robot) {
      pilotOf(robot).breakDown();
      maps.collect(pilotOf(robot).robot);
    },
    step(maxSteps) {
      const firstStep = step;
      const updates = [];
      // An update that has to travel sets out in the step in which it was made.
      do {
        step++;
        updates.push(...takeStep());
      } while (step - firstStep < maxSteps && !news && (maps.isShared || updates.length === 0));
      const report = { steps: step - firstStep, updates, ...news };
      news = undefined;
      return report;
    },
    progress: () => ({
      completionRate: people.appeared > 0 ? people.rescued / people.appeared : null,
      finished: people.isOver,
    }),
    observe: (team) => new RescueObservation(maps.of(team), viewers[team] as Viewer),
    observeAlone(id) {
      const { map, team } = pilotOf(id).robot;
      return new RescueObservation(map, viewers[team] as Viewer);
    },
    learn: (team, facts) => told(team, (map) => facts.filter((fact) => learnFact(map, fact))),
    receive(team, update) {
      told(team, (map) => mergeNews(map, update as MapNews));
    },
    setContact: (robot, isInContact) => maps.setContact(pilotOf(robot).robot, isInContact),
    positionOf(robot) {
      const { x, y } = pilotOf(robot).robot.pose.at;
      return [x, y];
    },
    scene(layer) {
      scenes ??= new Scenes(truth, maps);
      return scenes.draw(layer);
    },
  };
}
