import { createHash, randomUUID } from 'node:crypto';
import { existsSync, mkdirSync, readFileSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { z } from 'zod';

const count = z.number().nullable();

const exchangeSchema = z.object({
  text: z.string(),
  reasoning: z.string().optional(),
  isCutOff: z.boolean(),
  inputTokens: count,
  cachedTokens: count,
  outputTokens: count,
  reasoningTokens: count,
  mode: z.enum(['schema', 'json', 'text']),
  measuredSeconds: z.number(),
  retrySeconds: z.number(),
  retries: z.int(),
});

/** A reply with all that was measured of it, so that a rerun from the cache has the same metrics. */
export type Exchange = z.infer<typeof exchangeSchema>;

function read(file: string): Exchange | undefined {
  if (!existsSync(file)) return undefined;
  const text = readFileSync(file, 'utf8');
  try {
    return exchangeSchema.parse(JSON.parse(text));
  } catch {
    // A power cut can leave a renamed file empty. The call is made again.
    return undefined;
  }
}

/** The stored exchange for `key` in the folder, or else the one that `fetch` gives, which is stored first. */
export async function throughCache(folder: string, key: unknown, fetch: () => Promise<Exchange>): Promise<Exchange> {
  const digest = createHash('sha256').update(JSON.stringify(key)).digest('hex');
  const file = join(folder, digest.slice(0, 2), `${digest.slice(2, 40)}.json`);
  const stored = read(file);
  if (stored) return stored;
  // Before the call, so that a folder that cannot be made costs nothing.
  mkdirSync(dirname(file), { recursive: true });
  const exchange = await fetch();
  // Another episode may have asked the same meanwhile. A rerun will give both the reply that was stored first.
  const rival = read(file);
  if (rival) return rival;
  const draft = `${file}.${randomUUID()}.tmp`;
  try {
    writeFileSync(draft, JSON.stringify(exchange));
    renameSync(draft, file);
  } finally {
    rmSync(draft, { force: true });
  }
  return exchange;
}
