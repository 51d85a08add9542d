import { describe, expect, it } from 'vitest';
import { patternSource, scratch } from '../../episodes/test/support/scratch.ts';

describe('the command line', () => {
  it('prints one JSON value, whatever a plug-in logs, and writes a trace that replays and exports', async () => {
    const { run, lines } = scratch({ 'mine.ts': `console.log('loading');${patternSource('console.log("turn");')}` });
    const settings = ['--set', 'teams=[[Bot],[Bot,Bot]]', '--set', 'pauseSeconds=1.5', '--mission', 'Tidy: now'];
    const { status, stdout, stderr } = await run(
      'run',
      '--env',
      'chores.ts',
      '--pattern',
      './mine.ts',
      ...settings,
      '--trace',
      't.jsonl',
      '--json',
    );
    expect(status).toBe(0);
    expect(JSON.parse(stdout)).toMatchObject({
      format: 1,
      robots: 3,
      end: 'completed',
      patternOptions: { pauseSeconds: 1.5 },
      metrics: { inputTokens: null },
    });
    expect(stderr).toContain('cannot read the mission');
    expect(await run('replay', 't.jsonl')).toMatchObject({ status: 0, stdout: expect.stringContaining('matches') });
    await run('export', 't.jsonl');
    expect(lines('t-tables/messages.csv')).toEqual(['id,seconds,step,from,to,kind,interrupts,text,intents']);
  });

  it('exits 0 at a limit', async () => {
    expect(await scratch().run('run', '--max-steps', '3')).toMatchObject({
      status: 0,
      stdout: expect.stringContaining('rule-based: step-limit'),
    });
  });

  it('knows a rescue scenario by its keys, and exits 2 for an option that only the episode can judge', async () => {
    const { run } = scratch({ 'town.yaml': 'extends: downtown\nmaxSteps: 5' });
    expect(JSON.parse((await run('run', '--task', 'town.yaml', '--json')).stdout).env).toBe('rescue');
    const refused = await run('run', '--task', 'town.yaml', '--set', 'protocols=ergodik');
    expect(refused).toMatchObject({ status: 2, stderr: expect.stringContaining('did you mean "ergodic"') });
  });

  it.each([
    [['run', '--pattern', 'shap'], 'did you mean "shape"'],
    [['run', '--robots', 'many'], 'whole number'],
    [['bench', 'shape-papr'], 'did you mean "shape-paper"'],
    [['replay', 'chores.ts'], 'chores.ts:1: not a trace'],
    [['rnu'], 'Did you mean run'],
  ])('exits 2 for %j, with no stack trace', async (args, message) => {
    const { status, stdout, stderr } = await scratch().run(...args);
    expect({ status, stdout, stderr }).toEqual({ status: 2, stdout: '', stderr: expect.stringContaining(message) });
    expect(stderr).not.toMatch(/^\s+at /m);
  });

  it('exits 1 for a plug-in that hangs, and keeps what it logged and the trace so far', async () => {
    const { run, lines } = scratch({ 'mine.ts': patternSource('console.log("one"); console.log("two"); for (;;);') });
    const { status, stderr } = await run('run', '--pattern', 'mine.ts', '--hang-seconds', '2', '--trace', 't.jsonl');
    expect([status, stderr]).toEqual([1, expect.stringContaining('one\ntwo\nerror: ./mine.ts did not return')]);
    expect(lines('t.jsonl').at(-1)).toContain('"stage":"R"');
  });

  it('prints a table that fits 100 columns, shows failures, and lets no escape code through', async () => {
    const { run, lines } = scratch({
      'e.yaml':
        'env: chores.ts\npatterns: [shape, chain, mine.ts]\nseeds: 8\ncountTokens: true\ntable: { baseline: chain }',
      'mine.ts': patternSource(
        'if (agent.random.next() < 0.1) throw new Error("\\x1b[2Jgone");',
        `\\x1b]0;x\\x07${'long name '.repeat(9)}`,
      ),
    });
    const { status, stdout, stderr } = await run('bench', 'e.yaml', '--out', 'out');
    expect(status).toBe(1);
    expect(stdout).toMatch(/three, 2 robots, 8 seeds, rule-based[\s\S]*\d failed[\s\S]*÷ chain/);
    expect(Math.max(...stdout.split('\n').map((line) => line.length))).toBeLessThanOrEqual(100);
    expect(stderr).toMatch(/mine\.ts:5: .*gone\n.*teamgraph rerun out /);
    expect(stdout + stderr).not.toContain('\x1b');
    await run('export', 'out');
    expect(lines('out/results.csv')).toHaveLength(25);
  });

  it('lists what is built in, and describes a task', async () => {
    const { run } = scratch();
    const { patterns, tasks, settings } = JSON.parse((await run('list', '--json')).stdout);
    const names = [...patterns, ...tasks, ...settings].map(({ name }) => name);
    expect(names).toEqual(expect.arrayContaining(['chain', 'merom/hh', 'downtown', 'notifyBudget', 'temperature']));
    expect((await run('task', 'info', 'MEROM/HH')).stdout).toMatch(/P\(T\) +5\n.*C\(T\) +0\.667/);
  });
});
