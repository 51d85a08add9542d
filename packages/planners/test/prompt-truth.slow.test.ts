// Reads prompts as a model would, from their text alone, and holds them against each other and against what happens.
import { formatAction, type Request, type TraceEvent } from '@teamgraph/core';
import { describe, expect, test } from 'vitest';
import { Prompter, rulePlanner } from '../src/index.ts';
import { type Case, play } from './support/episodes.ts';

interface Page {
  readonly request: Request;
  readonly text: string;
  lines(section: string): string[];
}

function pageOf(request: Request): Page {
  const { sections } = new Prompter().prompt(request);
  return {
    request,
    text: sections.map(({ text }) => text).join('\n'),
    lines: (name) => sections.find((section) => section.name === name)?.text.split('\n') ?? [],
  };
}

/** What each robot that the page mentions has, by each line that mentions it. */
function loadsOf({ lines }: Page): [robot: string, load: string | undefined][] {
  const inSight = lines('extra.other-teams-robots-in-sight').flatMap((line) => line.split(': ')[1]?.split(', ') ?? []);
  return [...lines('your-robots'), ...lines('reported-robots'), ...inSight].map((line) => {
    const [whereabouts = ''] = line.split(';');
    return [whereabouts.split(' ')[0] ?? '', /with (\w+)/.exec(whereabouts)?.[1]];
  });
}

function objectsAgreeWithRobots(page: Page): string[] {
  const loads = loadsOf(page);
  return page.lines('extra.objects-as-last-known').flatMap((line) => {
    const object = /^\w+/.exec(line)?.[0];
    const holder = /: with (\w+)/.exec(line)?.[1];
    const isLost = line.includes('now elsewhere');
    const clashes = loads.filter(([robot, load]) => (robot === holder) !== (load === object) && !(isLost && load));
    return clashes.map(([robot, load]) => `"${line}", but ${robot} has ${load}`);
  });
}

function reachIsTheWorlds({ request, lines }: Page): string[] {
  const resting = lines('extra.objects-as-last-known').filter((line) => /: on /.test(line));
  return request.robots.flatMap(({ id, type }) => {
    if (type !== 'RidgebackUr' || request.observation.robot(id)?.holding) return [];
    const listed = lines('extra.in-reach-now').find((line) => line.startsWith(`${id}:`)) ?? '';
    return resting.flatMap((line) => {
      const target = line.split(' ')[0] ?? '';
      const canGrasp = request.observation.dryRun?.([{ robot: id, actions: [{ do: 'grasp', target }] }]).length === 0;
      return canGrasp === listed.split(/[:,] /).includes(target) ? [] : `${id} and ${target}: "${listed}"`;
    });
  });
}

function reportsAreDated({ lines }: Page): string[] {
  return lines('reported-robots').filter((line) => !/, (now|at step \d+)$/.test(line));
}

function tasksNameTheirHolders({ request, lines }: Page): string[] {
  return (request.graph?.tasks ?? []).flatMap(({ id, version }) => {
    const line = lines('task-graph').find((it) => it.startsWith(`${id}:`)) ?? '';
    const claims = version.state.data?.intents?.filter(
      ({ kind, job }) => kind === 'claim' && request.observation.job(job),
    );
    const named = [...line.matchAll(/(\w+) claims/g)].map(([, agent]) => agent);
    const isRight = [...new Set(named)].join() === [...new Set(claims?.map(({ agent }) => agent))].join();
    return isRight ? [] : line;
  });
}

function choicesAreShown({ request, text }: Page): string[] {
  const ids = request.robots.flatMap(({ id }) => request.observation.choices?.(id, 'navigate_to', 'target') ?? []);
  return request.focus ? [] : ids.filter((id) => !text.includes(id));
}

const CHECKS = [objectsAgreeWithRobots, reachIsTheWorlds, reportsAreDated, tasksNameTheirHolders, choicesAreShown];

function actionsOf(events: readonly TraceEvent[], robot: string) {
  return events.flatMap((event) =>
    event.type === 'action' && event.robot === robot && !event.error && !event.cutOff ? event : [],
  );
}

async function pagesOf(episode: Case, checks = CHECKS) {
  const pages: Page[] = [];
  const faults: string[] = [];
  const { events } = await play(episode, rulePlanner(), (request) => {
    const page = pageOf(request);
    pages.push(page);
    for (const check of checks)
      faults.push(...check(page).map((fault) => `${check.name}, step ${request.step}: ${fault}`));
  });
  return { pages, faults, events };
}

