import type { Settings } from '@teamgraph/core';
import { builtInPatterns } from '@teamgraph/patterns';
import { describe, expect, test } from 'vitest';
import { play } from './helpers.ts';

describe.each<[string, Settings]>([
  ['the field profile', { profile: 'field', latency: 'seeded' }],
  ['a lossy, short radio', { robotLinks: 'radio', radioRangeMetres: 1000, messageLoss: 0.3, resendSeconds: 20 }],
])('under %s', (_name, settings) => {
  test.each(builtInPatterns.map((pattern) => [pattern.name, pattern] as const))(
    '%s rescues people',
    async (_, pattern) => {
      const { end, stop, metrics } = await play('downtown', {
        pattern,
        robots: 9,
        seed: 2,
        settings: { ...settings, maxSteps: 300 },
      });
      expect([end, stop]).toEqual(['step-limit', undefined]);
      expect(metrics.completionRate).toBeGreaterThan(0);
    },
  );
});
