import type { Job } from '@teamgraph/core';
import type { JobSpec } from '../goals/goals.ts';
import { rolesFor } from '../model/crews.ts';
import type { Entity } from '../model/state.ts';
import type { TeamView } from '../world/state.ts';

/** A job as the contract gives it. Its crew is the one that can take the object over from `holder`, if there is one. */
export function jobOf(
  { fleet, jobs, types }: Pick<TeamView, 'fleet' | 'jobs' | 'types'>,
  spec: JobSpec,
  holder: Entity | undefined,
  isBound = true,
): Job {
  const { id, text, object, demand, releaseStep, deadlineStep } = spec;
  const isWithPair = holder?.kind === 'robot' && (holder.type.carries || !holder.type.movesWhileHolding);
  // With every fitting robot broken, the job still names what it would take.
  const roles = fleet.roles(demand, isWithPair && demand !== 'hand') ?? rolesFor(types, demand) ?? [];
  const heldBy = holder?.kind === 'robot' && isBound ? [holder.id] : undefined;
  const after = jobs.awaitedIds(spec);
  return {
    id,
    goal: text,
    roles,
    uses: [object.id],
    after,
    heldBy,
    releaseStep: releaseStep || undefined,
    deadlineStep,
  };
}
