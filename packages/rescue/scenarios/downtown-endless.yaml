# Never runs down: groups keep arriving, and fires ignite at random, spread and burn out.
extends: downtown
maxSteps: 20000
people: { untilStep: never, exactCount: false }
fire: { ignitions: [], ignitionsPerStep: 0.004, burnSteps: 300, sameInEverySeed: false }
