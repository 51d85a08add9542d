import { formatAction, type TraceEvent } from '@teamgraph/core';

const MAX_EVENT_CHARACTERS = 100;
const STAGE_WORDS = { R: 'starts a turn', I: 'is interrupted', W: 'is ready', X: 'executes' } as const;

function wordsFor(event: TraceEvent): string {
  switch (event.type) {
    case 'start':
      return `the episode starts, with ${event.teams.map(({ agent }) => agent).join(', ')}`;
    case 'stage': {
      const reason = event.by ? ` by ${event.by}` : event.causes ? `: ${event.causes.join(', ')}` : '';
      return `${event.agent} ${STAGE_WORDS[event.stage]} (${event.stage})${reason}`;
    }
    case 'request':
      return `${event.agent} asks its planner`;
    case 'decision':
      return `${event.agent} has its planner’s reply`;
    case 'message': {
      const { topic, text } = event.content ?? {};
      const verb = event.kind === 'notification' ? 'notifies' : event.interrupts ? 'interrupts' : 'writes to';
      return `${event.from} ${verb} ${event.to.join(', ')}${topic ? ` [${topic}]` : ''}${text ? `: ${text}` : ''}`;
    }
    case 'delivery':
      return `a message to ${event.to} ${event.fate === 'lost' ? 'is lost' : 'comes late'}`;
    case 'listen':
      return `${event.agent} waits to hear from ${event.from.join(' or ')}`;
    case 'heard':
      return `${event.agent} ${event.message === null ? 'gives up waiting' : 'hears a message'}`;
    case 'refusal':
      return `${event.agent} is refused, ${event.code}: ${event.message}`;
    case 'plans': {
      const plans = event.plans.map(
        ({ robot, actions }) => `${robot} ${actions.map(formatAction).join(' ') || 'holds'}`,
      );
      return `${event.agent} releases ${plans.join('; ')}`;
    }
    case 'action':
      return `${event.robot} ${event.error ? `fails (${event.error.code}) at` : 'ends'} ${formatAction(event.action)}`;
    case 'job':
      return `job ${event.job} is done`;
    default: {
      const { type, timeMs: _timeMs, step: _step, ...rest } = event;
      return `${type} ${JSON.stringify(rest)}`;
    }
  }
}

/** One short line for a person. */
export function describeEvent(event: TraceEvent): string {
  const words = wordsFor(event).replaceAll(/\s+/g, ' ');
  const cut = words.length > MAX_EVENT_CHARACTERS ? `${words.slice(0, MAX_EVENT_CHARACTERS - 1)}…` : words;
  return `${(event.timeMs / 1000).toFixed(2).padStart(8)} s  step ${String(event.step).padEnd(4)} ${cut}`;
}
