import { definePattern, type MessageContent, ring, z } from 'teamgraph';

const rumourSchema = z.object({ id: z.string(), hops: z.int() });

export default definePattern({
  name: 'gossip',
  description: 'Agents on a ring tell their two neighbours what they take, and pass on what they hear',
  links: ring,
  options: z.strictObject({ maxHops: z.int().min(1).default(8).describe('How far a rumour travels') }),
  memory: () => ({ known: new Set<string>(), lastClaims: '' }),
  async turn(agent, { options, memory }) {
    const spread = (content: MessageContent, id: string, hops: number, source?: string): void => {
      if (memory.known.has(id) || hops > options.maxHops) return;
      memory.known.add(id);
      const listeners = agent.neighbours.filter((peer) => peer.id !== source);
      agent.send(listeners, { ...content, data: { id, hops } });
    };
    for (const message of agent.read()) {
      const { id, hops } = rumourSchema.parse(message.data);
      spread(message, id, hops + 1, message.from);
    }

    const { plans, message } = await agent.decide({ message: 'Say which jobs you take and which you give up.' });
    // Only news is told, or the ring would never fall quiet.
    const claims = String(message?.intents?.flatMap(({ kind, job }) => (kind === 'claim' ? job : [])).sort());
    if (message?.intents?.length && claims !== memory.lastClaims)
      spread(message, `${agent.id}/${memory.known.size}`, 1);
    memory.lastClaims = claims;
    return plans;
  },
});
