import type { Random } from '@teamgraph/core';
import type { RobotPose, SemanticMap } from '../belief/semantic-map.ts';
import type { Region } from '../city/city.ts';
import type { Scenario } from '../scenario/scenario.ts';
import type { ChangeKind } from '../scenario/settings.ts';
import type { Hazards } from './hazards.ts';
import type { People } from './people.ts';

export interface Truth {
  readonly scenario: Scenario;
  readonly hazards: Hazards;
  readonly people: People;
}

export type Announce = (robot: RobotPose, kind: ChangeKind, text: string) => void;

/** The only way from the truth into the semantic map. */
export class Sensors {
  readonly #truth: Truth;
  readonly #map: SemanticMap;
  readonly #random: Random;
  readonly #announce: Announce;

  constructor(truth: Truth, map: SemanticMap, random: Random, announce: Announce) {
    this.#truth = truth;
    this.#map = map;
    this.#random = random;
    this.#announce = announce;
  }

  look(robot: RobotPose, isSurveying: boolean): void {
    const map = this.#map;
    for (const region of isSurveying ? robot.at.surveyView : robot.at.closeView) {
      const belief = map.of(region);
      // A close look has left nothing to add in this step, except who the people are.
      if (belief.closeStep === map.step && robot.flies) continue;
      this.lookAtGround(robot, region);
      belief.seenStep = map.step;
      if (!isSurveying) belief.closeStep = map.step;
      this.lookForPeople(robot, region, isSurveying);
    }
  }

  /** Blocks, fire and congestion are never mistaken. */
  lookAtGround(robot: RobotPose, region: Region): void {
    const { scenario, hazards } = this.#truth;
    const belief = this.#map.of(region);
    const burning = hazards.isBurning(region);
    const congested = hazards.isCongested(region);
    if (belief.terrain !== 'unknown' && burning === belief.burning && congested === belief.congested) return;
    if (burning !== belief.burning)
      this.#announce(robot, 'fire', `${region.id} ${burning ? 'is burning' : 'has burnt out'}`);
    if (congested && !belief.congested) this.#announce(robot, 'congestion', `${region.id} is congested`);
    this.#map.learn(region, scenario.blocks.has(region), burning, congested);
  }

  lookForPeople(robot: RobotPose, region: Region, isSurveying: boolean): void {
    const { reports, step } = this.#map;
    const { missChance, countError } = this.#truth.scenario.settings.sensing;
    const groups = this.#truth.people.waitingAt(region);
    if (groups.length === 0 || (isSurveying && this.#random.next() < missChance)) {
      const missing = reports.clear(region, step, !isSurveying);
      if (!missing) return;
      if (this.#map.of(region).burning) reports.drop(missing);
      this.#announce(robot, 'people', `${region.id} reads clear: ${missing.id} was not seen there`);
      return;
    }
    const error = isSurveying ? this.#random.integer(2 * countError + 1) - countError : 0;
    const count = Math.max(
      1,
      groups.reduce((sum, { size }) => sum + size, error),
    );
    const identities = robot.flies ? undefined : groups.map(({ id }) => id);
    this.#map.of(region).reportStep = step;
    const report = reports.sight(region, step, count, !isSurveying, identities);
    if (report) this.#announce(robot, 'people', `${report.id}: ${count} seen at ${region.id}`);
  }
}
