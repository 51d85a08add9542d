import { once } from 'node:events';
import { InputError } from '@teamgraph/core';
import { loadEpisode } from '@teamgraph/episodes';
import type { Service, Serving } from '@teamgraph/mcp';
import { type Command, Option } from 'commander';
import { nanoid } from 'nanoid';
import { addEpisodeOptions, type EpisodeFlags, episodeChoiceOf, wholeNumber } from '../episode-options.ts';
import { EXIT, interruptSignal } from '../exit.ts';
import { printNote } from '../output.ts';

interface McpFlags extends EpisodeFlags {
  readonly agent?: readonly string[];
  readonly graph?: string;
  readonly trace?: string;
  readonly http?: number;
  readonly tokenFile: string;
}

const loadMcp = (): Promise<typeof import('@teamgraph/mcp')> => import('@teamgraph/mcp');

/** Serves until the client has gone or `stop` is aborted, both of which `work` is told of. */
async function serve(
  service: Service,
  { http, tokenFile }: McpFlags,
  stdioAgent: string | undefined,
  stop: AbortController,
  work: (signal: AbortSignal) => Promise<unknown>,
): Promise<void> {
  const { serveOnHttp, serveOnStdio } = await loadMcp();
  const serving: Serving =
    http === undefined ? serveOnStdio(service, stdioAgent) : await serveOnHttp(service, http, tokenFile);
  if (serving.url) printNote(`Serving at ${serving.url}/NAME, with the bearer token in ${tokenFile}. Ctrl-C stops.`);
  const { signal } = stop;
  void serving.ended.then(() => stop.abort());
  try {
    await Promise.all([work(signal), once(signal, 'abort')]);
  } finally {
    await serving.close();
  }
}

async function serveGraph(file: string, flags: McpFlags): Promise<void> {
  const [agent = `agent-${nanoid(6)}`, another] = flags.agent ?? [];
  if (another !== undefined || (flags.agent && flags.http !== undefined)) {
    throw new InputError('with --graph, --agent names the one client on standard input; over HTTP its address does');
  }
  const { graphService, StoredGraph } = await loadMcp();
  const stored = new StoredGraph(file);
  const stop = new AbortController();
  interruptSignal(stop);
  try {
    await serve(graphService(stored), flags, agent, stop, async (signal) => {
      const [error] = await once(stored, 'error', { signal }).catch(() => []);
      if (error) throw error;
    });
  } finally {
    stored.close();
  }
}

async function serveEpisode(flags: McpFlags): Promise<void> {
  const loaded = await loadEpisode(episodeChoiceOf(flags), { onNotice: printNote });
  const service = (await loadMcp()).episodeService(loaded, flags.agent ?? []);
  // Ctrl-C is left to end the process, even in a long step. The trace is on disk after each of a client's replies.
  await serve(service, flags, undefined, new AbortController(), async (signal) => {
    const { end, stop } = await service.play({ seed: flags.seed, trace: flags.trace, signal });
    printNote(`The episode has ended: ${end}${stop ? `. ${stop.message}` : ''}`);
    if (end === 'error' || end === 'deadlock') process.exitCode = EXIT.failed;
  });
}

export function register(program: Command): void {
  const command = addEpisodeOptions(
    program.command('mcp').description('serve an episode’s agents, or a stored task graph, to MCP clients'),
  ).option('--trace <file>', 'write the episode’s trace, for replay and view');
  const episodeOptions = command.options.map((option) => option.attributeName());
  command
    .option(
      '--agent <name>',
      'an agent that the client plays; may be repeated (default: all). With --graph, the client’s name',
      (name, names: string[] = []) => [...names, name],
    )
    .addOption(
      new Option('--graph <file>', 'serve this task graph, which is made if need be').conflicts(episodeOptions),
    )
    .option(
      '--http <port>',
      'serve over HTTP on loopback, not standard input and output; 0 for any port',
      wholeNumber(0),
    )
    .option('--token-file <file>', 'the bearer token for --http, which is made if need be', 'teamgraph.token')
    .action((flags: McpFlags) => {
      // Standard output is the protocol's, whatever a plug-in logs.
      globalThis.console = new console.Console(process.stderr);
      return flags.graph === undefined ? serveEpisode(flags) : serveGraph(flags.graph, flags);
    });
}
