import { createRandom, type Random } from '@teamgraph/core';
import { type Region, regionsAround } from '../city/city.ts';
import type { Scenario } from '../scenario/scenario.ts';
import { stepsOrInfinity } from '../scenario/settings.ts';

const BLOCK = 1;
const BURNING = 2;
const CONGESTED = 4;

interface Fire {
  readonly startStep: number;
  readonly regions: Region[];
}

/** Where the fire and the congestion really are. Nothing that robots do changes them. */
export class Hazards {
  /** The flags of each region. */
  readonly #flags: Uint8Array;
  readonly #scenario: Scenario;
  readonly #fireRandom: Random;
  readonly #congestionRandom: Random;
  readonly #streets: readonly Region[];
  readonly #congested: Region[] = [];
  #fires: Fire[] = [];
  #reachable: readonly Region[] | undefined;

  constructor(scenario: Scenario, seed: number, varyLayout: boolean) {
    this.#scenario = scenario;
    this.#fireRandom = createRandom(scenario.settings.fire.sameInEverySeed && !varyLayout ? 0 : seed, 'rescue/fire');
    this.#congestionRandom = createRandom(seed, 'rescue/congestion');
    this.#flags = new Uint8Array(scenario.city.regions.length);
    for (const region of scenario.blocks) this.#set(region, BLOCK, true);
    this.#streets = scenario.city.regions.filter((region) => !scenario.blocks.has(region));
  }

  /** Whether somebody on the ground can enter it. */
  isOpen(region: Region): boolean {
    return !this.#has(region, BLOCK | BURNING);
  }

  isBurning(region: Region): boolean {
    return this.#has(region, BURNING);
  }

  isCongested(region: Region): boolean {
    return this.#has(region, CONGESTED);
  }

  /** The streets from which a safe zone can be reached now, without the safe zones themselves. */
  reachableStreets(): readonly Region[] {
    const { safeZones } = this.#scenario;
    this.#reachable ??= regionsAround(safeZones, (region) => this.isOpen(region)).slice(new Set(safeZones).size);
    return this.#reachable;
  }

  advance(step: number): void {
    const { settings, ignitions, city } = this.#scenario;
    const { spreadSteps, burnSteps, ignitionsPerStep } = settings.fire;
    for (const fire of this.#fires) {
      const age = step - fire.startStep;
      if (age >= stepsOrInfinity(burnSteps)) this.#burnOut(fire);
      else if (age % stepsOrInfinity(spreadSteps) === 0) this.#spread(fire);
    }
    for (const ignition of ignitions) if (ignition.step === step) this.#ignite(ignition.at, step);
    if (ignitionsPerStep > 0 && this.#fireRandom.next() < ignitionsPerStep) {
      this.#ignite(this.#fireRandom.pick(city.regions), step);
    }
    if (step % settings.congestion.redrawSteps !== 0) return;
    for (const region of this.#congested.splice(0)) this.#set(region, CONGESTED, false);
    const count = Math.min(settings.congestion.regions, this.#streets.length);
    while (this.#congested.length < count) {
      const region = this.#congestionRandom.pick(this.#streets);
      if (!this.isCongested(region)) this.#congested.push(region);
      this.#set(region, CONGESTED, true);
    }
  }

  #has({ index }: Region, flags: number): boolean {
    return ((this.#flags[index] as number) & flags) !== 0;
  }

  #set(region: Region, flag: number, isOn: boolean): void {
    const flags = this.#flags[region.index] as number;
    this.#flags[region.index] = isOn ? flags | flag : flags & ~flag;
    if (flag === BURNING && !this.#has(region, BLOCK)) this.#reachable = undefined;
  }

  #canCatch(region: Region): boolean {
    return !this.isBurning(region) && !this.#scenario.safeZones.includes(region);
  }

  #ignite(region: Region, step: number): void {
    if (!this.#canCatch(region)) return;
    const fire = { startStep: step, regions: [] };
    this.#fires.push(fire);
    this.#take(fire, region);
  }

  #spread(fire: Fire): void {
    const edge = regionsAround(fire.regions, (region) => this.#canCatch(region), 1).slice(fire.regions.length);
    if (edge.length > 0) this.#take(fire, this.#fireRandom.pick(edge));
  }

  #take(fire: Fire, region: Region): void {
    fire.regions.push(region);
    this.#set(region, BURNING, true);
  }

  #burnOut(fire: Fire): void {
    for (const region of fire.regions) this.#set(region, BURNING, false);
    this.#fires = this.#fires.filter((other) => other !== fire);
  }
}
