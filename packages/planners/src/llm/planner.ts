import { definePlanner, InputError, type Json, type Planner, validate } from '@teamgraph/core';
import { Prompter } from '../prompt/prompter.ts';
import type { SectionEdits } from '../prompt/variant.ts';
import type { ChatModel } from './chat.ts';
import type { ClientHooks, ModelClient } from './client.ts';
import { type ResolvedModel, resolveChatModel, resolveServedModel } from './models.ts';
import {
  defaultLlmOptions,
  type LlmOptions,
  llmOptionsSchema,
  type ModelOptions,
  modelOptionsSchema,
  withDefaults,
} from './options.ts';
import { Stopwatch } from './stopwatch.ts';

/** A name on the server, a LangChain chat model, or either with the options that differ for it. */
export type ModelChoice = string | ChatModel | (Omit<ModelOptions, 'model'> & { readonly model?: string | ChatModel });

export interface LlmPlannerOptions extends Omit<LlmOptions, 'model' | 'agentModels'>, ClientHooks {
  readonly model?: string | ChatModel;
  /** Agent 0 gets the first, agent 1 the second, and so on round the list. */
  readonly agentModels?: readonly ModelChoice[];
  /** Replacements for sections of the prompt, by name. */
  readonly sections?: SectionEdits;
  /** False for a planner that is made only to read its settings, as when a sweep will run elsewhere. */
  readonly needsKey?: boolean;
}

function isChatModel(value: unknown): value is ChatModel {
  return typeof (value as ChatModel | undefined)?._llmType === 'function';
}

function resolveChoice(
  choice: ModelChoice,
  shared: LlmOptions,
  sharedModel: LlmPlannerOptions['model'],
  needsKey: boolean,
): ResolvedModel {
  const { model = sharedModel, ...own } =
    typeof choice === 'string' || isChatModel(choice) ? { model: choice } : choice;
  // A key belongs to its server, so a model on another one does not inherit it.
  const { apiKeyVariable, ...keyless } = shared;
  const isElsewhere = 'baseUrl' in own && own.baseUrl !== undefined && own.baseUrl !== shared.baseUrl;
  const differing = validate(modelOptionsSchema, isChatModel(model) ? own : { ...own, model });
  const options = withDefaults(withDefaults(defaultLlmOptions, isElsewhere ? keyless : shared), differing);
  return isChatModel(model) ? resolveChatModel(model, options) : resolveServedModel(options, needsKey);
}

function settingsOf({ identity, options }: ResolvedModel): Record<string, Json> {
  const { inputPrice, cachedInputPrice, outputPrice } = options;
  return JSON.parse(JSON.stringify({ ...identity, inputPrice, cachedInputPrice, outputPrice }));
}

/** Where these options would send calls, and the variable whose value would go along. */
export function destinationsOf(options: LlmOptions): { model: string; baseUrl: string; keyVariable?: string }[] {
  const { model, agentModels = [{}], ...shared } = options;
  return agentModels.map((choice) => {
    const { name, server, keyVariable } = resolveChoice(choice, shared, model, false);
    return { model: name, baseUrl: String(server), keyVariable };
  });
}

/** A planner that asks a language model. Bad options and a missing key are refused here, before any episode. */
export function llmPlanner({
  gate,
  onNotice,
  keepsOutputMode,
  replies,
  needsKey = true,
  sections,
  model,
  agentModels,
  ...given
}: LlmPlannerOptions = {}): Planner {
  const shared = validate(llmOptionsSchema, given);
  const { prompt, listIds, thinkFirst, graphRounds, repeat } = withDefaults(defaultLlmOptions, shared);
  const prompter = new Prompter({ prompt, listIds, thinkFirst, graphRounds, sections });
  if (agentModels && !agentModels.at?.(0)) throw new InputError('agentModels: expected a list of at least one model');
  const models = (agentModels ?? [{}]).map((choice) => resolveChoice(choice, shared, model, needsKey));
  const modelSettings = models.map(settingsOf);
  const common = { repeat, ...prompter.settings };
  const settings = agentModels
    ? { agentModels: modelSettings, ...common }
    : Object.assign(modelSettings[0] ?? {}, common);
  let clients: ModelClient[] | undefined;
  return definePlanner({
    name: 'llm',
    version: 1,
    settings,
    // Each attempt has its own time limit, and a call may rightly queue for long behind others.
    timeoutSeconds: Infinity,
    async plan(request, context) {
      const stopwatch = new Stopwatch();
      context.reportElapsed?.(stopwatch.read);
      const { connect, decide } = await import('./decision-loop.ts');
      clients ??= models.map((resolved) => connect(resolved, { gate, onNotice, keepsOutputMode, replies }));
      const index = (request.roster.team(request.agent)?.index ?? 0) % clients.length;
      const client = clients[index] as ModelClient;
      const outcome = await decide({ request, context, prompter, client, stopwatch });
      // A result records the mode that was used, and not the one first asked for.
      if (client.changedMode) Object.assign(modelSettings[index] ?? {}, { outputMode: client.changedMode });
      return outcome;
    },
  });
}
