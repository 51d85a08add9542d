import {
  type Agent,
  definePattern,
  type LinkEnd,
  type Pattern,
  type Question,
  requestFacts,
  requireName,
  type TurnResult,
} from '@teamgraph/core';
import { builtInPatterns } from '@teamgraph/patterns';
import { z } from 'zod';
import { decideOptionsFor, MAX_SEED } from './agent-services.ts';
import type { Wait } from './methods.ts';
import { type Options, optionsSchemaOf } from './options.ts';
import type { Session } from './session.ts';

/** One agent's memory lives in one run of the program, so its episode cannot go on in another. */
interface Memory {
  readonly session: Session;
  state: number;
}

function questionOf(
  { instruction, schema, hasCheck }: Extract<Wait, { for: 'ask' }>,
  { session, state }: Memory,
): Question {
  return {
    instruction,
    schema: z.fromJSONSchema(schema),
    rule(request, random) {
      const loan = session.handles.open();
      try {
        const params = { state, request: loan.lend('request', { request }), facts: requestFacts(request) };
        return session.callBlocking('question.rule', { ...params, seed: random.integer(MAX_SEED) }).answer;
      } finally {
        loan.end();
      }
    },
    check: hasCheck ? (answer) => session.callBlocking('question.check', { state, answer }) : undefined,
  };
}

function begin(wait: Wait, memory: Memory): Promise<unknown> {
  const [agent] = memory.session.handles.get('agent', wait.agent);
  switch (wait.for) {
    case 'decide':
      return agent.decide(decideOptionsFor(agent, wait.options));
    case 'ask':
      return agent.ask(questionOf(wait, memory), decideOptionsFor(agent, wait.showing));
    case 'hear':
      return agent.hear(wait.from, { timeoutSeconds: wait.timeoutSeconds, topic: wait.topic });
    case 'pause':
      return agent.pause(wait.seconds);
    case 'run': {
      const name = requireName(
        'pattern',
        wait.pattern,
        builtInPatterns.map((pattern) => pattern.name),
      );
      return agent.run(builtInPatterns.find((pattern) => pattern.name === name) as Pattern, wait.options);
    }
  }
}

/** The program runs until it has to wait. Its handles are withdrawn meanwhile, or an episode that ends first would leak. */
async function takeTurn(agent: Agent, options: Options, memory: Memory): Promise<TurnResult> {
  const { session, state } = memory;
  const loan = session.handles.open();
  try {
    const { id, index } = agent;
    let progress = session.callBlocking('pattern.turn', {
      state,
      agent: loan.lend('agent', agent),
      id,
      index,
      options,
    });
    while (progress.wait) {
      const waited = begin(progress.wait, memory);
      loan.end();
      const value = (await waited) ?? null;
      loan.resume();
      progress = session.callBlocking('pattern.resume', { state, value });
    }
    return progress.plans;
  } finally {
    loan.end();
  }
}

export function patternOf(running: () => Session<'pattern'>): Pattern {
  const {
    name,
    description,
    version,
    options,
    loop,
    teams,
    links,
    triggers: { changes, ...triggers } = {},
  } = running().about;
  const { linksReadPositions, baseStations } = running().about;
  // Reading a position fails in a world that has none.
  const plainEnd = (end: LinkEnd): LinkEnd => ({
    index: end.index,
    positionMetres: linksReadPositions ? end.positionMetres : undefined,
  });
  return definePattern<Options, Memory>({
    name,
    description,
    version,
    options: optionsSchemaOf(options),
    loop,
    teams,
    links: {
      all: undefined,
      none: false as const,
      ask: (from: LinkEnd, to: LinkEnd, size: number, given: Options) =>
        running().callBlocking('pattern.links', { from: plainEnd(from), to: plainEnd(to), size, options: given }),
    }[links],
    baseStation: ({ index }) => baseStations.includes(index),
    triggers: () => ({ ...triggers, change: changes && (({ kind }) => changes.includes(kind)) }),
    memory() {
      const memory = { session: running(), state: 0 };
      memory.state = memory.session.newState(memory);
      return memory;
    },
    turn: (agent, context) => takeTurn(agent, context.options, context.memory),
  });
}
