import type { AgentLane, RobotLane } from '../../episode/lanes.ts';
import { textWidth } from '../../figures/text-width.ts';
import type { Selection } from '../navigation.tsx';
import { clamp } from '../playback.ts';
import type { Recording } from '../recording.ts';

interface Band {
  readonly episode: number;
  readonly recording: Recording;
  /** In pixels. */
  readonly top: number;
  readonly height: number;
}

export type AgentRow = Band & { readonly kind: 'agent'; readonly lane: AgentLane };
export type RobotRow = Band & { readonly kind: 'robot'; readonly lane: RobotLane };
export type Row = AgentRow | RobotRow | (Band & { readonly kind: 'progress' });

export interface Layout {
  readonly rows: readonly Row[];
  readonly showsRobots: boolean;
  /** For each episode. */
  readonly agentRows: readonly ReadonlyMap<string, AgentRow>[];
  readonly height: number;
  /** The width of the rows' labels. */
  readonly gutter: number;
}

const GUTTER = { least: 112, most: 240, padding: 20, nameSize: 13 };
const ROOMY = { progress: 20, agent: 22, robot: 17, gap: 4 };
const TIGHT = { progress: 16, agent: 18, robot: 12, gap: 3 };
/** Roomy rows are used while this many of them fit. */
const WINDOW_PIXELS_PER_ROOMY_ROW = 70;

export function layOut(recordings: readonly Recording[], showsRobots: boolean): Layout {
  const count = recordings.reduce(
    (sum, { model }) => sum + 1 + model.agents.size + (showsRobots ? model.robots.size : 0),
    0,
  );
  const sizes = count * WINDOW_PIXELS_PER_ROOMY_ROW <= innerHeight ? ROOMY : TIGHT;
  const rows: Row[] = [];
  let bottom = 0;
  const agentRows = recordings.map((recording, episode) => {
    const band = (kind: Row['kind'], gap: number): Band => {
      bottom += gap + sizes[kind];
      return { episode, recording, top: bottom - sizes[kind], height: sizes[kind] };
    };
    const own = new Map<string, AgentRow>();
    rows.push({ kind: 'progress', ...band('progress', episode === 0 ? 2 : 10) });
    for (const lane of recording.model.agents.values()) {
      const row: AgentRow = { kind: 'agent', lane, ...band('agent', sizes.gap) };
      own.set(lane.id, row);
      rows.push(row);
      if (showsRobots) for (const robot of lane.robots) rows.push({ kind: 'robot', lane: robot, ...band('robot', 0) });
    }
    return own;
  });
  const widest = Math.max(...recordings.map(({ name }) => textWidth(name, GUTTER.nameSize, true)));
  const gutter = Math.ceil(clamp(widest + GUTTER.padding, GUTTER.least, GUTTER.most));
  return { rows, showsRobots, agentRows, height: bottom + 4, gutter };
}

export function selectionOf(row: Row | undefined): Selection | undefined {
  return row && row.kind !== 'progress' ? { episode: row.episode, kind: row.kind, id: row.lane.id } : undefined;
}

export function isSelected(row: Row, selection: Selection | undefined): boolean {
  return row.episode === selection?.episode && row.kind === selection.kind && row.lane.id === selection.id;
}
