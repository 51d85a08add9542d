import type { Random } from '@teamgraph/core';
import type { GoalNode } from '../goals/goals.ts';
import { listAt } from '../model/lists.ts';

/** When nodes arrive and fall due in one episode, and which team is told of each. */
export class Timetable {
  readonly #releases = new Map<number, GoalNode[]>();
  readonly #deadlines = new Map<number, GoalNode[]>();
  readonly #teams = new Map<GoalNode, number>();
  /** The steps at which something is still to happen, the last first. */
  readonly #steps: number[];

  constructor(nodes: readonly GoalNode[], teamCount: number, random: Random) {
    // Nodes that arrive together are one announcement.
    const drawn = new Map<number, number>();
    for (const node of nodes) {
      const { releaseStep, deadlineStep, announcedTo } = node;
      if (releaseStep > 0) listAt(this.#releases, releaseStep).push(node);
      if (deadlineStep !== undefined) listAt(this.#deadlines, deadlineStep).push(node);
      if (announcedTo === undefined) continue;
      const draw = drawn.get(releaseStep) ?? random.integer(teamCount);
      drawn.set(releaseStep, draw);
      this.#teams.set(node, announcedTo === 'random' ? draw : announcedTo % teamCount);
    }
    this.#steps = [...new Set([...this.#releases.keys(), ...this.#deadlines.keys()])].sort((a, b) => b - a);
  }

  get nextStep(): number {
    return this.#steps.at(-1) ?? Infinity;
  }

  /** What happens at `nextStep`, which then moves on. */
  take(): { released: readonly GoalNode[]; due: readonly GoalNode[] } {
    const step = this.#steps.pop() as number;
    return { released: this.#releases.get(step) ?? [], due: this.#deadlines.get(step) ?? [] };
  }

  /** The one team that is told of the node; `undefined` if all are. */
  teamToldOf(node: GoalNode): number | undefined {
    return this.#teams.get(node);
  }
}
