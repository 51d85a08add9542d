// BoxNet1 of Chen et al., arXiv 2309.15943: an arm is fixed in each cell, and boxes are handed on to their targets.
import type { ActionEffect, Briefing, Job, World, WorldContext } from 'teamgraph';
import { defineEnvironment, observationOf, soloJob, teamsOf, timedWorld, z } from 'teamgraph';

const COLOURS = ['blue', 'red', 'green', 'purple', 'orange'];
const TARGET = 'target';

const briefing: Briefing = {
  mission: 'Put every box on a target of its colour.',
  rules: ['arm_N is fixed in cell_N, and moves one box a step.', 'A target takes one box.'],
  robotTypes: [{ name: 'Arm', description: 'Reaches only the boxes in its own cell.' }],
  actions: [
    {
      name: 'move',
      description: `Move a box to a neighbouring cell, or with "${TARGET}" onto a target of its colour in this cell.`,
      arguments: { box: { kind: 'id' }, to: { kind: 'id' } },
    },
  ],
  stepSeconds: 1,
  idleSteps: 5,
};

interface Box {
  readonly id: string;
  readonly colour: string;
  cell: number;
  /** The cell of the target that the listed jobs take it to. */
  goal: number;
  moves: number;
}

function createGrid(context: WorldContext, boxesPerColour: number): World {
  const cells = context.robots.length;
  // As near to a square as the cells make: 2 by 2, 2 by 4, 4 by 4 and 4 by 8 in the paper.
  const rows = [...Array(Math.floor(Math.sqrt(cells)) + 1).keys()].findLast((count) => cells % count === 0) ?? 1;
  const width = cells / rows;
  const pointOf = (cell: number): [number, number] => [cell % width, Math.floor(cell / width)];
  const distance = (a: number, b: number): number =>
    Math.abs((a % width) - (b % width)) + Math.abs(pointOf(a)[1] - pointOf(b)[1]);
  const neighbours = (cell: number): number[] =>
    [cell - 1, cell + 1, cell - width, cell + width].filter((to) => to >= 0 && to < cells && distance(cell, to) === 1);
  const cellOf = (robot: string): number => Number(robot.slice('arm_'.length));
  const random = context.random('boxes');
  const all = COLOURS.flatMap((colour) =>
    Array.from(
      { length: boxesPerColour },
      (_, index): Box => ({
        id: `${colour}_${index}`,
        colour,
        cell: random.integer(cells),
        goal: random.integer(cells),
        moves: 0,
      }),
    ),
  );
  const left = new Map(all.map((box) => [box.id, box]));

  /** The moves that are left for a box, along a shortest path. */
  function hopsOf({ id, cell, goal, moves }: Box): { job: Job; from: number; box: string; to: string }[] {
    const next = neighbours(cell).find((to) => distance(to, goal) < distance(cell, goal));
    const to = next === undefined ? TARGET : `cell_${next}`;
    const job = soloJob(`${id}_move${moves + 1}`, `move ${id} from cell_${cell} to ${to}`, 'Arm', {
      uses: [id],
      after: [`${id}_move${moves}`],
    });
    return [
      { job, from: cell, box: id, to },
      ...(next === undefined ? [] : hopsOf({ id, colour: '', cell: next, goal, moves: moves + 1 })),
    ];
  }

  function move(robot: string, id: string, to: string): ActionEffect {
    const refusal = (code: string, message: string): ActionEffect => ({ error: { code, message } });
    const box = left.get(id);
    if (box?.cell !== cellOf(robot)) return refusal('NOT_HERE', `${id} is not in its cell.`);
    const cell = neighbours(box.cell).find((neighbour) => to === `cell_${neighbour}`);
    const owner = [box, ...left.values()].find(({ colour, goal }) => colour === box.colour && goal === box.cell);
    if (to === TARGET && owner) {
      owner.goal = box.goal;
      left.delete(id);
    } else if (cell === undefined) return refusal('OUT_OF_REACH', `It cannot move ${id} to ${to}.`);
    else box.cell = cell;
    const teams = context.robots.filter((arm) => cellOf(arm.id) === cell).map(({ team }) => team);
    return { jobsDone: [`${id}_move${++box.moves}`], changes: [{ kind: 'box', text: `${id} is in ${to}`, teams }] };
  }

  return timedWorld(context, {
    duration: () => 1,
    finish: (robot, { box, to }) => move(robot, String(box), String(to)),
    progress: () => ({ completionRate: 1 - left.size / all.length, finished: left.size === 0 }),
    observe(team) {
      const hops = new Map([...left.values()].flatMap(hopsOf).map((hop) => [hop.job.id, hop]));
      const boxes = [...left.values()].map(
        ({ id, cell, goal }) => `${id} is in cell_${cell}, and a target for it in cell_${goal}`,
      );
      const ids = [...left.keys()];
      return observationOf({
        jobs: [...hops.values()].map(({ job }) => job),
        robots: (context.teams[team] ?? []).map(({ id }) => ({
          id,
          place: `cell_${cellOf(id)}`,
          positionMetres: pointOf(cellOf(id)),
        })),
        actionsFor(job, robot) {
          const hop = hops.get(job.id);
          return hop?.from === cellOf(robot.id)
            ? [{ action: { do: 'move', box: hop.box, to: hop.to }, steps: 1 }]
            : undefined;
        },
        describe: () => [`Cells are numbered row by row, ${width} to a row.`, ...boxes].join('\n'),
        choices: (robot, _action, argument) =>
          argument === 'box' ? ids : [TARGET, ...neighbours(cellOf(robot)).map((cell) => `cell_${cell}`)],
      });
    },
  });
}

export default defineEnvironment({
  name: 'boxnet',
  description: 'Fixed arms hand boxes from cell to cell',
  tasks: ['grid'],
  options: z.strictObject({
    boxesPerColour: z.int().min(1).max(100).default(2).describe('Boxes of each of five colours'),
  }),
  load: (name, { boxesPerColour }) => ({
    name,
    briefing,
    defaultRobots: 4,
    maxSteps: 100 * boxesPerColour + 200,
    teams: teamsOf('Arm'),
    create: (context) => createGrid(context, boxesPerColour),
  }),
});
