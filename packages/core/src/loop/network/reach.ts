import { isDeepStrictEqual } from 'node:util';
import type { RobotId } from '../../contracts/json.ts';
import type { Position } from '../../contracts/network.ts';
import { InputError } from '../../input/input-error.ts';
import type { AgentState } from '../agents/agent-state.ts';
import type { Agents } from '../agents/agents.ts';
import type { Context } from '../context.ts';
import type { RobotExecution } from '../robots/robot-execution.ts';
import { type Sides, sidesOf } from './outages.ts';
import { type Radio, radioGroups } from './radio-groups.ts';

/** Whether two agents or robots could reach each other. */
export type CanReach = (a: string, b: string) => boolean;

function linkedIn(groups: ReadonlyMap<string, number> | undefined): CanReach {
  return (a, b) => groups?.get(a) === groups?.get(b);
}

/** Where agents and robots are, and who can reach whom, by range and outages. */
export class Reach {
  readonly #context: Context;
  readonly #agents: Agents;
  readonly #locate: (robot: RobotExecution) => Position | undefined;
  /** The agents that stay at the start point, with that point if the world has positions. */
  readonly #baseStations = new Map<AgentState, Position | undefined>();
  readonly #outages = new Set<Sides>();
  readonly #listeners: ((couldReach: CanReach) => void)[] = [];
  #radios: readonly Radio[] = [];
  #groups: ReadonlyMap<string, number> | undefined;
  canReach = linkedIn(undefined);

  /** Throws an `InputError` for settings that do not fit the world or the teams. */
  constructor(context: Context, agents: Agents, locate: (robot: RobotExecution) => Position | undefined) {
    this.#context = context;
    this.#agents = agents;
    this.#locate = locate;
    const { episode, settings, patternOptions } = context;
    for (const agent of agents.all) {
      if (!episode.pattern.baseStation?.({ index: agent.index }, patternOptions)) continue;
      this.#baseStations.set(agent, locate(agent.robots[0] as RobotExecution));
    }
    if (settings.radioRangeMetres !== undefined) for (const robot of agents.robots.values()) this.#positionOf(robot);
  }

  /** Puts the outages on the clock, and works out the first groups. */
  start(): void {
    const { settings, roster, clock } = this.#context;
    for (const outage of settings.outages ?? []) {
      const sides = sidesOf(roster, outage);
      const { fromStep, untilStep, fromSeconds = 0, untilSeconds } = outage;
      const switchTo = (isOn: boolean) => (): void => {
        if (isOn) this.#outages.add(sides);
        else this.#outages.delete(sides);
        this.update();
      };
      if (fromStep) clock.stepAlarms.set(fromStep, switchTo(true));
      else if (fromSeconds > 0) clock.alarms.set(Math.round(fromSeconds * 1000), switchTo(true));
      else this.#outages.add(sides);
      if (untilStep !== undefined) clock.stepAlarms.set(untilStep, switchTo(false));
      if (untilSeconds !== undefined) clock.alarms.set(Math.round(untilSeconds * 1000), switchTo(false));
    }
    this.update();
  }

  /** The listener is told who could reach whom before. */
  onChange(listener: (couldReach: CanReach) => void): void {
    this.#listeners.push(listener);
  }

  /** The robot that carries the agent: its first that works. A base station has none. */
  hostOf(agent: AgentState): RobotId | undefined {
    return this.#baseStations.has(agent) ? undefined : hostOf(agent).robot.id;
  }

  positionOfAgent(agent: AgentState): Position {
    return this.#baseStations.get(agent) ?? this.#positionOf(hostOf(agent));
  }

  /** Call when robots may have moved. */
  update(): void {
    const { settings, recorder } = this.#context;
    const { radioRangeMetres, outages } = settings;
    if (radioRangeMetres === undefined && !outages?.length) return;
    const radios = this.#radiosNow(radioRangeMetres !== undefined);
    if (radios.every((radio, at) => isSameRadio(radio, this.#radios[at]))) return;
    this.#radios = radios;
    const groups = radioGroups(radios, radioRangeMetres ?? 1);
    if (isDeepStrictEqual(groups, this.#groups)) return;
    const couldReach = this.canReach;
    this.#groups = groups;
    this.canReach = linkedIn(groups);
    const listed: string[][] = [];
    for (const { id } of radios) {
      const group = groups.get(id) as number;
      listed[group] ??= [];
      listed[group].push(id);
    }
    recorder.emit({ type: 'reach', groups: listed });
    for (const listener of this.#listeners) listener(couldReach);
  }

  #radiosNow(hasRange: boolean): Radio[] {
    const outages = [...this.#outages];
    const radio = (id: string, position: Position, sideOf = id): Radio => ({
      id,
      position,
      side: outages.map((sides) => sides.get(sideOf)).join(),
    });
    const { all, robots } = this.#agents;
    return [
      ...all.map((agent) => radio(agent.id, hasRange ? this.positionOfAgent(agent) : [0, 0], this.hostOf(agent))),
      ...Array.from(robots, ([id, robot]) => radio(id, hasRange ? this.#positionOf(robot) : [0, 0])),
    ];
  }

  #positionOf(robot: RobotExecution): Position {
    const position = this.#locate(robot);
    if (position?.every(Number.isFinite)) return position;
    const { recorder, settings } = this.#context;
    const need = settings.radioRangeMetres === undefined ? 'a link by distance' : 'radioRangeMetres';
    throw new InputError(
      `${need} needs the robots' positions, but ${recorder.pluginName('environment')} gives none for ` +
        `${robot.robot.id}. A world gives them by positionOf(), or as positionMetres in its robots' reports`,
    );
  }
}

function hostOf({ robots }: AgentState): RobotExecution {
  return robots.find(({ isBroken }) => !isBroken) ?? (robots[0] as RobotExecution);
}

function isSameRadio({ position, side }: Radio, old: Radio | undefined): boolean {
  return old?.side === side && old.position[0] === position[0] && old.position[1] === position[1];
}
