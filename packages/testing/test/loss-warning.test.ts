import { assignmentOf, definePattern, openJobs, ownFocus } from 'teamgraph';
import { checkPattern, formatCheck } from 'teamgraph/testing';
import { expect, test } from 'vitest';

test('a pattern that stalls only when its messages are lost passes, with a warning', async () => {
  const dealsOnce = definePattern({
    name: 'deals-once',
    async turn(agent) {
      const jobs = agent.index === 0 ? openJobs(agent) : [];
      const intents = jobs.flatMap((job, index) => assignmentOf(agent, job, agent.group[index % 3]));
      agent.adopt(intents);
      if (intents.length > 0) agent.send(agent.others, { intents });
      return (await agent.decide({ focus: ownFocus(agent) })).plans;
    },
  });
  const report = await checkPattern(dealsOnce, { tasks: 'merom/hl', robots: 9, seeds: 1 });
  expect(report).toMatchObject({ ok: true, failures: [], warnings: [{ code: 'STALLS_ON_LOSS' }] });
  expect(formatCheck(report)).toMatch(/^warning: STALLS_ON_LOSS: On a lossy, split network/);
});
