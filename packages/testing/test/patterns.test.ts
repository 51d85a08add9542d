import { builtInPatterns, definePattern, ring, z } from 'teamgraph';
import { checkPattern, formatCheck } from 'teamgraph/testing';
import { describe, expect, test } from 'vitest';

const quick = { tasks: 'merom/hh', seeds: 1 };
const alone = async (agent) => (await agent.decide()).plans;

/** The only failure of a pattern that is broken on purpose. */
async function failureOf(turn, more = {}, options = {}) {
  const report = await checkPattern(definePattern({ name: 'broken', turn, ...more }), { ...quick, ...options });
  expect(report.ok).toBe(false);
  expect(report.failures).toHaveLength(1);
  return { ...report.failures[0], text: formatCheck(report) };
}

/** Runs `before` at each turn, and then plans alone. */
const after = (before) => async (agent) => {
  await before(agent);
  return alone(agent);
};

test.each(builtInPatterns)('$name passes in both worlds', async (pattern) => {
  const report = await checkPattern(pattern, { seeds: [11], robots: [3, 15] });
  expect(report, formatCheck(report)).toMatchObject({ ok: true, cases: 10 });
  expect(report.warnings).toBeUndefined();
});

describe('a broken pattern', () => {
  test('deadlocks, with the circle, the seed and the events that led to it', async () => {
    const failure = await failureOf(after((agent) => agent.hear(agent.others.at(0))));
    expect(failure).toMatchObject({ code: 'DEADLOCK', trial: { task: 'merom/hh', seed: 1 } });
    expect(failure.message).toMatch(/agent_\d waits for agent_\d waits for agent_\d/);
    expect(failure.events.at(-1)).toContain('agent_1 waits to hear from agent_0');
    expect(failure.text).toContain('seed 1');
  });

  test('is shrunk to the smallest team that shows the fault', async () => {
    const failure = await failureOf(after((agent) => agent.index === 3 && agent.hear(agent.previous)));
    expect(failure.code).toBe('DEADLOCK');
    expect(failure.trial.robots).toBeGreaterThan(9);
    expect(failure.trial.robots).toBeLessThanOrEqual(12);
  });

  test('storms', async () => {
    const failure = await failureOf(after((agent) => agent.send(agent.others, 'Hello')));
    expect(failure.code).toBe('MESSAGE_STORM');
  });

  test('sends outside its links, which shows only on a ring of four', async () => {
    const tell = (agent) => agent.send(agent.others, 'Hello', { interrupt: false });
    const failure = await failureOf(after(tell), { links: ring });
    expect(failure.code).toBe('OUTSIDE_LINKS');
    expect(failure.trial.robots).toBeGreaterThan(9);
  });

  test('overdraws its budget, unless the budget is raised', async () => {
    const nag = after((agent) => agent.index === 0 && agent.others.map((peer) => agent.notify(peer)));
    expect(await failureOf(nag)).toMatchObject({ code: 'OVER_BUDGET' });
    const raised = { ...quick, settings: { notifyBudget: 4 } };
    expect(await checkPattern(definePattern({ name: 'nag', turn: nag }), raised)).toMatchObject({ ok: true });
  });

  test('uses up its planner calls', async () => {
    const dither = (agent) => agent.decide().then(() => agent.sleep(1));
    expect(await failureOf(dither, {}, { robots: 3 })).toMatchObject({ code: 'LIMIT_REACHED' });
  });

  test('awaits a real timer', async () => {
    const failure = await failureOf(after(() => new Promise((resolve) => setTimeout(resolve, 1))));
    expect(failure.code).toBe('FOREIGN_AWAIT');
  });

  test('fails in rescue alone', async () => {
    const jobOf = (agent) => agent.observation.jobs.filter(({ background }) => background).length > 0 && agent.oops();
    const options = { tasks: ['merom/hh', 'downtown'], robots: 3 };
    expect(await failureOf(after(jobOf), {}, options)).toMatchObject({
      code: 'PLUGIN_FAILED',
      trial: { env: 'rescue' },
    });
  });

  test('deadlocks only when messages are lost', async () => {
    const turn = after(async (agent) => {
      if (agent.step > 0) return;
      await agent.hear(agent.previous);
      agent.send(agent.later.at(0), 'Go', { interrupt: false });
    });
    const perfect = { ...quick, settings: { messageLoss: 0 } };
    expect(await checkPattern(definePattern({ name: 'baton', turn }), perfect)).toMatchObject({ ok: true });
    expect(await failureOf(turn)).toMatchObject({ code: 'DEADLOCK', message: expect.stringContaining('lossy, split') });
    expect(await failureOf(turn, {}, { settings: { messageLoss: 0.9 } })).toMatchObject({ code: 'DEADLOCK' });
  });
});

