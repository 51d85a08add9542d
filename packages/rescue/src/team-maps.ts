import type { Json, Random, RobotId, StepReport, WorldContext } from '@teamgraph/core';
import { mergeNews, newsOf } from './belief/map-news.ts';
import type { Report } from './belief/reports.ts';
import { AERIAL, type RobotPose, SemanticMap } from './belief/semantic-map.ts';
import type { Region } from './city/city.ts';
import type { Sector } from './city/sectors.ts';
import type { Scenario } from './scenario/scenario.ts';

/** What a team has added to its map, and not yet passed on. */
interface Outbox {
  /** Checked in this step. */
  looks: Region[];
  /** Seen earlier, by a robot that has just come back into contact. */
  regions: Region[];
  reports: Report[];
  sectors: Sector[];
  robots: RobotPose[];
}

function emptyOutbox(): Outbox {
  return { looks: [], regions: [], reports: [], sectors: [], robots: [] };
}

/** A robot as it really is, with the map that it steers by and adds to. */
export interface MappingRobot {
  readonly pose: RobotPose;
  readonly team: number;
  readonly sensorNoise: Random;
  /** Its team's, or its own while it is out of contact. */
  map: SemanticMap;
  /** Its team's, while teams pass on what they see and it is in contact. */
  outbox: Outbox | undefined;
  newReportId(): string;
}

/**
 * Who knows what. With `knowledge: given`, teams pass on all that they see: on a perfect network they can then share
 * one map, and on any other each merges the updates that reach it. With `local` they pass on nothing by themselves.
 */
export class TeamMaps {
  readonly robots = new Map<RobotId, MappingRobot>();
  /** Whether all teams read one map. */
  readonly isShared: boolean;
  readonly #ofTeams: readonly SemanticMap[];
  readonly #outboxes: readonly Outbox[];
  /** The teams' maps, and those of the robots that are out of contact. */
  readonly #all: Set<SemanticMap>;

  constructor(scenario: Scenario, start: Region, aerialEscorts: boolean, context: WorldContext) {
    const { teams, robots, knowledge = 'given', network } = context;
    const isGiven = knowledge === 'given';
    this.isShared = isGiven && network?.isPerfect !== false;
    const first = new SemanticMap(scenario);
    this.#ofTeams = teams.map(() => (this.isShared ? first : new SemanticMap(first)));
    this.#all = new Set(this.#ofTeams);
    const passesOn = isGiven && teams.length > 1;
    this.#outboxes = passesOn ? teams.map(emptyOutbox) : [];

    const sharedNoise = context.random('sensing');
    let sharedCount = 0;
    robots.forEach(({ id, type, team }, index) => {
      const flies = type === AERIAL;
      const pose = { id, flies, mayEscort: aerialEscorts || !flies, at: start, escorting: undefined, broken: false };
      const map = this.of(team);
      for (const other of this.#all) other.robots.set(id, other === map ? pose : { ...pose, heardStep: 0 });
      // Apart, neither a robot's draws nor its names for reports may tell anything of what the others have seen.
      let ownCount = 0;
      this.robots.set(id, {
        pose,
        team,
        map,
        outbox: this.#outboxes[team],
        sensorNoise: this.isShared ? sharedNoise : context.random(`sensing/${id}`),
        newReportId: () => `p${this.isShared ? ++sharedCount : 1 + index + robots.length * ownCount++}`,
      });
    });
  }

  of(team: number): SemanticMap {
    return this.#ofTeams[team] as SemanticMap;
  }

  beginStep(step: number): void {
    for (const map of this.#all) map.step = step;
  }

  /** Call after a robot has acted, so that the reports that it changed count as its team's news. */
  collect({ map, outbox }: MappingRobot): void {
    for (const report of map.reports.takeChanged()) outbox?.reports.push(report);
  }

  /** Gives each team's update for the others. */
  endStep(): NonNullable<StepReport['updates']> {
    for (const map of this.#all) map.endStep();
    return this.#outboxes.flatMap((outbox, team) => {
      if (outbox.looks.length + outbox.regions.length + outbox.reports.length + outbox.robots.length === 0) return [];
      const data = newsOf(this.of(team), {
        ...outbox,
        reports: new Set(outbox.reports),
        robots: new Set(outbox.robots),
      });
      Object.assign(outbox, emptyOutbox());
      return [{ team, data: data as Json }];
    });
  }

  setContact(robot: MappingRobot, isInContact: boolean): void {
    const { pose, team, map } = robot;
    const teamMap = this.of(team);
    if (isInContact === (map === teamMap)) return;
    if (isInContact) {
      const since = teamMap.robots.get(pose.id)?.heardStep ?? 0;
      const regions = map.city.regions.filter((region) => (map.of(region).groundStep ?? -1) >= since);
      const reports = [...map.reports.all(), ...map.reports.closed()].filter(({ changedStep }) => changedStep >= since);
      mergeNews(teamMap, newsOf(map, { regions, reports, sectors: map.sectors }));
      this.#all.delete(map);
      robot.map = teamMap;
      robot.outbox = this.#outboxes[team];
      for (const region of regions) robot.outbox?.regions.push(region);
      robot.outbox?.reports.push(...reports);
      robot.outbox?.sectors.push(...teamMap.sectors);
      robot.outbox?.robots.push(pose);
    } else {
      robot.map = new SemanticMap(teamMap);
      robot.outbox = undefined;
      this.#all.add(robot.map);
      teamMap.robots.set(pose.id, { ...pose, heardStep: teamMap.step });
    }
    robot.map.robots.set(pose.id, pose);
  }
}
