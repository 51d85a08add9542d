import type { SceneLayer, Shape, ShapeRole } from '@teamgraph/core';
import type { RobotPose, SemanticMap } from './belief/semantic-map.ts';
import type { Region } from './city/city.ts';
import type { TeamMaps } from './team-maps.ts';
import type { Truth } from './truth/sensors.ts';

/** The width of a street map's regions in a drawing. */
const STREET_REGION_METRES = 36;

/** Draws the truth or the first team's belief. A region's shape is reused until it changes. */
export class Scenes {
  readonly #truth: Truth;
  readonly #map: SemanticMap;
  readonly #poses: readonly RobotPose[];
  readonly #sizeMetres: number;
  readonly #streets: readonly Shape[];
  readonly #regions: Record<SceneLayer, Shape[]> = { truth: [], belief: [] };

  constructor(truth: Truth, maps: TeamMaps) {
    const { city, settings } = truth.scenario;
    this.#truth = truth;
    this.#map = maps.of(0);
    this.#poses = Array.from(maps.robots.values(), ({ pose }) => pose);
    this.#sizeMetres = city.kind === 'grid' ? settings.map.regionMetres : STREET_REGION_METRES;
    this.#streets = (city.kind === 'grid' ? [] : city.regions).flatMap((from) =>
      from.links
        .filter(({ to }) => to.index > from.index)
        .map(
          ({ to }): Shape => ({
            id: `${from.id}-${to.id}`,
            role: 'path',
            kind: 'line',
            points: [
              [from.x, from.y],
              [to.x, to.y],
            ],
          }),
        ),
    );
  }

  draw(layer: SceneLayer): Shape[] {
    const map = this.#map;
    const people =
      layer === 'truth'
        ? [...this.#truth.people.groups].map(({ id, at, size }) => this.#people(id, at, `${id}: ${size}`))
        : map.reports
            .all()
            .map(({ id, region, count, missingStep }) =>
              this.#people(id, region, `${id}: ${count}${missingStep === undefined ? '' : '?'}`),
            );
    // Each robot has its own spot around a region's centre, so that several in one region all show.
    const robots = (layer === 'truth' ? this.#poses : [...map.robots.values()]).map(({ id, at }, index): Shape => {
      const angle = (2 * Math.PI * index) / map.robots.size;
      const spot = (centre: number, share: number): number => Math.round(centre + 0.33 * this.#sizeMetres * share);
      return {
        id,
        role: 'robot',
        kind: 'circle',
        x: spot(at.x, Math.cos(angle)),
        y: spot(at.y, Math.sin(angle)),
        radius: 0.13 * this.#sizeMetres,
      };
    });
    return [...this.#streets, ...map.city.regions.map((region) => this.#region(layer, region)), ...people, ...robots];
  }

  #people(id: string, { x, y }: Region, label: string): Shape {
    return { id, role: 'person', kind: 'circle', x, y, radius: 0.18 * this.#sizeMetres, label };
  }

  #roleOf(layer: SceneLayer, region: Region): ShapeRole {
    const { hazards, scenario } = this.#truth;
    const belief = this.#map.of(region);
    const isTruth = layer === 'truth';
    if (scenario.safeZones.includes(region)) return 'goal';
    if (isTruth ? hazards.isBurning(region) : belief.burning) return 'hazard';
    if (isTruth ? scenario.blocks.has(region) : belief.terrain === 'block') return 'blocked';
    return (isTruth ? hazards.isCongested(region) : belief.congested) ? 'slow' : 'area';
  }

  #region(layer: SceneLayer, region: Region): Shape {
    const role = this.#roleOf(layer, region);
    const seenStep = layer === 'belief' ? this.#map.of(region).seenStep : undefined;
    const last = this.#regions[layer][region.index];
    if (last?.role === role && last.seenStep === seenStep) return last;
    const { id, x, y } = region;
    const size = this.#sizeMetres;
    const shape: Shape = {
      id,
      role,
      kind: 'rect',
      x,
      y,
      width: size,
      height: size,
      ...(layer === 'belief' && { seenStep }),
      ...(role === 'goal' && { label: 'safe zone' }),
    };
    this.#regions[layer][region.index] = shape;
    return shape;
  }
}
