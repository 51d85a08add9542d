import { randomLogNormal } from 'd3-random';
import type { ModelCall } from '../../contracts/planner.ts';
import { createRandom } from '../../random.ts';
import type { FullSettings } from '../../settings.ts';

/** What one request will be charged on the virtual clock. */
export interface Tariff {
  /** Known before the reply. */
  readonly atLeastSeconds: number;
  /** For the model call with this index among those made for the request. */
  seconds(call: ModelCall, index: number): number;
}

/** Gives the tariffs of one agent's requests, in turn. */
export function tariffs(settings: FullSettings, seed: number, agentIndex: number): () => Tariff {
  const { latency, latencyMedianSeconds, latencySigma, latencyBaseSeconds } = settings;
  if (typeof latency === 'number') return () => ({ atLeastSeconds: latency, seconds: () => latency });
  if (latency === 'tokens') {
    const seconds = ({ inputTokens, cachedTokens, outputTokens }: ModelCall): number => {
      if (inputTokens === null || outputTokens === null) {
        throw new Error('latency "tokens" needs token counts, and the call had none. For rules, set countTokens');
      }
      const readSeconds = (inputTokens - (cachedTokens ?? 0)) / settings.inputTokensPerSecond;
      return latencyBaseSeconds + readSeconds + outputTokens / settings.outputTokensPerSecond;
    };
    return () => ({ atLeastSeconds: latencyBaseSeconds, seconds });
  }
  const { next } = createRandom(seed, `latency/${agentIndex}`);
  const draw = randomLogNormal.source(next)(Math.log(latencyMedianSeconds), latencySigma);
  if (latency === 'measured') return () => ({ atLeastSeconds: 0, seconds: (call) => call.measuredSeconds ?? draw() });
  return () => {
    const first = draw();
    return { atLeastSeconds: first, seconds: (_, index) => (index === 0 ? first : draw()) };
  };
}
