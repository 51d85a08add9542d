import type { Region } from '../city/city.ts';
import type { Scenario } from '../scenario/scenario.ts';
import type { ChangeKind } from '../scenario/settings.ts';
import type { MappingRobot } from '../team-maps.ts';
import type { Hazards } from './hazards.ts';
import type { People } from './people.ts';

export interface Truth {
  readonly scenario: Scenario;
  readonly hazards: Hazards;
  readonly people: People;
}

export type Announce = (robot: MappingRobot, kind: ChangeKind, text: string) => void;

/** The only way from the truth into a semantic map. */
export class Sensors {
  readonly #truth: Truth;
  readonly #announce: Announce;

  constructor(truth: Truth, announce: Announce) {
    this.#truth = truth;
    this.#announce = announce;
  }

  look(robot: MappingRobot, isSurveying: boolean): void {
    const { map, pose } = robot;
    for (const region of isSurveying ? pose.at.surveyView : pose.at.closeView) {
      // A close look has left nothing to add in this step, except who the people are.
      if (map.of(region).closeStep === map.step && pose.flies) continue;
      this.lookAtGround(robot, region, isSurveying ? 'survey' : 'close');
      this.lookForPeople(robot, region, isSurveying);
    }
  }

  /** Blocks, fire and congestion are never mistaken. With no `look`, the robot has only found its way barred. */
  lookAtGround(robot: MappingRobot, region: Region, look?: 'survey' | 'close'): void {
    const { scenario, hazards } = this.#truth;
    const { map } = robot;
    const before = map.of(region);
    const burning = hazards.isBurning(region);
    const congested = hazards.isCongested(region);
    if (burning !== before.burning)
      this.#announce(robot, 'fire', `${region.id} ${burning ? 'is burning' : 'has burnt out'}`);
    if (congested && !before.congested) this.#announce(robot, 'congestion', `${region.id} is congested`);
    map.set(region, {
      terrain: scenario.blocks.has(region) ? 'block' : 'street',
      burning,
      congested,
      groundStep: map.step,
      seenStep: look ? map.step : before.seenStep,
      closeStep: look === 'close' ? map.step : before.closeStep,
      reportStep: before.reportStep,
    });
    robot.outbox?.looks.push(region);
  }

  lookForPeople(robot: MappingRobot, region: Region, isSurveying: boolean): void {
    const { map, pose, sensorNoise } = robot;
    const { reports, step } = map;
    const { missChance, countError } = this.#truth.scenario.settings.sensing;
    const groups = this.#truth.people.waitingAt(region);
    if (groups.length === 0 || (isSurveying && sensorNoise.next() < missChance)) {
      const missing = reports.clear(region, step, !isSurveying);
      if (!missing) return;
      if (map.of(region).burning) reports.drop(missing);
      this.#announce(robot, 'people', `${region.id} reads clear: ${missing.id} was not seen there`);
      return;
    }
    const error = isSurveying ? sensorNoise.integer(2 * countError + 1) - countError : 0;
    const count = Math.max(
      1,
      groups.reduce((sum, { size }) => sum + size, error),
    );
    const identities = pose.flies ? undefined : groups.map(({ id }) => id);
    map.set(region, { ...map.of(region), reportStep: step });
    const report = reports.sight({ region, count, isExact: !isSurveying, identities }, robot.newReportId);
    if (report) this.#announce(robot, 'people', `${report.id}: ${count} seen at ${region.id}`);
  }
}