describe('starvation', () => {
  test.each([
    ['never decides', (agent) => (agent.index === 1 ? undefined : alone(agent))],
    ['sleeps for ever', (agent) => (agent.index === 1 ? agent.sleep() : alone(agent))],
    [
      'is never given a job',
      async (agent) => (await agent.decide({ focus: agent.index === 1 ? [] : undefined })).plans,
    ],
    [
      'decides, but its plans are dropped',
      async (agent) => (agent.index === 1 ? void (await alone(agent)) : alone(agent)),
    ],
  ])('is found in an agent that %s', async (_, turn) => {
    const failure = await failureOf(turn, {}, { robots: 6 });
    expect(failure).toMatchObject({ code: 'STARVED_AGENT', message: expect.stringContaining('agent_1') });
  });

  test('is found in an agent that is forgotten after its first turn', async () => {
    const turn = (agent) => (agent.step > 0 ? agent.sleep() : alone(agent));
    expect(await failureOf(turn, {}, { robots: 3 })).toMatchObject({ code: 'STARVED_AGENT' });
  });

  test('is not found in a sleeper while the only route is in other hands, or in a silent agent', async () => {
    const pattern = definePattern({ name: 'one', turn: (agent) => (agent.index > 0 ? agent.sleep() : alone(agent)) });
    expect(await checkPattern(pattern, { ...quick, tasks: 'merom/lh' })).toMatchObject({ ok: true });
    expect(await checkPattern(pattern, { ...quick, robots: 6, settings: { silentAgent: 1 } })).toMatchObject({
      ok: true,
    });
  });
});

describe('state that agents share outside the network', () => {
  const taken = new Set();
  const claimIn = (claims) => async (agent, context) => {
    if (agent.index === 0 && agent.step === 0) claims(context).clear();
    const job = agent.observation.jobs.find(({ id, after }) => after.length === 0 && !claims(context).has(id));
    claims(context).add(job?.id);
    return (await agent.decide({ focus: job && [job.id] })).plans;
  };

  test('is found at the top of a file, even if each episode clears it', async () => {
    const failure = await failureOf(
      claimIn(() => taken),
      {},
      { robots: 6 },
    );
    expect(failure).toMatchObject({ code: 'SHARED_STATE', message: expect.stringContaining('agent_1') });
  });

  test('is found in the options', async () => {
    const options = z.object({ claims: z.custom().default(() => new Set()) });
    const turn = claimIn((context) => context.options.claims);
    expect(await failureOf(turn, { options }, { robots: 6 })).toMatchObject({ code: 'SHARED_STATE' });
  });

  test('is not found in an agent’s own memory', async () => {
    const pattern = definePattern({ name: 'own', memory: () => new Set(), turn: claimIn(({ memory }) => memory) });
    expect(await checkPattern(pattern, { ...quick, robots: 6 })).toMatchObject({ ok: true });
  });
});

describe('non-determinism', () => {
  let turns = 0;
  test.each([
    ['Math.random()', () => Math.random() * 10],
    ['performance.now()', () => performance.now() % 10],
    ['Date.now()', () => (Date.now() % 1000) / 10],
    ['state that outlives an episode', () => turns++],
  ])('from %s is named, with the first event that differs', async (cause, seconds) => {
    const { random } = Math;
    const failure = await failureOf(after((agent) => agent.pause(seconds())));
    expect(failure).toMatchObject({ code: 'NON_DETERMINISTIC', message: expect.stringContaining(cause) });
    expect(failure.difference.first).not.toEqual(failure.difference.second);
    expect(failure.text).toContain('First event that differs');
    expect(Math.random).toBe(random);
  });
});

test('bad input is refused, not reported as a failure', async () => {
  const [pattern] = builtInPatterns;
  await expect(checkPattern({ name: 'plain' })).rejects.toThrow('definePattern');
  await expect(checkPattern(pattern, { seed: 1 })).rejects.toThrow('did you mean "seeds"');
  await expect(checkPattern(pattern, { settings: { mesageLoss: 1 } })).rejects.toThrow('did you mean "messageLoss"');
  await expect(checkPattern(pattern, { tasks: 'merom/hh', robots: 1 })).rejects.toMatchObject({ name: 'InputError' });
});
