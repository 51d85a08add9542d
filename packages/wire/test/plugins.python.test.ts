import { spawnSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { runEpisode, type TraceEvent } from 'teamgraph';
import { describe, expect, test } from 'vitest';
import { loadEpisode } from '../../episodes/src/episode/load.ts';
import { pythonCommand } from '../src/python.ts';
import { example, folder, python, write } from './helpers.ts';

describe('a pattern', () => {
  test.each([
    [{ task: 'merom/hh', robots: 9 }],
    [{ task: 'beechwood/lh', robots: 15, worldStops: false, messageLoss: 0.3, messageDelaySeconds: 2 }],
    [{ task: 'downtown', robots: 9, maxSteps: 150, settings: { relayTimeoutSeconds: 5 } }],
    [{ task: 'merom/hh', robots: 9, profile: 'field' as const }],
  ])('chain in Python gives the metrics of the built-in in %j', async (options) => {
    for (let seed = 1; seed <= 5; seed++) {
      const ours = await runEpisode({ ...options, seed, pattern: example('chain.py') });
      const builtIn = await runEpisode({ ...options, seed, pattern: 'chain' });
      expect([ours.end, ours.metrics]).toEqual([builtIn.end, builtIn.metrics]);
    }
  });

  test('has questions, stores, sub-groups, memory and the built-in patterns', async () => {
    const pattern = python(
      '@teamgraph.pattern(loop={"planLength": "unlimited"})',
      'async def everything(agent):',
      '    agent.memory["turns"] = agent.memory.get("turns", 0) + 1',
      '    if agent.memory["turns"] > 1: return await agent.run("shape")',
      '    schema = {"type": "object", "properties": {"bid": {"type": "number"}}, "required": ["bid"]}',
      '    answer = await agent.ask("Bid.", schema, lambda it: {"bid": len(it.feedback)}, lambda it: [] if it["bid"] else ["too low"])',
      '    graph, board = agent.graph("notes"), agent.board()',
      '    graph.apply({"op": "open", "spec": {"goal": "mine"}, "key": agent.id})',
      '    agent.send(agent.others, "Here.", interrupt=False, shown=False, view=True)',
      '    await agent.pause(200)',
      '    joint = (await agent.decide(plan_for=agent.others)).plans',
      '    assert len({plan["robot"] for plan in joint}) > len(agent.robots) and not agent.dry_run(joint, agent.others)',
      '    alone = agent.within([agent])',
      '    board.post(f"{answer} {graph.by_key(agent.id) is not None} {alone.index} {len(alone.group)} {agent.loop[\'planLength\']}")',
      '    return (await agent.with_options(board=board).decide()).plans',
    );
    const events: TraceEvent[] = [];
    const { end, stop } = await runEpisode({ pattern, task: 'merom/hh', robots: 9, onEvent: (it) => events.push(it) });
    expect([end, stop]).toEqual(['completed', undefined]);
    const posts = events.flatMap((event) => (event.type === 'post' && event.text.startsWith('{') ? event.text : []));
    expect(posts).toEqual(Array(3).fill("{'bid': 1} True 0 1 unlimited"));
  });

  test('can drive robots by a protocol of its own', async () => {
    const pattern = python(
      'def wander(turn):',
      '    here = turn.observation.robot(turn.robot)["place"]',
      '    return turn.observation.visit(turn.robot, turn.random.choice(turn.observation.neighbours(here, turn.robot)))',
      '@teamgraph.pattern(teams="single")',
      'async def roam(agent):',
      '    agent.sleep()',
      '    return agent.delegate(wander, ["aerial_0"]) + agent.delegate("ergodic", ["aerial_1"])',
    );
    const play = async () => {
      const visits: string[] = [];
      const onEvent = (it: TraceEvent) => it.type === 'action' && visits.push(`${it.robot} ${it.action.regions}`);
      await runEpisode({ pattern, task: 'downtown', maxSteps: 20, onEvent });
      return visits;
    };
    const visits = await play();
    expect(new Set(visits.filter((visit) => visit.startsWith('aerial_0'))).size).toBeGreaterThan(3);
    expect(visits.some((visit) => visit.startsWith('aerial_1'))).toBe(true);
    expect(await play()).toEqual(visits);
  });
});

describe('a planner', () => {
  const options = { task: 'merom/hh', robots: 9 };

  test('plans with drafts', async () => {
    const result = await runEpisode({ ...options, pattern: 'chain', planner: example('greedy.py') });
    expect(result).toMatchObject({ end: 'completed', planner: 'greedy' });
  });

  test.each(['False', 'True'])('that passes on the rules plays as they do, with concurrent=%s', async (concurrent) => {
    const planner = python(`@teamgraph.planner(concurrent=${concurrent})`, 'def same(request): return request.rules()');
    for (const pattern of ['shape', 'centralized', 'shared-channel', 'lease', 'orchestrator']) {
      const [ours, rules] = await Promise.all(
        [planner, 'rules'].map((it) => runEpisode({ ...options, pattern, planner: it })),
      );
      expect(ours?.metrics, ours?.stop?.message).toEqual(rules?.metrics);
    }
  });

  test('gets the prompt, has a model’s text read, and reports what the call took', async () => {
    const planner = python(
      '@teamgraph.planner(options={"seconds": 1})',
      'def model(request):',
      '    prompt = request.prompt()',
      '    assert prompt["messages"][0]["role"] == "system" and "properties" in prompt["schema"]',
      '    assert request.read("nonsense")["invalid"]',
      '    robot = request.robots[0]["id"]',
      '    assert request.dry_run([{"robot": robot, "actions": [{"do": "grasp", "target": "moon"}]}])',
      '    return {**request.rules(), "calls": [{"inputTokens": 7, "measuredSeconds": request.options["seconds"]}]}',
    );
    const { metrics, stop } = await runEpisode({ planner, pattern: 'individual', robots: 3, settings: { seconds: 2 } });
    expect(stop).toBeUndefined();
    expect(metrics).toMatchObject({ inputTokens: 7 * metrics.plannerCalls, planningSeconds: 2 * metrics.plannerCalls });
  });

  test('is loaded anew, and has another identity, when a module that it imports is edited', async () => {
    const planner = write(
      'import teamgraph\nfrom kit import (\n  names,\n)\n@teamgraph.planner(names.NAME)\ndef p(request): return request.rules()\n',
      'own/main.py',
    );
    write('from .deep import NAME', 'own/kit/names.py');
    const results = [];
    for (const name of ['first', 'second']) {
      write(`NAME = "${name}"`, 'own/kit/deep.py');
      results.push(await runEpisode({ planner, maxSteps: 1 }));
    }
    expect(results.map((result) => result.planner)).toEqual(['first', 'second']);
    expect(results[0]?.digests.planner).not.toBe(results[1]?.digests.planner);
  });
});

test('a world has conditions, positions and scenes', async () => {
  const env = python(
    'class Bell(teamgraph.World):',
    '    tasks = ["tower"]',
    '    declared_options = {"shape": "bell"}',
    '    @classmethod',
    '    def describe(cls, task, options):',
    '        actions = [{"name": "ring", "description": "", "arguments": {}}]',
    '        types = [{"name": "monk", "description": ""}]',
    '        return {"team": ["monk"], "defaultRobots": 2, "briefing": {"mission": "Ring.", "rules": [], "robotTypes": types, "actions": actions, "conditions": {"rang": "it has rung"}, "stepSeconds": 1, "idleSteps": 50}}',
    '    def reset(self): self.ringing, self.rang = None, []',
    '    def start(self, robot, action): self.ringing = robot',
    '    def abort(self, robot): self.ringing = None',
    '    def step(self, max_steps):',
    '        robot, self.ringing = self.ringing, None',
    '        if robot: self.rang.append(robot)',
    '        return {"ended": [{"robot": robot, "error": None}]} if robot else {}',
    '    def progress(self): return {"completionRate": len(self.rang) / 2, "finished": len(self.rang) == 2}',
    '    def observe(self, team): return {"robots": [{"id": f"monk_{team}", "place": "tower"}], "jobs": []}',
    '    def holds(self, waiter, condition, target): return target if target in self.rang else None',
    '    def position_of(self, robot): return (100 * int(robot[-1]), 0)',
    '    def scene(self, layer): return [{"id": self.options["shape"], "role": "goal", "kind": "circle", "x": 0, "y": 0, "radius": 1}]',
  );
  const { notes } = await loadEpisode({ env, settings: { knowledge: 'local' } });
  expect(notes).toEqual([expect.stringContaining('takes in no facts')]);
  const pattern = python(
    '@teamgraph.pattern(loop={"waits": "until"})',
    'async def in_turn(agent):',
    '    if agent.step > 0: return []',
    '    wait = [{"do": "wait_until", "condition": "rang", "target": "monk_0"}] * agent.index',
    '    return [{"robot": agent.robots[0]["id"], "actions": wait + [{"do": "ring"}]}]',
  );
  const trace = join(folder, 'bell.jsonl');
  const near = await runEpisode({ env, pattern, trace, radioRangeMetres: 150, settings: { shape: 'gong' } });
  expect([near.stop, near.end, near.metrics.steps]).toEqual([undefined, 'completed', 2]);
  expect(readFileSync(trace, 'utf8')).toContain('"gong"');
  const far = await runEpisode({ env, pattern, radioRangeMetres: 50, maxSteps: 200 });
  expect(far.metrics.failedActions).toEqual({ WAIT_EXPIRED: 1 });
});

test('the built-in patterns cover the landmarks of PettingZoo’s simple_spread', async () => {
  const steps = async (pattern: string) => {
    const { end, stop, metrics } = await runEpisode({ env: example('spread.py'), pattern, robots: 4, seed: 2 });
    expect([pattern, end, stop]).toEqual([pattern, 'completed', undefined]);
    return metrics.steps;
  };
  for (const pattern of ['individual', 'centralized', 'chain', 'shape', 'orchestrator']) await steps(pattern);
  expect(await steps('lease')).toBe(await steps('lease'));
});

test('the module and the typed examples pass a type check', () => {
  const module = fileURLToPath(new URL('../python', import.meta.url));
  const checked = [join(module, 'teamgraph'), example('chain.py'), example('greedy.py')];
  const { stdout } = spawnSync(
    pythonCommand('').command,
    ['-B', '-m', 'mypy', '--cache-dir', folder, '--disallow-untyped-defs', ...checked],
    { encoding: 'utf8' },
  );
  expect(stdout).toContain('Success');
});
