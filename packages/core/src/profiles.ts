import type { Settings } from './settings.ts';

/** Named sets of defaults. A profile comes before a pattern's own defaults, and after what the user sets. */
export const profiles: Readonly<Record<NonNullable<Settings['profile']>, Settings>> = {
  paper: {},
  field: {
    worldStops: false,
    latency: 'tokens',
    planLevel: 'jobs',
    planLength: 'unlimited',
    replan: 'job',
    waits: 'until',
    precheck: true,
    knowledge: 'local',
    varyLayout: true,
    robotMetresPerSecond: 0.5,
    handActionSeconds: 5,
    actionFailureRate: 0.05,
    messageLoss: 0.05,
    messageDelaySeconds: 0.1,
    resendSeconds: 1,
    robotLinks: 'radio',
  },
};

/** The settings with their profile's defaults filled in. */
export function withProfile(settings: Settings): Settings {
  const given = Object.entries(settings).filter(([, value]) => value !== undefined);
  return { ...profiles[settings.profile ?? 'paper'], ...Object.fromEntries(given) };
}
