import { execFile } from 'node:child_process';
import { fileURLToPath } from 'node:url';
import { promisify } from 'node:util';
import { expect, test } from 'vitest';
import { commandLine } from '../../episodes/test/support/scratch.ts';
import { pythonCommand } from '../../wire/src/python.ts';

test('the official Python client plays an episode to completion', async () => {
  const client = fileURLToPath(new URL('../../../examples/python/mcp_client.py', import.meta.url));
  const { stdout } = await promisify(execFile)(pythonCommand(client).command, [
    client,
    process.execPath,
    ...commandLine,
  ]);
  expect(JSON.parse(stdout)).toMatchObject({ end: 'completed' });
});
