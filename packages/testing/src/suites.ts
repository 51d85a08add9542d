import { survivesBadNetwork } from './invariants/bad-network.ts';
import { repeatsItself } from './invariants/determinism.ts';
import { endsWithinBudgets, makesProgress } from './invariants/ending.ts';
import { sharesOnlyByNetwork } from './invariants/shared-state.ts';
import { requestsHoldStill } from './invariants/snapshots.ts';
import { neverStalls } from './invariants/stall.ts';
import { starvesNobody } from './invariants/starvation.ts';
import { breachIn, hasSoundBriefing } from './invariants/world-contract.ts';
import { forgetsAbortedActions, isUnchangedByObserving, survivesBadActions } from './invariants/world-probes.ts';
import type { Suite } from './search.ts';

export const patternSuite: Suite = {
  invariants: [endsWithinBudgets, repeatsItself, starvesNobody, neverStalls, survivesBadNetwork, sharesOnlyByNetwork],
  robots: () => [3, 6, 9, 15],
};

export const environmentSuite: Suite = {
  invariants: [
    hasSoundBriefing,
    breachIn,
    repeatsItself,
    makesProgress,
    forgetsAbortedActions,
    survivesBadActions,
    isUnchangedByObserving,
    requestsHoldStill,
  ],
  robots: ({ task }) => [task.defaultRobots, 2 * task.defaultRobots],
};
