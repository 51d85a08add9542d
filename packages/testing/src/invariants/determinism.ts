import { firstDifference, plainRecording, record } from '../recording.ts';
import type { Invariant } from '../types.ts';

interface Suspect {
  readonly name: string;
  readonly stack: string;
}

const unseededSources = [
  ['Math.random()', Math, 'random'],
  ['Date.now()', Date, 'now'],
  ['performance.now()', performance, 'now'],
] as const;

/** One for each run that is being watched, since checks may run side by side. */
const watchers = new Set<(suspect: Suspect) => void>();
let restorers: (() => void)[] = [];

/** Passes every call on unchanged. Libraries use these sources for ids and timers, and are not suspected. */
function spyOn(name: string, owner: object, key: string): () => void {
  const methods = owner as Record<string, () => number>;
  const original = methods[key] as () => number;
  methods[key] = () => {
    const frames = (new Error().stack ?? '').split('\n').slice(2);
    if (!/node_modules|node:/.test(frames[0] ?? ''))
      for (const tell of watchers) tell({ name, stack: frames.join('\n') });
    return original.call(owner);
  };
  return () => {
    methods[key] = original;
  };
}

/** Runs the work, and gives the first call that it made to an unseeded source. */
async function suspectIn(work: () => Promise<unknown>): Promise<Suspect | undefined> {
  let first: Suspect | undefined;
  const tell = (suspect: Suspect): void => {
    first ??= suspect;
  };
  if (watchers.size === 0) restorers = unseededSources.map(([name, owner, key]) => spyOn(name, owner, key));
  watchers.add(tell);
  try {
    await work();
  } finally {
    watchers.delete(tell);
    if (watchers.size === 0) for (const restore of restorers) restore();
  }
  return first;
}

/** One seed gives one trace. */
export const repeatsItself: Invariant = async (episode) => {
  const difference = firstDifference(await plainRecording(episode), await record(episode));
  if (!difference) return undefined;
  const suspect = await suspectIn(() => record(episode));
  const cause = suspect
    ? `It calls ${suspect.name}`
    : 'Look for state that outlives an episode, such as a variable at the top of the file, or for the wall clock';
  const repair =
    'A pattern has agent.random, agent.seconds and memory(); a world has context.random() and what create() makes';
  const message = `Two runs of one seed differ. ${cause}. ${repair}.`;
  return { code: 'NON_DETERMINISTIC', message, ...difference, stack: suspect?.stack };
};
