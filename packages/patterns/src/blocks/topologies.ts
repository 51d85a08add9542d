import type { Agent, Links, Peer } from '@teamgraph/core';

/** Agent 0 with everybody else, both ways. */
export const star: Links = (from, to) => from.index === 0 || to.index === 0;

/** Each agent to all the later ones. */
export const downstream: Links = (from, to) => from.index < to.index;

/** Each agent with the one before and the one after it, the last with the first. */
export const ring: Links = (from, to, size) => [1, size - 1].includes(Math.abs(from.index - to.index));

/** Everybody with everybody in the same run of `squadSize` agents. */
export function withinSquads(squadSize: number): Links {
  return (from, to) => Math.floor(from.index / squadSize) === Math.floor(to.index / squadSize);
}

/** The first agent of each squad with the first of every other. */
export function betweenLeaders(squadSize: number): Links {
  return (from, to) => from.index % squadSize === 0 && to.index % squadSize === 0;
}

/** Each agent with those that are at most this far from it now. */
export function withinMetres(metres: number): Links {
  return ({ positionMetres: from }, { positionMetres: to }) =>
    from !== undefined && to !== undefined && Math.hypot(from[0] - to[0], from[1] - to[1]) <= metres;
}

export function anyOf(...topologies: readonly Links[]): Links {
  return (from, to, size) => topologies.some((links) => links(from, to, size));
}

/** The run of `squadSize` agents that this one belongs to, for `agent.within`. */
export function squadOf(agent: Agent, squadSize: number): readonly Peer[] {
  const first = agent.index - (agent.index % squadSize);
  return agent.group.slice(first, first + squadSize);
}

/** The first agent of each squad. */
export function leadersOf(agent: Agent, squadSize: number): readonly Peer[] {
  return agent.group.filter(({ index }) => index % squadSize === 0);
}
