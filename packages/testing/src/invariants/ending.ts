import { leadUp, plainRecording, type Recording, record, stopIn } from '../recording.ts';
import type { Invariant } from '../types.ts';

/** In a world of chance, one seed may simply be unlucky. */
const SECOND_CHANCES = 3;

/** The loop does not have to stop the episode, and no agent notifies more often than its budget allows. */
export const endsWithinBudgets: Invariant = async (episode) => {
  const recording = await plainRecording(episode);
  const { events } = recording;
  const index = events.findIndex((event) => event.type === 'refusal' && event.code === 'OVER_BUDGET');
  const refusal = events[index];
  if (refusal?.type !== 'refusal') return stopIn(recording);
  return {
    code: refusal.code,
    message: `${refusal.agent} overdrew its notify budget. ${refusal.message} One notify() can name any set of agents.`,
    events: leadUp(events.slice(0, index + 1), [refusal.agent]),
  };
};

function hasProgressed({ events, result }: Recording): boolean {
  const rates = events.flatMap((event) => (event.type === 'progress' ? (event.completionRate ?? []) : []));
  const hasRisen = rates.some((rate) => rate > (rates[0] ?? 0));
  return result.end === 'completed' || hasRisen || events.some(({ type }) => type === 'job');
}

/** The rule-based planner gets something done, so the world's jobs, drafts and actions fit together. */
export const makesProgress: Invariant = async (episode) => {
  const recording = await plainRecording(episode);
  if (hasProgressed(recording)) return undefined;
  for (let offset = 1; offset <= SECOND_CHANCES; offset++) {
    if (hasProgressed(await record({ ...episode, seed: (episode.seed ?? 1) + offset }))) return undefined;
  }
  const { events, result } = recording;
  const failed = events.findLast((event) => event.type === 'action' && event.error);
  const hasActed = events.some(({ type }) => type === 'action');
  const hint =
    failed?.type === 'action'
      ? `The last action to fail said ${failed.error?.code}: ${failed.error?.message}`
      : hasActed
        ? 'No action failed: see that actions end, and that a job’s actions finish it.'
        : 'No action was planned: see that observe() lists jobs, and that a draft gives a finite cost and actions.';
  const message = `No job was done in ${result.metrics.steps} steps, nor on the next ${SECOND_CHANCES} seeds. ${hint}`;
  return { code: 'NO_PROGRESS', message, events: leadUp(events) };
};
