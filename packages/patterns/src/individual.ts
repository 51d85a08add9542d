import { definePattern } from '@teamgraph/core';

export const individual = definePattern({
  name: 'individual',
  description: 'Every agent plans alone, and no message is ever sent',
  links: false,
  async turn(agent) {
    const { plans } = await agent.decide();
    return plans;
  },
});
