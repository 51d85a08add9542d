import { type Agent, definePattern, type Peer, type TurnResult } from '@teamgraph/core';
import { callsForRound, isCheckDue } from './calls-for-round.ts';
import { awaitPositions, coordinate, isAllInHand, noteSilence, probeOverdue } from './coordinator.ts';
import { createMemory, type Memory } from './memory.ts';
import { askCoordinator, coordinatorOf, sendStatus, takeMail } from './messages.ts';
import { alarmStepsOf, type Options, optionsSchema } from './options.ts';
import { plan, plannable, robotsToPlan, stops } from './own-work.ts';
import { adoptWork, readWork } from './work.ts';

function forgetOld<Key>(steps: Map<Key, number>, beforeStep: number): void {
  for (const [key, step] of steps) if (step <= beforeStep) steps.delete(key);
}

/** Asks each agent ahead of it in turn, until one answers. Gives the one that did, or else this agent. */
async function findCoordinator(agent: Agent, memory: Memory, mayWait: boolean): Promise<Peer> {
  for (;;) {
    const coordinator = coordinatorOf(agent, memory);
    if (coordinator.id === agent.id || (await askCoordinator(agent, memory, coordinator, mayWait))) return coordinator;
  }
}

/** Gets a round held if the agent's news calls for one, and holds one if that falls to it. */
async function seeToRound(agent: Agent, options: Options, memory: Memory): Promise<void> {
  const { causes, jobsDone } = agent.news;
  const isStart = causes.includes('start');
  const hasWorkToPlan = robotsToPlan(agent, plannable(agent, memory, options), memory).length > 0;
  const hasNews = [noteSilence(agent, memory), callsForRound(agent, memory), isStart].includes(true);
  const isChecking = isCheckDue(agent, memory);
  if (hasNews || isChecking)
    memory.checkStep = Math.max(memory.work.checkStep, agent.step + alarmStepsOf(agent, options));
  const coordinator = hasNews || isChecking ? await findCoordinator(agent, memory, !hasWorkToPlan) : undefined;
  if (coordinator?.id === agent.id || memory.askers.size > 0) {
    if (isStart) await awaitPositions(agent, memory);
    else if (options.probe) probeOverdue(agent, memory, options);
    if (hasNews || memory.askers.size > 0 || !isAllInHand(agent, memory, options)) coordinate(agent, memory, options);
  } else if (!coordinator && jobsDone.length > 0 && agent.observation.facts) {
    const { id } = coordinatorOf(agent, memory);
    if (id !== agent.id) sendStatus(agent, memory, id, false);
  }
}

async function takeTurn(agent: Agent, options: Options, memory: Memory): Promise<TurnResult> {
  const alarmSteps = alarmStepsOf(agent, options);
  forgetOld(memory.declinedSteps, agent.step - alarmSteps);
  forgetOld(memory.silentSteps, agent.step - 2 * agent.briefing.idleSteps);
  // What arrives in this same instant is then served by one round. Nothing depends on its having come.
  await agent.pause(0);
  takeMail(agent, memory, agent.read());
  adoptWork(memory, readWork(agent, agent.id));
  await seeToRound(agent, options, memory);

  agent.sleep(memory.checkStep > agent.step ? memory.checkStep - agent.step : alarmSteps);
  const bookings = plannable(agent, memory, options);
  const isRoutine = agent.news.causes.every((cause) => ['job-done', 'idle', 'cadence'].includes(cause));
  if (robotsToPlan(agent, bookings, memory).length === 0 && (options.sleep || isRoutine)) return stops(agent, bookings);
  return plan(agent, bookings, memory, options);
}

export const lease = definePattern({
  name: 'lease',
  description: 'The first agent in reach searches for a schedule and leases it out, and each plans only its own jobs',
  version: 3,
  loop: { planLength: 'unlimited', replan: 'job', waits: 'until', precheck: true },
  options: optionsSchema,
  triggers: ({ checkSteps }) => ({ everySteps: checkSteps, jobDone: true, failure: true, change: () => true }),
  memory: createMemory,
  turn: (agent, { options, memory }) => takeTurn(agent, options, memory),
});
