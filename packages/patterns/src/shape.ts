import { definePattern } from '@teamgraph/core';
import { withSharedGraph } from './blocks/sharing.ts';

export const shape = definePattern({
  name: 'shape',
  description: 'Agents share a task graph, and notify only those who should think again',
  async turn(agent) {
    const { plans } = await withSharedGraph(agent, { staleWrites: 'fork' }).decide();
    return plans;
  },
});
