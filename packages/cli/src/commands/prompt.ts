import { InputError, type Planner, requireName } from '@teamgraph/core';
import { type FlatSettings, loadEpisode, playEpisode } from '@teamgraph/episodes';
import {
  formatSection,
  loadTokenCounter,
  modelOnlyKeys,
  type Prompt,
  Prompter,
  promptOptionsSchema,
  promptTokens,
} from '@teamgraph/planners';
import type { Command } from 'commander';
import { addEpisodeOptions, type EpisodeFlags, episodeChoiceOf, wholeNumber } from '../episode-options.ts';
import { amount, print, printJson, printNote, printPairs } from '../output.ts';

interface PromptFlags extends EpisodeFlags {
  readonly call: number;
  readonly agent?: string;
  readonly section?: string;
  readonly sections?: boolean;
  readonly json?: boolean;
}

const SCHEMA = 'schema';

/** The options of a `run` with a model can be pasted here, and no model is called. */
function withoutModel(settings: FlatSettings = {}): FlatSettings {
  return Object.fromEntries(Object.entries(settings).filter(([key]) => !modelOnlyKeys.includes(key)));
}

/** Lets the rule-based planner play until the call that is asked for. */
async function promptOf(flags: PromptFlags): Promise<Prompt> {
  const choice = episodeChoiceOf(flags);
  const loaded = await loadEpisode({ ...choice, planner: 'rules', settings: withoutModel(choice.settings) });
  const prompter = new Prompter(promptOptionsSchema.strip().parse(loaded.plannerOptions));
  const rules = loaded.episode.planner;
  const found = new AbortController();
  let prompt: Prompt | undefined;
  let agents: readonly string[] = [];
  let calls = 0;
  const plan: Planner['plan'] = (request, context) => {
    agents = request.roster.teams.map(({ agent }) => agent);
    const isCounted = [undefined, request.agent, String(agents.indexOf(request.agent))].includes(
      flags.agent?.toLowerCase(),
    );
    if (isCounted && ++calls === flags.call) {
      prompt = prompter.prompt(request);
      found.abort();
    }
    return rules.plan(request, context);
  };
  const episode = { ...loaded.episode, planner: { ...rules, cannotRead: false, plan } };
  const result = await playEpisode({ ...loaded, episode }, { seed: flags.seed, signal: found.signal }).catch(
    (error) => {
      if (!found.signal.aborted) throw error;
    },
  );
  if (!prompt) {
    if (result?.end === 'error') throw new InputError(result.stop?.message ?? 'the episode failed');
    if (flags.agent && calls === 0 && !agents[Number(flags.agent)]) requireName('agent', flags.agent, agents);
    throw new InputError(
      `there is no call ${flags.call}: ${flags.agent ?? 'the episode'} made ${amount(calls, 'call')}`,
    );
  }
  const names = prompt.sections.map(({ name }) => name);
  for (const [name, edit] of prompter.edits) {
    if (edit && !names.includes(name)) printNote(`note: this prompt has no section "${name}" to replace`);
  }
  return prompt;
}

async function printPrompt(flags: PromptFlags): Promise<void> {
  const prompt = await promptOf(flags);
  const count = await loadTokenCounter();
  const schema = { name: SCHEMA, title: 'Reply schema', text: JSON.stringify(prompt.schema), fixed: false };
  const all = [...prompt.sections, schema].map((section) => ({ ...section, tokens: count(formatSection(section)) }));
  const names = all.map(({ name }) => name);
  const only = flags.section && requireName('section', flags.section, names);
  const sections = all.filter(({ name }) => !only || name === only);
  const tokens = promptTokens(prompt, count);
  if (flags.json)
    return printJson(only ? sections[0] : { tokens, sections, messages: prompt.messages, schema: prompt.schema });
  if (only) return print(sections[0]?.text);
  if (flags.sections) {
    printPairs(
      sections.map(({ name, tokens, fixed }) => [name, `${amount(tokens, 'token')}${fixed ? ', fixed' : ''}`]),
    );
  } else {
    for (const { role, content } of prompt.messages) print(`──── ${role} ────\n${content}\n`);
    print(`──── reply schema ────\n${schema.text}`);
  }
  printNote(`${amount(tokens, 'token')} with the schema`);
}

export function register(program: Command): void {
  addEpisodeOptions(program.command('prompt').description('print what a model would be sent; calls no model'))
    .option('--call <n>', 'the n-th planner call, after rules have played the earlier ones', wholeNumber(1), 1)
    .option('--agent <id|index>', 'count only this agent’s calls')
    .option('--sections', 'list the sections’ names and sizes')
    .option('--section <name>', 'print one section, or the schema')
    .option('--json', 'print the sections, messages and schema as JSON')
    .action(printPrompt);
}
