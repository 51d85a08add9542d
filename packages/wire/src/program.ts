import type { Environment, Pattern, Planner } from '@teamgraph/core';
import { agentServices } from './agent-services.ts';
import type { ProgramCommand } from './connection.ts';
import { environmentOf } from './environment.ts';
import { observationServices } from './observation-services.ts';
import { patternOf } from './pattern.ts';
import { plannerOf } from './planner.ts';
import { keepRunning, type Services, type Session } from './session.ts';

export interface ProgramPlugins {
  planner: Planner;
  pattern: Pattern;
  environment: Environment;
}

export const services: Services = { ...observationServices, ...agentServices };

const adapters: { [Kind in keyof ProgramPlugins]: (running: () => Session<Kind>) => ProgramPlugins[Kind] } = {
  planner: plannerOf,
  pattern: patternOf,
  environment: environmentOf,
};

/** Starts a program that speaks the wire protocol, and gives the plug-in that it is. It ends with this process. */
export function startProgram<Kind extends keyof ProgramPlugins>(
  kind: Kind,
  program: ProgramCommand,
  label = `"${[program.command, ...(program.args ?? [])].join(' ')}"`,
): ProgramPlugins[Kind] {
  return adapters[kind](keepRunning({ ...program, kind, label, services }));
}
