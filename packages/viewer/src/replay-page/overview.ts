import type { Metrics } from '@teamgraph/core';
import type { CauseCost } from '../episode/cause-ledger.ts';

import { amount, figure, percent, seconds } from '../wording.ts';
import type { Recording } from './recording.ts';
import { causeNames, type Tone } from './terms.ts';

/** What the summary says of one episode. */
export interface Overview {
  readonly recording: Recording;
  readonly metrics: Metrics;
  /** Summed over agents. */
  readonly toneMs: Readonly<Record<Tone, number>>;
  readonly totalMs: number;
  /** The costliest first. */
  readonly causes: readonly CauseCost[];
}

export function overviewOf(recording: Recording): Overview {
  const { model } = recording;
  const metrics = model.metrics();
  const costOf = ({ waitingMs, decidingMs, frozenMs }: CauseCost): number => waitingMs + decidingMs + frozenMs;
  const causes = model.causes.costs.toSorted((a, b) => costOf(b) - costOf(a));
  const toneMs = {
    W: (metrics.waitingSeconds ?? 0) * 1000,
    I: (metrics.interruptionSeconds ?? 0) * 1000,
    R: metrics.planningSeconds * 1000,
    frozen: metrics.frozenSeconds * 1000,
    X: (metrics.executingSeconds - metrics.frozenSeconds) * 1000,
  };
  return { recording, metrics, toneMs, totalMs: model.endMs * model.agents.size, causes };
}

export interface Headline {
  readonly title: string;
  readonly reason: string;
}

const interruptionsIn = ({ causes }: Overview): number => causes.find(({ cause }) => cause === 'message')?.turns ?? 0;
const turnsIn = ({ causes }: Overview): number => causes.reduce((sum, { turns }) => sum + turns, 0);

function headlineOfOne(overview: Overview): Headline {
  const { toneMs, totalMs, metrics, causes, recording } = overview;
  const { agents } = recording.model;
  const [main] = causes;
  if (!main || totalMs === 0) return { title: 'No time has passed yet', reason: 'No decision has ended so far.' };
  if (agents.size === 1) {
    return {
      title: `One agent decided for ${seconds(toneMs.R + toneMs.I)}, ${percent((toneMs.R + toneMs.I) / totalMs)} of the mission`,
      reason: `It had nobody to wait for. Of its ${amount(turnsIn(overview), 'turn')}, ${figure(main.turns)} came because ${causeText(main)}.`,
    };
  }
  const lostMs = toneMs.W + toneMs.I + toneMs.frozen;
  const [culprit, caused = 0] = Object.entries(metrics.waitingCausedSeconds).sort((a, b) => b[1] - a[1])[0] ?? [];
  const heldUpMs = main.waitingMs + main.frozenMs;
  return {
    title: `${agents.size} agents spent ${percent(lostMs / totalMs)} of their time waiting, interrupted or frozen`,
    reason: [
      `The costliest turns were the ${figure(main.turns)} that came because ${causeText(main)}: they took ${seconds(main.decidingMs)}`,
      heldUpMs > 0 ? ` and held the others up for ${seconds(heldUpMs)}.` : '.',
      caused > 0 ? ` ${culprit} caused the most waiting.` : '',
      ' Times are summed over agents.',
    ].join(''),
  };
}

const causeText = ({ cause }: CauseCost): string =>
  cause === 'start' ? 'the episode began' : (causeNames[cause] ?? cause).toLowerCase();

function headlineOfTwo(first: Overview, second: Overview): Headline {
  const [more, less] = first.toneMs.W >= second.toneMs.W ? [first, second] : [second, first];
  const [name, otherName] = [more.recording.name, less.recording.name];
  if (more.toneMs.W === less.toneMs.W) {
    const outcome = ({ recording, metrics }: Overview): string =>
      `${recording.name} got ${percent(metrics.completionRate ?? 0)} done in ${amount(metrics.plannerCalls, 'planner call')}`;
    const reason =
      more.toneMs.W === 0 ? 'Nobody waited in either.' : `Agents waited ${seconds(more.toneMs.W)} in both.`;
    return { title: `${outcome(first)}; ${outcome(second)}`, reason };
  }
  const title = `Agents waited ${seconds(more.toneMs.W)} in all under ${name}, and ${seconds(less.toneMs.W)} under ${otherName}`;
  const { agents, clock } = less.recording.model;
  if (agents.size === 1)
    return { title, reason: `Under ${otherName} one agent decides alone, with nobody to wait for.` };
  if (!clock.worldStops)
    return { title, reason: `Under ${otherName} the world runs on while others decide, so nobody waits.` };
  const waitingFor = ({ causes }: Overview, cause: string): number =>
    causes.find((cost) => cost.cause === cause)?.waitingMs ?? 0;
  const gapOf = ({ cause, waitingMs }: CauseCost): number => waitingMs - waitingFor(less, cause);
  const main = more.causes.reduce((best, cost) => (gapOf(cost) > gapOf(best) ? cost : best));
  const gapMs = more.toneMs.W - less.toneMs.W;
  const gap = gapOf(main) >= gapMs ? 'the whole gap' : `${seconds(gapOf(main))} of the ${seconds(gapMs)} gap`;
  const rule = 'A ready agent waits until nobody is deciding.';
  return {
    title,
    reason:
      main.cause === 'message'
        ? `${rule} Messages interrupted agents ${amount(interruptionsIn(more), 'time')} under ${name} and ${figure(interruptionsIn(less))} under ${otherName}; waiting for them to decide again makes ${gap}.`
        : `${rule} Waiting for turns that came because ${causeText(main)} makes ${gap}.`,
  };
}

/** The main finding in words, worked out from the figures. */
export function headlineOf([first, second]: readonly Overview[]): Headline | undefined {
  return first && (second ? headlineOfTwo(first, second) : headlineOfOne(first));
}
