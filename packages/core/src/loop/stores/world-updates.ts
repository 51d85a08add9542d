import type { StepReport, World } from '../../contracts/environment.ts';
import type { Json } from '../../contracts/json.ts';
import type { Agents } from '../agents/agents.ts';
import type { Context } from '../context.ts';
import type { Knowledge } from '../knowledge.ts';
import { bytesOf, type Network } from '../network/network.ts';
import { ReplicatedLog } from './replicated-log.ts';

const STORE = 'world';

export interface UpdateParts {
  readonly agents: Agents;
  readonly network: Network;
  readonly knowledge: Pick<Knowledge, 'invalidate'>;
  readonly world: Pick<World, 'receive'>;
}

/** Gives a function that passes a step's updates, such as news for a shared map, from each team to all the others. */
export function updateSender(
  context: Context,
  { agents, network, knowledge, world }: UpdateParts,
): (updates: NonNullable<StepReport['updates']>) => void {
  let log: ReplicatedLog<Json> | undefined;
  const createLog = (): ReplicatedLog<Json> =>
    new ReplicatedLog<Json>(context, network, {
      kind: 'update',
      store: STORE,
      holders: agents.all,
      onEntries(holder, entries) {
        for (const { value, author } of entries) world.receive?.(holder.index, value, agents.get(author)?.index ?? 0);
        knowledge.invalidate(holder);
      },
    });
  return (updates) => {
    for (const { team, data } of updates) {
      const from = agents.all[team];
      if (!from) throw new Error(`step() gave an update of team ${team}, of ${agents.all.length} teams`);
      if (agents.all.length === 1) continue;
      if (network.conditions.isPerfect) {
        network.count({ kind: 'update', from, bytes: bytesOf(data), store: STORE }, agents.all.length - 1);
      } else {
        log ??= createLog();
        log.append(from, data);
      }
    }
  };
}
