import { definePlanner, type Outcome, type Planner, requestFacts } from '@teamgraph/core';
import { optionsSchemaOf } from './options.ts';
import type { Session } from './session.ts';

/** The connection keeps its own watch, which does not count the time that a request spends behind others. */
const NO_TIMEOUT_SECONDS = 86_400;

export function plannerOf(running: () => Session<'planner'>): Planner {
  const { name, version, options } = running().about;
  return definePlanner({
    name,
    version,
    options: optionsSchemaOf(options),
    timeoutSeconds: NO_TIMEOUT_SECONDS,
    async plan(request, context) {
      const session = running();
      const loan = session.handles.open();
      const { seed, requestIndex } = context;
      try {
        const lent = loan.lend('request', { request, context });
        const params = { request: lent, facts: requestFacts(request), options: context.options, seed, requestIndex };
        return (await session.call('planner.plan', params)) as Outcome;
      } finally {
        loan.end();
      }
    },
  });
}
