import { anyOf, betweenLeaders, centralized, definePattern, leadersOf, squadOf, withinSquads, z } from 'teamgraph';

export default definePattern({
  name: 'hierarchy',
  description: 'Centralized squads, whose leaders share a task graph',
  options: z.strictObject({ squadSize: z.int().min(1).default(2).describe('Agents in a squad, its leader included') }),
  links: (from, to, size, { squadSize }) => anyOf(withinSquads(squadSize), betweenLeaders(squadSize))(from, to, size),
  turn(agent, { options: { squadSize } }) {
    // Within its squad an agent has new indices, so the squad's first agent is the leader that `centralized` expects.
    const squad = agent.within(squadOf(agent, squadSize));
    if (squad.index > 0) return squad.run(centralized);

    // Every decision that `centralized` asks of a leader also shows the leaders' graph, and may notify the others.
    const council = agent.within(leadersOf(agent, squadSize));
    return squad.with({ graph: council.graph({ staleWrites: 'fork' }), notify: council.others }).run(centralized);
  },
});
