import type { Cause, Metrics } from '@teamgraph/core';
import type { CauseCost } from '../episode/cause-costs.ts';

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

const costOf = ({ waitingMs, decidingMs, frozenMs }: CauseCost): number => waitingMs + decidingMs + frozenMs;

export function overviewOf(recording: Recording): Overview {
  const { model } = recording;
  const metrics = model.metrics();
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
      caused > 0
        ? ` ${culprit} kept the others ${toneMs.W === 0 ? 'listening' : metrics.listeningSeconds > 0 ? 'waiting or listening' : 'waiting'} the longest.`
        : '',
      ' Times are summed over agents.',
    ].join(''),
  };
}

const causeText = ({ cause }: CauseCost): string =>
  cause === 'start' ? 'the episode began' : (causeNames[cause] ?? cause).toLowerCase();

interface TimeSpent {
  readonly ms: number;
  readonly turns: number;
}

/** What the turns of one cause cost the average agent, by deciding, waiting and standing frozen. */
function spentOn({ causes, recording }: Overview, cause: Cause): TimeSpent {
  const cost = causes.find((one) => one.cause === cause);
  return { ms: cost ? costOf(cost) / recording.model.agents.size : 0, turns: cost?.turns ?? 0 };
}

/** Those costs and the time executing add up to the mission, so their differences add up to the gap. */
function largestCause(slower: Overview, faster: Overview): string {
  const both = [slower, faster] as const;
  const against = (texts: readonly string[]): string =>
    `${texts[0]} under ${slower.recording.name} and ${texts[1]} under ${faster.recording.name}`;
  const executingMs = both.map(({ toneMs, recording }) => toneMs.X / recording.model.agents.size);
  const gaps = [
    {
      ms: (executingMs[0] ?? 0) - (executingMs[1] ?? 0),
      text: `executing, which took ${against(executingMs.map(seconds))}`,
    },
    ...slower.causes.map((cost) => {
      const [own, other] = [spentOn(slower, cost.cause), spentOn(faster, cost.cause)];
      const turns = against([figure(own.turns), figure(other.turns)]);
      return {
        ms: own.ms - other.ms,
        text: `turns that came because ${causeText(cost)}, its own or others’. There were ${turns}`,
      };
    }),
  ];
  const main = gaps.reduce((best, gap) => (gap.ms > best.ms ? gap : best));
  return `The largest cause: the average agent spent ${seconds(main.ms)} more on ${main.text}.`;
}

function headlineOfTwo(first: Overview, second: Overview): Headline {
  const lengthOf = ({ recording }: Overview): number => recording.model.endMs;
  const [faster, slower] = lengthOf(first) <= lengthOf(second) ? [first, second] : [second, first];
  const gapMs = lengthOf(slower) - lengthOf(faster);
  const reason = gapMs > 0 ? largestCause(slower, faster) : '';
  if (gapMs > 0 && [first, second].every(({ recording }) => recording.model.end?.end === 'completed')) {
    const [fast, slow] = [faster, slower].map((one) => seconds(lengthOf(one)));
    return {
      title: `${faster.recording.name} was faster than ${slower.recording.name} by ${seconds(gapMs)}: ${fast} against ${slow}`,
      reason,
    };
  }
  const outcome = (one: Overview): string =>
    `${one.recording.name} got ${percent(one.metrics.completionRate ?? 0)} done in ${seconds(lengthOf(one))}`;
  return {
    title: `${outcome(first)}; ${outcome(second)}`,
    reason:
      gapMs > 0 ? `${slower.recording.name} ran ${seconds(gapMs)} longer. ${reason}` : 'Both ran for the same time.',
  };
}

/** The main finding in words, worked out from the figures. */
export function headlineOf([first, second]: readonly Overview[]): Headline | undefined {
  return first && (second ? headlineOfTwo(first, second) : headlineOfOne(first));
}
