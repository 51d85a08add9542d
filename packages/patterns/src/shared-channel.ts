import { definePattern } from '@teamgraph/core';
import { withSharedBoard } from './blocks/sharing.ts';

export const sharedChannel = definePattern({
  name: 'shared-channel',
  description: 'As shape, with a board of posts in place of the task graph',
  async turn(agent) {
    const { plans } = await withSharedBoard(agent).decide();
    return plans;
  },
});
