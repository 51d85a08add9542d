import { setFlagsFromString } from 'node:v8';

/** From here on V8 has a quick compiler between its slowest code and its best. */
const FIRST_NODE_WITH_MAGLEV = 24;

/**
 * Makes V8 optimise in smaller pieces, since every worker thread compiles the simulation for itself. On Node 20 this
 * saves 30% of the processor time of the sweep that `npm run benchmark -- throughput` times.
 */
export function optimiseSparingly(): void {
  if (Number.parseInt(process.versions.node, 10) >= FIRST_NODE_WITH_MAGLEV) return;
  setFlagsFromString('--no-turbo-loop-peeling');
  setFlagsFromString('--max-inlined-bytecode-size=150');
  setFlagsFromString('--max-inlined-bytecode-size-cumulative=300');
}
