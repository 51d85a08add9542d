import type { RobotId } from '@teamgraph/core';
import type { RobotPose, SemanticMap } from '../belief/semantic-map.ts';
import type { Region } from '../city/city.ts';
import { type PackedCity, type PackedRegions, packed } from '../city/packed.ts';

const HORIZON_MOVES = 6;
const BEAM_WIDTH = 4;
/** What a detection is worth for each step that it comes later. */
const DISCOUNT = 0.9;
/** How much of its worth a look loses if a teammate means to take it at once. */
const CLAIM_SHARE = 0.95;

interface Path {
  /** The index of the region where it ends. */
  readonly region: number;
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
  readonly #city: PackedCity;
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
    this.#city = packed(map.city);
    this.#surveyDiscount = DISCOUNT ** map.paces.survey;
    this.#driveDiscount = DISCOUNT ** map.paces.drive;
    this.#unclaimed = new Float64Array(map.city.regions.length).fill(1);
    this.#seenBy = new Float64Array(map.city.regions.length);
  }

  /** Forgets the paths of robots that have left the patrol. */
  keepOnly(members: ReadonlySet<RobotId>): void {
    for (const id of this.#paths.keys()) if (!members.has(id)) this.#forget(id);
  }

  /** The regions to go to next: as much of the best path as fills a step. */
  plan(robot: RobotPose, expected: Float64Array): Region[] {
    this.#forget(robot.id);
    let beam: Path[] = [{ region: robot.at.index, previous: undefined, steps: 0, discount: 1, gain: 0, rate: 0 }];
    for (let move = 0; move < HORIZON_MOVES; move++) {
      const longer: Path[] = [];
      for (const path of beam) this.#extend(robot, path, expected, longer);
      if (longer.length === 0) break;
      beam = longer;
    }
    const best = beam[0] as Path;
    this.#paths.set(robot.id, { robot, path: best });
    this.#claim(robot, best, 1);
    const regions: Region[] = [];
    for (let path = best; path.previous; path = path.previous)
      if (path.previous.steps < 1) regions.unshift(this.#map.city.regions[path.region] as Region);
    return regions;
  }

  /** Puts each move from the path's end into `beam`, if it is among the best, and the best one to its region. */
  #extend(robot: RobotPose, path: Path, expected: Float64Array, beam: Path[]): void {
    const map = this.#map;
    const seenBy = this.#seenBy;
    const unclaimed = this.#unclaimed;
    const view = this.#viewOf(robot);
    const links = robot.flies ? this.#city.airLinks : this.#city.links;
    const mark = ++this.#mark;
    for (let part: Path | undefined = path; part; part = part.previous) {
      const end = view.starts[part.region + 1] as number;
      for (let at = view.starts[part.region] as number; at < end; at++) seenBy[view.regions[at] as number] = mark;
    }
    const pace = robot.flies ? map.paces.survey : map.paces.drive;
    const unitDiscount = robot.flies ? this.#surveyDiscount : this.#driveDiscount;
    const lastLink = links.starts[path.region + 1] as number;
    for (let link = links.starts[path.region] as number; link < lastLink; link++) {
      const to = links.regions[link] as number;
      const length = links.lengths[link] as number;
      if (!robot.flies && !map.isOpenAt(to)) continue;
      let found = 0;
      const end = view.starts[to + 1] as number;
      for (let at = view.starts[to] as number; at < end; at++) {
        const seen = view.regions[at] as number;
        if (seenBy[seen] !== mark) found += (expected[seen] as number) * (unclaimed[seen] as number);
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
    const { starts, regions } = this.#viewOf(robot);
    for (let path = end; path.previous; path = path.previous) {
      const left = 1 - CLAIM_SHARE * path.discount;
      const factor = sign > 0 ? left : 1 / left;
      for (let at = starts[path.region] as number; at < (starts[path.region + 1] as number); at++) {
        const seen = regions[at] as number;
        this.#unclaimed[seen] = (this.#unclaimed[seen] as number) * factor;
      }
    }
  }

  #viewOf({ flies }: RobotPose): PackedRegions {
    return flies ? this.#city.surveyView : this.#city.closeView;
  }
}
