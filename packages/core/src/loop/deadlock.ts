import type { Stop } from '../trace/events.ts';
import type { Runtime } from './runtime.ts';
import type { Seat, Turn } from './seat.ts';

/** Whether a message is all that can move the turn on. */
export function onlyListens({ parked, listeners }: Turn): boolean {
  for (const { timeout } of listeners) if (timeout) return false;
  return parked <= listeners.length;
}

/** The agents that this one waits for, if it waits for nothing else. */
function awaitedBy(runtime: Runtime, { turn }: Seat): Seat[] {
  return turn && onlyListens(turn)
    ? turn.listeners.flatMap(({ from }) => from.flatMap((id) => runtime.seatOf(id) ?? []))
    : [];
}

/** A circle of waits through `start` that nobody outside it can break. */
export function circleFrom(runtime: Runtime, start: Seat): Stop | undefined {
  if (runtime.mail.inTransit > 0) return undefined;
  const reached = new Set([start]);
  for (const seat of reached) {
    const awaited = awaitedBy(runtime, seat);
    if (awaited.length === 0) return undefined;
    for (const other of awaited) reached.add(other);
  }
  const path: Seat[] = [];
  let seat = start;
  for (; !path.includes(seat); seat = awaitedBy(runtime, seat)[0] as Seat) path.push(seat);
  const agents = path.slice(path.indexOf(seat)).map(({ id }) => id);
  return deadlock(runtime, `${agents.join(' waits for ')} waits for ${seat.id}`, agents);
}

/** Why nothing is left to happen: agents wait for others that have no turn coming while the world stands still. */
export function standstill(runtime: Runtime): Stop {
  const waiting = runtime.seats.filter((seat) => seat.isDeciding);
  const waits = waiting.map((seat) => {
    const awaited = awaitedBy(runtime, seat).map(({ id, stage }) => `${id} (in ${stage})`);
    return `${seat.id} waits for ${awaited.join(' or ')}`;
  });
  return deadlock(
    runtime,
    waits.join('; '),
    waiting.map(({ id }) => id),
  );
}

function deadlock(runtime: Runtime, waits: string, agents: readonly string[]): Stop {
  const plugin = runtime.pluginName('pattern');
  const message = `deadlock in ${plugin}: ${waits}. Send before waiting, or give the wait a timeoutSeconds.`;
  return { code: 'DEADLOCK', message, plugin, agents };
}
