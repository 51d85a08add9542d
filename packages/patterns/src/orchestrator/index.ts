import {
  type Agent,
  definePattern,
  findName,
  InputError,
  type Pattern,
  type Protocol,
  unknownName,
} from '@teamgraph/core';
import { ergodic } from './ergodic.ts';
import { cadenceOf, listOf, NO_PROTOCOLS, type OrchestratorOptions, optionsSchema, paperOptions } from './options.ts';
import { isRelevant, Orchestration } from './orchestration.ts';

export type { OrchestratorAnswer } from './answer.ts';
export { ergodic } from './ergodic.ts';
export type { OrchestratorOptions } from './options.ts';

export interface OrchestratorDefinition {
  readonly name: string;
  readonly description?: string;
  /** Protocols of your own. They are offered in place of `ergodic`, unless `defaults.protocols` says otherwise. */
  readonly protocols?: readonly Protocol[];
  /** Where its options differ from the paper's method. */
  readonly defaults?: Partial<OrchestratorOptions>;
  readonly environmentOptions?: Pattern['environmentOptions'];
}

export type OrchestratorPattern = Pattern<OrchestratorOptions, { orchestration?: Orchestration }>;

/** A protocol that nobody can run would withhold `explore`, and the map would never be searched. */
function fitsSomebody(protocol: Protocol, { briefing, robots }: Agent): boolean {
  return briefing.robotTypes.some(
    ({ name, capabilities = [] }) =>
      robots.some(({ type }) => type === name) && (protocol.fits?.(capabilities) ?? true),
  );
}

/** A persistent orchestrator with its own name, protocols and defaults. */
export function defineOrchestrator(definition: OrchestratorDefinition): OrchestratorPattern {
  const { name, description, protocols: own = [], environmentOptions } = definition;
  const ownNames = own.map((protocol) => protocol.name);
  const defaults = { ...paperOptions, ...(own.length > 0 && { protocols: ownNames }), ...definition.defaults };

  // A default protocol that this environment cannot run is left out, so that the pattern runs anywhere.
  const protocolsFor = (agent: Agent, options: OrchestratorOptions): Protocol[] => {
    const usable = [...own, ...agent.protocols, ...(agent.observation.places ? [ergodic] : [])];
    const known = [
      ...new Set([...usable.map((it) => it.name), ergodic.name, ...listOf(defaults.protocols), NO_PROTOCOLS]),
    ];
    return listOf(options.protocols).flatMap((wanted) => {
      const found = findName(wanted, known);
      if (found === undefined) throw new InputError(`protocols: ${unknownName('protocol', wanted, known)}`);
      return usable.find((protocol) => protocol.name === found && fitsSomebody(protocol, agent)) ?? [];
    });
  };

  return definePattern<OrchestratorOptions, { orchestration?: Orchestration }>({
    name,
    description,
    version: 2,
    options: optionsSchema(defaults),
    environmentOptions,
    teams: 'single',
    loop: { planLevel: 'jobs', planLength: 'unlimited', replan: 'job', waits: 'until' },
    baseStation: (_agent, options) => options.baseStation,
    triggers: (options) => ({
      failure: true,
      jobDone: true,
      change: (change) => isRelevant(change, options),
      everySteps: cadenceOf(options),
    }),
    memory: () => ({}),
    turn(agent, { options, memory }) {
      memory.orchestration ??= new Orchestration(agent, options, protocolsFor(agent, options));
      return memory.orchestration.turn(agent);
    },
  });
}

export const orchestrator = defineOrchestrator({
  name: 'orchestrator',
  description:
    'One planner writes subtasks from a summary of the state and delegates coverage; an algorithm assigns them',
});

export const spineHt = defineOrchestrator({
  name: 'spine-ht',
  description: 'The orchestrator with the full history and no protocols, called when its subtasks are done',
  defaults: { history: 'full', protocols: NO_PROTOCOLS, triggers: 'task', staleness: false },
});

export const comuros = defineOrchestrator({
  name: 'comuros',
  description: 'The orchestrator with the full history and no protocols, called on events and failures',
  defaults: { history: 'full', protocols: NO_PROTOCOLS, triggers: 'event', staleness: false },
});

export const orchestratorBelief = defineOrchestrator({
  name: 'orchestrator-belief',
  description: 'The orchestrator with every idle robot on belief patrol',
  defaults: { protocols: 'belief-patrol', recall: true },
});
