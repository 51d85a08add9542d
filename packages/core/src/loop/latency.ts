import { randomLogNormal } from 'd3-random';
import type { ModelCall } from '../contracts/planner.ts';
import { createRandom } from '../random.ts';
import type { FullSettings } from '../settings.ts';

/** The seconds that each of one agent's calls is charged on the virtual clock. */
export function latencyModel(settings: FullSettings, seed: number, agentIndex: number): (call: ModelCall) => number {
  const { latency, latencyMedianSeconds, latencySigma } = settings;
  if (typeof latency === 'number') return () => latency;
  if (latency === 'tokens') {
    return ({ inputTokens, cachedTokens, outputTokens }) => {
      if (inputTokens === null || outputTokens === null) {
        throw new Error('latency "tokens" needs token counts, and the call had none. For rules, set countTokens');
      }
      const readSeconds = (inputTokens - (cachedTokens ?? 0)) / settings.inputTokensPerSecond;
      return settings.latencyBaseSeconds + readSeconds + outputTokens / settings.outputTokensPerSecond;
    };
  }
  const { next } = createRandom(seed, `latency/${agentIndex}`);
  const draw = randomLogNormal.source(next)(Math.log(latencyMedianSeconds), latencySigma);
  return (call) => (latency === 'measured' ? call.measuredSeconds : undefined) ?? draw();
}
