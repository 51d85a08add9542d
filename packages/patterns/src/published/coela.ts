import { definePattern, type MessageContent, type Question } from '@teamgraph/core';
import { z } from 'zod';

/** As many lines of the dialogue as the authors' agent remembers. */
const LINES_REMEMBERED = 3;
/** No message interrupts, so an agent with nothing to do looks for some this often in each idle time. */
const LOOKS_PER_IDLE_TIME = 20;

const choiceSchema = z.object({ send: z.boolean() });

/** The rule sends a draft that holds news: other claims than the last message, or something seen. */
function sendOrAct(draft: MessageContent, lastSent: string): Question<z.infer<typeof choiceSchema>> {
  return {
    instruction: `You have drafted this message: ${JSON.stringify(draft.text)}. Is it worth sending, or do you just act?`,
    schema: choiceSchema,
    rule: ({ untoldFacts }) => ({ send: claimsIn(draft) !== lastSent || Boolean(untoldFacts?.length) }),
  };
}

function claimsIn({ intents = [] }: MessageContent): string {
  return String(intents.flatMap(({ kind, job }) => (kind === 'claim' ? job : [])).sort());
}

/** Zhang et al., arXiv 2307.02485. */
export const coela = definePattern({
  name: 'coela',
  description: 'An agent drafts a message, and then chooses between sending it and acting',
  memory: () => ({ dialogue: [] as string[], lastSent: '', plannedStep: 0 }),
  async turn(agent, { memory }) {
    const { idleSteps } = agent.briefing;
    const heard = agent.read();
    const isOnlyLooking =
      agent.news.causes.every((cause) => cause === 'idle') && agent.step - memory.plannedStep < idleSteps;
    agent.sleep(idleSteps / LOOKS_PER_IDLE_TIME);
    if (isOnlyLooking && heard.length === 0) return [];

    memory.plannedStep = agent.step;
    const remember = (line: string): void => {
      memory.dialogue = [...memory.dialogue, line].slice(-LINES_REMEMBERED);
    };
    const sections = () => [{ title: 'Dialogue so far', text: memory.dialogue.join('\n') }];
    if (agent.others.length > 0) {
      const instruction =
        'Draft a short message that would help the others: what you have found, and what you will do.';
      const { message: draft } = await agent.decide({ plans: false, message: instruction, sections });
      for (const { from, text } of [...heard, ...agent.read()]) remember(`${from}: ${text}`);
      if (draft && (await agent.ask(sendOrAct(draft, memory.lastSent), { sections }))?.send) {
        agent.send(agent.others, draft, { interrupt: false });
        remember(`${agent.id}: ${draft.text}`);
        memory.lastSent = claimsIn(draft);
      }
    }
    return (await agent.decide({ sections })).plans;
  },
});
