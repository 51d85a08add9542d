import type { Pattern } from '@teamgraph/core';
import { centralized } from './centralized.ts';
import { chain } from './chain.ts';
import { convention } from './convention.ts';
import { individual } from './individual.ts';
import { lease } from './lease/lease.ts';
import { comuros, orchestrator, orchestratorBelief, spineHt } from './orchestrator/index.ts';
import { cbba } from './published/cbba.ts';
import { coela } from './published/coela.ts';
import { dmas } from './published/dmas.ts';
import { hmas2 } from './published/hmas-2.ts';
import { roco } from './published/roco.ts';
import { scheduler } from './scheduler/scheduler.ts';
import { shape } from './shape.ts';
import { sharedChannel } from './shared-channel.ts';

export * from './blocks/assignment.ts';
export * from './blocks/conversation.ts';
export * from './blocks/jobs.ts';
export * from './blocks/meeting.ts';
export * from './blocks/proposals.ts';
export * from './blocks/sharing.ts';
export * from './blocks/topologies.ts';
export * from './orchestrator/index.ts';
export {
  cbba,
  centralized,
  chain,
  coela,
  convention,
  dmas,
  hmas2,
  individual,
  lease,
  roco,
  scheduler,
  shape,
  sharedChannel,
};

export const builtInPatterns: readonly Pattern[] = [
  individual,
  centralized,
  chain,
  shape,
  sharedChannel,
  orchestrator,
  spineHt,
  comuros,
  lease,
  orchestratorBelief,
  dmas,
  hmas2,
  roco,
  coela,
  cbba,
  convention,
  scheduler,
];
