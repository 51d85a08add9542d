import { Client, StreamableHTTPClientTransport } from '@modelcontextprotocol/client';
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio';
import { expect, onTestFinished } from 'vitest';
import { commandLine, type scratch } from '../../episodes/test/support/scratch.ts';

type Scratch = ReturnType<typeof scratch>;

async function connect(transport, options?) {
  const client = new Client({ name: 'test', version: '1' }, options);
  await client.connect(transport);
  onTestFinished(() => client.close());
  const call = async (name: string, input = {}) =>
    (await client.callTool({ name, arguments: input })).structuredContent;
  return { client, call };
}

/** The official client, with a server process of its own. */
export function overStdio({ folder }: Scratch, args: string[], options?) {
  const server = { command: process.execPath, args: [...commandLine, 'mcp', ...args], cwd: folder, stderr: 'ignore' };
  return connect(new StdioClientTransport(server), options);
}

export function overHttp({ read }: Scratch, url: string, options?) {
  const headers = { authorization: `Bearer ${read('teamgraph.token').trim()}` };
  return connect(new StreamableHTTPClientTransport(new URL(url), { requestInit: { headers } }), options);
}

export async function startHttpServer({ start }: Scratch, args: string[], port = '0') {
  const running = start('mcp', ...args, '--http', port);
  await expect.poll(running.stderr, { timeout: 100_000 }).toContain('Serving at');
  const url = running.stderr().match(/http:\S+\/mcp/)[0];
  return { ...running, url, port: new URL(url).port };
}
