import type { RobotId } from '@teamgraph/core';
import type { RobotPose, SemanticMap } from '../belief/semantic-map.ts';
import type { Region } from '../city/city.ts';

const HORIZON_MOVES = 6;
const BEAM_WIDTH = 4;
/** What a detection is worth for each step that it comes later. */
const DISCOUNT = 0.9;
/** How much of its worth a look loses if a teammate means to take it at once. */
const CLAIM_SHARE = 0.95;

interface Path {
  /** Where it ends. */
  readonly region: Region;
  readonly previous: Path | undefined;
  readonly steps: number;
  readonly discount: number;
  /** Discounted expected detections. */
  readonly gain: number;
  /** The gain for the time that it takes, so that paths of unequal length compare. */
  readonly rate: number;
}

/** Plans one robot's next few moves at a time, by beam search, discounting what its teammates will see. */
export class PathPlanner {
  readonly #map: SemanticMap;
  /** The share of each region's people that the teammates' paths leave to be found. */
  readonly #unclaimed: Float64Array;
  readonly #paths = new Map<RobotId, { readonly robot: RobotPose; readonly path: Path }>();
  /** Marks the regions that the path in hand has seen already. */
  readonly #seenBy: Float64Array;
  #mark = 0;
  /** For one move on a grid, since a power for every move would take much of the search's time. */
  readonly #surveyDiscount: number;
  readonly #driveDiscount: number;

  constructor(map: SemanticMap) {
    this.#map = map;
    this.#surveyDiscount = DISCOUNT ** map.paces.survey;
    this.#driveDiscount = DISCOUNT ** map.paces.drive;
    this.#unclaimed = new Float64Array(map.city.regions.length).fill(1);
    this.#seenBy = new Float64Array(map.city.regions.length);
  }

  /** Forgets the paths of robots that have left the patrol. */
  keepOnly(members: ReadonlySet<RobotId>): void {
    for (const id of this.#paths.keys()) if (!members.has(id)) this.#forget(id);
  }

  /** The regions to go to next: as much of the best path within the area as fills a step. */
  plan(robot: RobotPose, expected: Float64Array, area?: ReadonlySet<string>): Region[] {
    this.#forget(robot.id);
    let beam: Path[] = [{ region: robot.at, previous: undefined, steps: 0, discount: 1, gain: 0, rate: 0 }];
    for (let move = 0; move < HORIZON_MOVES; move++) {
      const longer: Path[] = [];
      for (const path of beam) this.#extend(robot, path, expected, area, longer);
      if (longer.length === 0) break;
      beam = longer;
    }
    const best = beam[0] as Path;
    this.#paths.set(robot.id, { robot, path: best });
    this.#claim(robot, best, 1);
    const regions: Region[] = [];
    for (let path = best; path.previous; path = path.previous)
      if (path.previous.steps < 1) regions.unshift(path.region);
    return regions;
  }

  /** Puts each move from the path's end into `beam`, if it is among the best, and the best one to its region. */
  #extend(
    robot: RobotPose,
    path: Path,
    expected: Float64Array,
    area: ReadonlySet<string> | undefined,
    beam: Path[],
  ): void {
    const map = this.#map;
    const seenBy = this.#seenBy;
    const unclaimed = this.#unclaimed;
    const mark = ++this.#mark;
    for (let part: Path | undefined = path; part; part = part.previous) {
      for (const { index } of viewFrom(robot, part.region)) seenBy[index] = mark;
    }
    const pace = robot.flies ? map.paces.survey : map.paces.drive;
    const unitDiscount = robot.flies ? this.#surveyDiscount : this.#driveDiscount;
    for (const { to, length } of robot.flies ? path.region.airLinks : path.region.links) {
      if (!map.admits(robot, to) || area?.has(to.id) === false) continue;
      let found = 0;
      for (const { index } of viewFrom(robot, to)) {
        if (seenBy[index] !== mark) found += (expected[index] as number) * (unclaimed[index] as number);
      }
      const discount = path.discount * (length === 1 ? unitDiscount : DISCOUNT ** (length * pace));
      const gain = path.gain + found * discount;
      const rate = gain / (1 - discount);
      if (rate <= (beam[BEAM_WIDTH - 1]?.rate ?? -1)) continue;
      let weakest = 0;
      while (weakest < BEAM_WIDTH - 1 && weakest < beam.length && beam[weakest]?.region !== to) weakest++;
      if (rate <= (beam[weakest]?.rate ?? -1)) continue;
      let rank = weakest;
      for (; rank > 0 && (beam[rank - 1] as Path).rate < rate; rank--) beam[rank] = beam[rank - 1] as Path;
      beam[rank] = { region: to, previous: path, steps: path.steps + length * pace, discount, gain, rate };
    }
  }

  #forget(id: RobotId): void {
    const planned = this.#paths.get(id);
    if (planned) this.#claim(planned.robot, planned.path, -1);
    this.#paths.delete(id);
  }

  /** Lays a path's claims, or with -1 takes them back. */
  #claim(robot: RobotPose, end: Path, sign: 1 | -1): void {
    for (let path = end; path.previous; path = path.previous) {
      const left = 1 - CLAIM_SHARE * path.discount;
      for (const { index } of viewFrom(robot, path.region)) {
        this.#unclaimed[index] = (this.#unclaimed[index] as number) * (sign > 0 ? left : 1 / left);
      }
    }
  }
}

function viewFrom({ flies }: RobotPose, region: Region): readonly Region[] {
  return flies ? region.surveyView : region.closeView;
}
