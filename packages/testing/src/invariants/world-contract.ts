import {
  type Briefing,
  type Episode,
  EpisodeStop,
  type RobotId,
  type StepReport,
  validate,
  type World,
  type WorldContext,
} from '@teamgraph/core';
import { briefingSchema, jobSchema, progressSchema, stepReportSchema } from '@teamgraph/core/schemas';
import { z } from 'zod';
import { leadUp, record, stopIn, withWorld } from '../recording.ts';
import type { Finding, Invariant } from '../types.ts';
import { draftProblem, listingProblem } from './observation-contract.ts';

const jobsSchema = z.object({ jobs: z.array(jobSchema) });

function breach(code: string, message: string): never {
  throw new EpisodeStop('error', { code, message });
}

function requireShape(code: string, what: string, schema: z.ZodType, value: unknown): void {
  try {
    validate(schema, value);
  } catch (error) {
    breach(code, `${what}: ${(error as Error).message}`);
  }
}

/** The world's methods, each of which ends the episode if what it gives breaks the contract. */
function guarded(world: World, { teams }: WorldContext, briefing: Briefing): Partial<World> {
  const aborted = new Set<RobotId>();
  let justDone: NonNullable<StepReport['jobsDone']> = [];
  return {
    start(robot, action) {
      aborted.delete(robot);
      world.start(robot, action);
    },
    abort(robot) {
      aborted.add(robot);
      world.abort(robot);
    },
    async step(maxSteps) {
      const report = await world.step(maxSteps);
      requireShape('BAD_STEP_REPORT', 'step()', stepReportSchema, report);
      const ghost = report.ended?.find(({ robot }) => aborted.has(robot));
      if (ghost) breach('ABORT_REPORTED', `step() reported the end of an action of ${ghost.robot} that was aborted.`);
      const stranger = report.changes?.flatMap((change) => change.teams).find((team) => team >= teams.length);
      if (stranger) breach('BAD_STEP_REPORT', `step() gave a change to team ${stranger}, of ${teams.length} teams.`);
      justDone = report.jobsDone ?? [];
      return report;
    },
    progress() {
      const progress = world.progress();
      requireShape('BAD_PROGRESS', 'progress()', progressSchema, progress);
      return progress;
    },
    observe(team) {
      const observation = world.observe(team);
      const own = teams[team] ?? [];
      requireShape('BAD_OBSERVATION', `observe(${team})`, jobsSchema, { jobs: observation.jobs });
      const stale = justDone.find(({ job, by }) => own.some(({ id }) => id === by) && observation.job(job));
      const problem = stale
        ? `job "${stale.job}" is still listed, though ${stale.by} has just done it`
        : listingProblem(observation, own, briefing);
      if (problem) breach('BAD_OBSERVATION', `observe(${team}): ${problem}.`);
      const badDraft = draftProblem(observation, own);
      if (badDraft) breach('BAD_DRAFT', `A draft of team ${team}: ${badDraft}.`);
      return observation;
    },
  };
}

/** The first breach of the contract in one episode. */
export async function breachIn(episode: Episode): Promise<Finding | undefined> {
  const { briefing } = episode.task;
  const recording = await record(withWorld(episode, (world, context) => guarded(world, context, briefing)));
  const { events } = recording;
  const index = events.findIndex((event) => event.type === 'action' && event.error?.code === 'INVALID_ACTION');
  const invalid = events[index];
  if (invalid?.type !== 'action') return stopIn(recording);
  const message = `A draft gave an action that the briefing does not define: ${invalid.error?.message}`;
  return { code: 'BAD_DRAFT', message, events: leadUp(events.slice(0, index + 1)) };
}

export const hasSoundBriefing: Invariant = async ({ task }) => {
  try {
    validate(z.object({ briefing: briefingSchema }), task);
    return undefined;
  } catch (error) {
    return { code: 'BAD_BRIEFING', message: (error as Error).message, events: [] };
  }
};
