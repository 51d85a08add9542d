import type { NetworkConditions } from '../../contracts/network.ts';
import type { FullSettings } from '../../settings.ts';

/** Whether a transmission may fail to arrive. */
export function isLossy({ messageLoss, radioRangeMetres, outages }: FullSettings): boolean {
  return messageLoss > 0 || radioRangeMetres !== undefined || Boolean(outages?.length);
}

export function conditionsOf(settings: FullSettings): NetworkConditions {
  const { messageDelaySeconds: delaySeconds, bytesPerSecond, resendSeconds, robotLinks = 'perfect' } = settings;
  const isPerfect = !isLossy(settings) && delaySeconds === 0 && bytesPerSecond === undefined;
  return { isPerfect, delaySeconds, resendSeconds, radioRangeMetres: settings.radioRangeMetres, robotLinks };
}

/** How long it takes to conclude that something was lost, for the traffic that repairs itself in any case. */
export function repairSeconds({ resendSeconds, delaySeconds }: NetworkConditions): number {
  return resendSeconds ?? Math.max(1, 4 * delaySeconds);
}
