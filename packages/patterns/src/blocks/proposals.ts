import {
  type Agent,
  formatAction,
  type Intent,
  type Json,
  type Message,
  type MessageContent,
  type Plan,
  type Question,
  type Section,
} from '@teamgraph/core';
import { z } from 'zod';

/** What somebody suggests. It binds nobody, whoever reads it, until an agent accepts it. */
export interface Proposal {
  readonly text?: string;
  readonly intents?: readonly Intent[];
  /** For any of the group's robots. */
  readonly plans?: readonly Plan[];
}

/** A message that carries the proposal. Unlike a message's own intents, these are not taken on when it arrives. */
export function propose({ text, intents, plans }: Proposal): MessageContent {
  return { text, data: { proposal: { intents: intents ?? [], plans: plans ?? [] } as unknown as Json } };
}

/** The proposal that a message carries, if any. */
export function proposalIn(message: Message | MessageContent | undefined): Proposal | undefined {
  const { proposal } = (message?.data ?? {}) as { proposal?: Proposal };
  return proposal && { ...proposal, text: message?.text };
}

/** The proposal's plans for the agent's own robots. */
export function partOf({ robots }: Agent, { plans = [] }: Proposal): Plan[] {
  return plans.filter(({ robot }) => robots.some(({ id }) => id === robot));
}

/** Takes on the proposal's intents, and gives the agent's own part of its plans, for the turn to return. */
export function accept(agent: Agent, proposal: Proposal): Plan[] {
  agent.adopt(proposal.intents ?? []);
  return partOf(agent, proposal);
}

/** The proposal as a model reads it. */
export function describeProposal({ text, plans = [] }: Proposal): string {
  const lines = plans.map(
    ({ robot, actions, jobs }) =>
      `${robot}${jobs?.length ? ` (${jobs.join(', ')})` : ''}: ${actions.map(formatAction).join(', ') || 'holds still'}`,
  );
  return [...(text ? [text] : []), ...lines].join('\n');
}

const reviewSchema = z.object({ objections: z.array(z.string()) });

/** One planner call that checks the agent's own part of the proposal. It gives the objections, and none means that it agrees. */
export async function review(agent: Agent, proposal: Proposal): Promise<string[]> {
  const plans = partOf(agent, proposal);
  if (plans.every(({ actions }) => actions.length === 0)) return [];
  const question: Question<z.infer<typeof reviewSchema>> = {
    instruction:
      'Check the proposed plans for your own robots. List each action that would fail and why, or nothing if you agree.',
    schema: reviewSchema,
    review: { plans },
    rule: ({ observation }) => ({ objections: [...(observation.dryRun?.(plans) ?? [])] }),
  };
  const sections = (): Section[] => [{ title: 'Proposed plans', text: describeProposal({ plans: proposal.plans }) }];
  return (await agent.ask(question, { sections }))?.objections ?? [];
}
