import { InputError, type RobotId, type StepReport, type World, type WorldContext } from '@teamgraph/core';
import { JobBoard } from './belief/jobs.ts';
import { createPlaces, RescueObservation } from './belief/observation.ts';
import { AERIAL, SemanticMap } from './belief/semantic-map.ts';
import type { Region } from './city/city.ts';
import type { Scenario } from './scenario/scenario.ts';
import { Scenes } from './scene.ts';
import { Hazards } from './truth/hazards.ts';
import { People } from './truth/people.ts';
import { Pilot, type PilotContext } from './truth/pilot.ts';
import { Sensors } from './truth/sensors.ts';

type News = { [Key in Exclude<keyof StepReport, 'steps'>]?: NonNullable<StepReport[Key]>[number][] };

export function createWorld(
  scenario: Scenario,
  sectors: readonly (readonly Region[])[],
  aerialEscorts: boolean,
  context: WorldContext,
): World {
  const map = new SemanticMap(scenario, sectors);
  for (const { id, type } of context.robots) {
    const flies = type === AERIAL;
    map.robots.set(id, {
      id,
      flies,
      mayEscort: aerialEscorts || !flies,
      at: scenario.start,
      escorting: undefined,
      broken: false,
    });
  }
  if (![...map.robots.values()].some(({ mayEscort }) => mayEscort)) {
    throw new InputError('no robot can escort: add a ground robot, or set aerialEscorts=true');
  }

  let news: News | undefined;
  const tell = <Key extends keyof News>(key: Key, item: NonNullable<News[Key]>[number]): void => {
    news ??= {};
    news[key] ??= [];
    (news[key] as unknown[]).push(item);
  };
  const teamOf = new Map(context.robots.map(({ id, team }) => [id, team]));
  const hazards = new Hazards(scenario, context.seed);
  const people = new People(scenario, hazards, context.seed, (name, data) => tell('events', { name, data }));
  const truth = { scenario, hazards, people };
  const sensors = new Sensors(truth, map, context.random('sensing'), ({ id }, kind, text) => {
    tell('changes', { kind, text, teams: [teamOf.get(id) ?? 0], urgent: scenario.settings.watch.includes(kind) });
  });
  const pilotContext: PilotContext = {
    truth,
    map,
    sensors,
    sectorAt: new Map(map.sectors.map((sector) => [sector.regions[0] as Region, sector])),
    jobDone: (job, { id }, evidence) => tell('jobsDone', { job, by: id, evidence }),
  };
  const pilots = new Map<RobotId, Pilot>([...map.robots].map(([id, pose]) => [id, new Pilot(pose, pilotContext)]));
  const board = new JobBoard(map);
  const places = createPlaces(map);
  const ownRobots = context.teams.map((team) => new Set(team.map(({ id }) => id)));
  let scenes: Scenes | undefined;

  const takeStep = (): void => {
    hazards.advance(map.step);
    people.advance(map.step);
    for (const pilot of pilots.values()) {
      const outcome = pilot.advance();
      if (outcome) tell('ended', { robot: pilot.pose.id, ...outcome });
    }
    map.endStep();
  };
  takeStep();

  return {
    start: (robot, action) => pilots.get(robot)?.start(action),
    abort: (robot) => pilots.get(robot)?.abort(),
    breakDown: (robot) => pilots.get(robot)?.breakDown(),
    step(maxSteps) {
      let steps = 0;
      do {
        map.step++;
        takeStep();
      } while (++steps < maxSteps && !news);
      const report = { steps, ...news };
      news = undefined;
      return report;
    },
    progress: () => ({
      completionRate: people.appeared > 0 ? people.rescued / people.appeared : null,
      finished: people.isOver,
    }),
    observe: (team) => new RescueObservation(map, board, places, ownRobots[team] ?? new Set()),
    scene(layer) {
      scenes ??= new Scenes(truth, map);
      return scenes.draw(layer);
    },
  };
}
