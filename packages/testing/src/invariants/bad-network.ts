import type { Episode, Settings } from '@teamgraph/core';
import { plainRecording, stopIn } from '../recording.ts';
import type { Invariant } from '../types.ts';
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

/** A pattern neither hangs, throws nor stalls when transmissions are lost or late and the agents are split for a while. */
export const survivesBadNetwork: Invariant = async (given) => {
  const { result, events } = await plainRecording(given);
  const isAlone = events.some((event) => event.type === 'start' && event.teams.length === 1);
  // Whoever names a condition has chosen the network to be checked on.
  if (isAlone || NETWORK_KEYS.some((key) => given.settings?.[key] !== undefined)) return undefined;
  const untilStep = Math.max(1, Math.round(result.metrics.steps / 2));
  const network = { messageLoss: 0.3, messageDelaySeconds: 0.2, outages: [{ groups: 'halves' as const, untilStep }] };
  const episode: Episode = { ...given, settings: { ...given.settings, ...network } };
  const finding = stopIn(await plainRecording(episode)) ?? (await neverStalls(episode));
  const flags = Object.entries(network).map(([key, value]) => `--set '${key}=${JSON.stringify(value)}'`);
  return finding && { ...finding, message: `On a lossy, split network (${flags.join(' ')}): ${finding.message}` };
};
