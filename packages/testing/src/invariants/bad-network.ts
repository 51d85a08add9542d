import type { Episode, Settings } from '@teamgraph/core';
import { plainRecording, stopIn } from '../recording.ts';
import type { Finding, Invariant } from '../types.ts';
import { neverStalls } from './stall.ts';

const NETWORK_KEYS = [
  'messageLoss',
  'messageDelaySeconds',
  'bytesPerSecond',
  'radioRangeMetres',
  'outages',
  'resendSeconds',
  'profile',
] as const satisfies readonly (keyof Settings)[];

/** Work that waits for a lost message is a cost of the design, and one that a study may set out to measure. */
async function stallWarning(episode: Episode): Promise<Finding | undefined> {
  const stall = await neverStalls(episode);
  return stall && { ...stall, code: 'STALLS_ON_LOSS', isWarning: true };
}

/** A pattern neither hangs nor throws when transmissions are lost or late and the agents are split for a while. */
export const survivesBadNetwork: Invariant = async (given) => {
  const { result, events } = await plainRecording(given);
  const isAlone = events.some((event) => event.type === 'start' && event.teams.length === 1);
  // Whoever names a condition has chosen the network to be checked on.
  if (isAlone || NETWORK_KEYS.some((key) => given.settings?.[key] !== undefined)) return undefined;
  const untilStep = Math.max(1, Math.round(result.metrics.steps / 2));
  const network = { messageLoss: 0.3, messageDelaySeconds: 0.2, outages: [{ groups: 'halves' as const, untilStep }] };
  const episode: Episode = { ...given, settings: { ...given.settings, ...network } };
  const finding = stopIn(await plainRecording(episode)) ?? (await stallWarning(episode));
  const flags = Object.entries(network).map(([key, value]) => `--set '${key}=${JSON.stringify(value)}'`);
  return finding && { ...finding, message: `On a lossy, split network (${flags.join(' ')}): ${finding.message}` };
};
