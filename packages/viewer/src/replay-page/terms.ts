import type { Cause, EpisodeEnd, Stage } from '@teamgraph/core';
import type { EpisodeModel } from '../episode/model.ts';
import { latestBegun, stretchAt } from '../episode/timed.ts';
import type { Palette } from '../page/palette.ts';

/** A stage as it is coloured: X counts as `frozen` while the world stands still. */
export type Tone = Stage | 'frozen';

export const tones: Readonly<Record<Tone, { readonly name: string; readonly meaning: string }>> = {
  W: { name: 'Waiting', meaning: 'W: ready, while another agent is still deciding' },
  I: { name: 'Interrupted', meaning: 'I: deciding again because a message came' },
  R: { name: 'Planning', meaning: 'R: deciding what its robots do next' },
  frozen: { name: 'Frozen', meaning: 'X while the world stands still for another agent’s decision' },
  X: { name: 'Executing', meaning: 'X: its robots are running their plans' },
};

export const causeNames: Readonly<Record<Cause, string>> = {
  start: 'The start',
  'plans-ended': 'Plans ended',
  failure: 'An action failed',
  'job-done': 'A job was done',
  change: 'Something was seen',
  idle: 'Idle time ran out',
  cadence: 'Regular turn',
  operator: 'The operator spoke',
  message: 'A message came',
  overruled: 'Its leases changed',
};

export const endNames: Readonly<Record<EpisodeEnd, string>> = {
  completed: 'Completed',
  'jobs-lost': 'Jobs lost',
  'step-limit': 'Step limit',
  'time-limit': 'Time limit',
  budget: 'Budget spent',
  deadlock: 'Deadlock',
  error: 'Error',
};

/** Any JSON value as short text, with a list of objects a line each. */
export function inBrief(value: unknown): string {
  if (typeof value !== 'object' || value === null) return String(value);
  if (Array.isArray(value)) return value.map(inBrief).join(typeof value[0] === 'object' ? '\n' : ' ') || 'none';
  return Object.entries(value)
    .map(([key, inner]) => `${key}: ${inBrief(inner)}`)
    .join(', ');
}

/** The colour of text on a tone. */
export function inkOn(tone: Tone, palette: Palette): string {
  return tone === 'frozen' ? palette.ink : tone === 'W' ? palette.onW : '#ffffff';
}

/** Of those who can reach each other. These are unlike the stages' colours. */
export function groupColour(index: number, { series }: Palette): string {
  const places = [7, 18, 2, 14, 8, 12, 16, 9];
  return series[places[index % places.length] ?? 0] ?? '';
}

export function toneAt(model: EpisodeModel, agent: string, timeMs: number): Tone {
  const stage = latestBegun(model.agents.get(agent)?.spans ?? [], timeMs)?.stage ?? 'X';
  return stage === 'X' && stretchAt(model.stops, timeMs) ? 'frozen' : stage;
}