describe.each(['individual', 'centralized', 'chain', 'shape', 'shared-channel', 'lease'])('%s', (pattern) => {
  test.each<Omit<Case, 'pattern'>>([
    { task: 'merom/hh', robots: 9 },
    { task: 'beechwood/hl', robots: 9, knowledge: 'local', varyLayout: true },
    { task: 'merom/linked-heavy', robots: 6, teams: 'by-type', worldStops: false, messageDelaySeconds: 2 },
  ])('prompts agree with themselves and with the world: %j', async (given) => {
    for (const seed of [1, 2]) {
      const { pages, faults } = await pagesOf({ ...given, pattern, seed, maxCalls: 80 });
      expect(pages.length).toBeGreaterThan(1);
      expect(faults.slice(0, 3)).toEqual([]);
    }
  });
});

test('what a robot has done, and what is left of a wait, is as the trace has it', async () => {
  let [waits, finished] = [0, 0];
  for (const task of ['merom/hh', 'beechwood/hh', 'merom/lh']) {
    const { pages, events } = await pagesOf({ task, pattern: 'centralized', robots: 15 });
    for (const { request, lines } of pages) {
      for (const line of lines('your-robots')) {
        const actions = actionsOf(events, line.split(' ')[0] ?? '');
        const last = /has done: (?:[^;]*, )?(\w+\(\w+\))/.exec(line)?.[1];
        const before = actions.findLast(({ step }) => step <= request.step);
        if (last && ++finished) expect(before && formatAction(before.action)).toBe(last);
        const left = /still to do: wait\((\d+)\)/.exec(line)?.[1];
        const running = actions.find(({ startStep, step }) => startStep < request.step && request.step < step);
        if (left && running && ++waits) expect(request.step + Number(left)).toBe(running.step);
      }
    }
  }
  expect(Math.min(waits, finished)).toBeGreaterThan(0);
});

test('a team that is alone makes its first trips in the steps that it was shown', async () => {
  const { pages, events } = await pagesOf({ task: 'beechwood/hh', pattern: 'individual', robots: 3 });
  const made = actionsOf(events, 'arm_0').filter(
    ({ action, step, startStep }) => action.do === 'navigate_to' && step > startStep + 1,
  );
  for (const { request, lines } of pages) {
    const trip = made.find(({ startStep }) => startStep === request.step);
    if (trip)
      expect(lines('trips').join()).toContain(`arm_0 ${formatAction(trip.action)} ${trip.step - trip.startStep}`);
  }
  expect(
    made.filter(({ startStep }) => pages.some(({ request }) => request.step === startStep)).length,
  ).toBeGreaterThan(2);
});

test('a leader sees its followers and its own orders, and a follower keeps them, while they hold', async () => {
  const { pages } = await pagesOf({ task: 'merom/hh', pattern: 'centralized', robots: 9 });
  const shownTo = (agent: string) => pages.filter(({ request }) => request.agent === agent);
  const [assigning, planning] = shownTo('agent_0');
  expect(assigning?.lines('reported-robots')).toHaveLength(6);
  expect(planning?.lines('standing-orders')).toEqual([expect.stringMatching(/^You said at/)]);
  for (const { request, lines } of shownTo('agent_1')) {
    const isAssigned = request.intents.some(({ kind }) => kind === 'assign');
    expect(/^agent_0\b/m.test([...lines('standing-orders'), ...lines('messages')].join('\n')) || !isAssigned).toBe(
      true,
    );
  }
});

test.each(['chain', 'centralized', 'orchestrator'])(
  'in rescue under %s, reports, robots and jobs agree',
  async (pattern) => {
    const { pages } = await pagesOf({ task: 'downtown', pattern, maxSteps: 150, knowledge: 'local' }, []);
    let escorts = 0;
    for (const { lines } of pages) {
      const reports = lines('extra.reports-of-people');
      for (const line of lines('your-robots')) {
        const [, robot, region, group] = /^(\w+) in (\w+)[^;]* with (\w+)/.exec(line) ?? [];
        if (!group) continue;
        escorts++;
        expect(reports).toContainEqual(expect.stringMatching(`^${group}: \\d+ at ${region}.*with ${robot}$`));
      }
      for (const [, group, region] of lines('jobs')
        .join('\n')
        .matchAll(/Escort (\w+) from (\w+)/g)) {
        expect(reports).toContainEqual(expect.stringMatching(`^${group}: \\d+ at ${region}`));
      }
    }
    expect(escorts).toBeGreaterThan(0);
  },
);
