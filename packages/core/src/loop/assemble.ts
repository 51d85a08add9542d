import type { World } from '../contracts/environment.ts';
import type { Triggers } from '../contracts/pattern-over.ts';
import type { JobDiagnosis } from '../trace/events.ts';
import { agentViews } from './agent-view.ts';
import type { Agents } from './agents/agents.ts';
import { Stages } from './agents/stages.ts';
import { TeamNews } from './agents/team-news.ts';
import { Turns } from './agents/turns.ts';
import type { Clock } from './clock/clock.ts';
import { runToEnd } from './clock/scheduler.ts';
import type { Context } from './context.ts';
import { diagnose } from './diagnosis.ts';
import { Knowledge } from './knowledge.ts';
import { Delivery } from './network/delivery.ts';
import { Inboxes } from './network/inboxes.ts';
import { Mail } from './network/mail.ts';
import { Network } from './network/network.ts';
import { PatternLinks } from './network/pattern-links.ts';
import { Reach } from './network/reach.ts';
import { perfectLinks, RadioLinks } from './network/robot-links.ts';
import { Calls } from './planning/calls.ts';
import { Requests } from './planning/request.ts';
import { Executor } from './robots/executor.ts';
import { Protocols } from './robots/protocols.ts';
import { Stepper } from './robots/stepper.ts';
import { scheduleCadence, scheduleSettings } from './scripted-events.ts';
import { Stores } from './stores/stores.ts';
import { updateSender } from './stores/world-updates.ts';

export interface Loop {
  /** Plays the episode until something ends it. */
  run(): Promise<void>;
  /** Accounts for the calls, transmissions and actions that the end caught under way. */
  cutOff(): Promise<void>;
  diagnose(): JobDiagnosis[];
}

/** Connects the parts of the loop for one episode. Throws an `InputError` for settings that do not fit it. */
export function assemble(context: Context, clock: Clock, agents: Agents, world: World): Loop {
  const { episode, recorder, patternOptions, settings, loop } = context;
  const { pattern } = episode;
  const triggers: Triggers = recorder.blaming('pattern', () => pattern.triggers?.(patternOptions) ?? {});

  const knowledge = new Knowledge(context, world);
  const stages: Stages = new Stages(context, agents, {
    takeTurn: (agent) => void turns.run(agent, () => viewOf(agent).takeTurn(pattern, patternOptions)),
    releasePlans: (agent) => executor.release(agent),
  });
  const turns = new Turns(context, agents, stages);
  const teamNews = new TeamNews(agents, triggers, loop);

  const reach = new Reach(context, agents, (robot) => {
    const { id } = robot.robot;
    return world.positionOf ? world.positionOf(id) : knowledge.observe(agents.ownerOf(robot)).robot(id)?.positionMetres;
  });
  const network = new Network(context, reach);
  const delivery = new Delivery(clock, network);
  const inboxes = new Inboxes(context, stages, turns, knowledge);
  const mail = new Mail(context, { agents, knowledge, delivery, inboxes });
  const links =
    settings.robotLinks === 'radio'
      ? new RadioLinks(context, { agents, stages, teamNews, knowledge, network, delivery, world })
      : perfectLinks(teamNews);

  const stores = new Stores(context, { agents, network, knowledge });
  const sendUpdates = updateSender(context, { agents, network, knowledge, world });

  const protocols = new Protocols(context);
  const executor = new Executor(context, { agents, world, knowledge, mail, links, protocols });
  const stepper = new Stepper(context, {
    clock,
    world,
    agents,
    stages,
    teamNews,
    executor,
    network,
    links,
    stores,
    sendUpdates,
  });

  const requests = new Requests(context, { agents, knowledge, network, mail });
  const calls = new Calls(context, agents, turns);
  const viewOf = agentViews({
    context,
    agents,
    turns,
    knowledge,
    network,
    mail,
    inboxes,
    stores,
    requests,
    calls,
    protocols,
    links: new PatternLinks(reach, pattern, patternOptions, agents.all),
  });

  scheduleSettings(context, agents, (robot) => {
    executor.breakDown(robot);
    reach.update();
  });
  if (triggers.everySteps) scheduleCadence(context, agents, triggers.everySteps);

  return {
    async run() {
      reach.start();
      clock.stepAlarms.ringUntil(0);
      links.flush();
      stepper.survey();
      if (!recorder.ending) stages.startAll();
      await runToEnd(context, { clock, agents, stages, turns, calls, mail, stepper });
    },
    async cutOff() {
      await calls.cutOff();
      executor.cutOff();
      mail.cutOff();
      network.cutOff();
      stores.settle();
    },
    diagnose: () => diagnose(context, { world, agents, knowledge, stores, lostSteps: stepper.lostSteps }),
  };
}
