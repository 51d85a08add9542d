import { createHash, randomUUID } from 'node:crypto';
import { existsSync, mkdirSync, readFileSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { z } from 'zod';
import { readAnswer } from '../wire/reply-text.ts';
import { parsedOrText } from './server-error.ts';
import { usageOf } from './usage.ts';

const FORMAT = 2;
const count = z.number().nullable();

const exchangeSchema = z.object({
  text: z.string(),
  reasoning: z.string().optional(),
  refusal: z.string().optional(),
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
const entrySchema = exchangeSchema.extend({ format: z.int().default(1) });

/** A reply with all that was measured of it, so that a rerun from the cache has the same metrics. */
export type Exchange = z.infer<typeof exchangeSchema>;

/** Keeps replies as JSON texts, each under a hexadecimal digest. */
export interface ReplyStore {
  read(digest: string): Promise<string | undefined>;
  /** Gives the text that is stored now: another writer's, if it came first. `stale` is one that may be replaced. */
  write(digest: string, json: string, stale?: string): Promise<string>;
}

/** Files are written atomically, so processes can share a folder. */
export function folderStore(folder: string): ReplyStore {
  const fileOf = (digest: string): string => join(folder, digest.slice(0, 2), `${digest.slice(2, 40)}.json`);
  const read = (file: string): string | undefined => {
    if (existsSync(file)) return readFileSync(file, 'utf8');
    // Before the call, so that a folder that cannot be made costs nothing.
    mkdirSync(dirname(file), { recursive: true });
    return undefined;
  };
  return {
    read: async (digest) => read(fileOf(digest)),
    async write(digest, json, stale) {
      const file = fileOf(digest);
      const rival = read(file);
      if (rival !== undefined && rival !== stale) return rival;
      const draft = `${file}.${randomUUID()}.tmp`;
      try {
        writeFileSync(draft, json);
        renameSync(draft, file);
      } finally {
        rmSync(draft, { force: true });
      }
      return json;
    },
  };
}

/** A power cut can leave a file empty, so one that cannot be read counts as missing. */
function exchangeIn(json: string | undefined): Exchange | undefined {
  const { data } = entrySchema.safeParse(json && parsedOrText(json));
  if (!data) return undefined;
  const { format, ...exchange } = data;
  if (format >= FORMAT) return exchange;
  // Format 1 also holds replies that the server broke off. They can be told only by their holding no answer.
  return exchange.isCutOff || 'json' in readAnswer(exchange) ? { ...exchange, ...usageOf(exchange) } : undefined;
}

export interface CacheLookup {
  readonly key: unknown;
  isUsable(stored: Exchange): boolean;
  fetch(): Promise<Exchange>;
}

/** The stored exchange for `key`, or else the one that `fetch` gives, which is stored first. */
export async function throughCache(store: ReplyStore, { key, isUsable, fetch }: CacheLookup): Promise<Exchange> {
  const digest = createHash('sha256').update(JSON.stringify(key)).digest('hex');
  const found = await store.read(digest);
  const stored = exchangeIn(found);
  if (stored && isUsable(stored)) return stored;
  const exchange = await fetch();
  // Another episode may have asked the same meanwhile. A rerun will give both the reply that was stored first.
  const first = exchangeIn(await store.write(digest, JSON.stringify({ format: FORMAT, ...exchange }), found));
  return first && isUsable(first) ? first : exchange;
}
