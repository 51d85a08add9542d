import { EpisodeStop } from '@teamgraph/core';
import { type ResolvedModel, withoutKey } from './models.ts';

export type FailureKind = 'rate-limit' | 'outage' | 'timeout' | 'format' | 'refused' | 'too-long' | 'key' | 'quota';

/** Why one attempt got no reply. */
export interface AttemptFailure {
  readonly kind: FailureKind;
  readonly status?: number;
  /** Holds no key. */
  readonly detail: string;
  readonly retryAfterSeconds?: number;
}

interface ClientError extends Error {
  readonly status?: number;
  readonly code?: unknown;
  readonly type?: unknown;
  readonly headers?: Partial<Headers>;
}

const MAX_DETAIL_CHARACTERS = 300;
const TOO_LONG = /context[_ ](length|size|window)|prompt is too long|maximum model length|input tokens exceed/i;
const ABOUT_FORMAT = /response[_ ]format|json[_ ](schema|object|mode)|schema|grammar|structured|guided|bindTools/i;

function retryAfterSeconds({ headers }: ClientError): number | undefined {
  const milliseconds = headers?.get?.('retry-after-ms');
  const hint = headers?.get?.('retry-after');
  const seconds = milliseconds ? Number(milliseconds) / 1000 : Number(hint || Number.NaN);
  const wait = Number.isNaN(seconds) ? (Date.parse(hint ?? '') - Date.now()) / 1000 : seconds;
  return wait > 0 ? wait : undefined;
}

function kindOf({ status, code, type, message }: ClientError): FailureKind {
  const words = `${code} ${type} ${message}`;
  if (status === 401 || status === 403) return 'key';
  if (status === 402 || words.includes('insufficient_quota')) return 'quota';
  if (status === 429 || (!status && /rate[_ ]limit|\b429\b/i.test(words))) return 'rate-limit';
  if (status === 413 || TOO_LONG.test(words)) return 'too-long';
  if (ABOUT_FORMAT.test(words)) return 'format';
  if (/timed out/i.test(message)) return 'timeout';
  return status && status < 500 && status !== 408 && status !== 409 ? 'refused' : 'outage';
}

/** `fetch` names what went wrong, such as ECONNREFUSED, only in its innermost cause. */
function rootMessage({ message, cause }: Error): string {
  return (cause instanceof Error && rootMessage(cause)) || message;
}

export function classify(thrown: unknown, model: ResolvedModel): AttemptFailure {
  const error: ClientError = thrown instanceof Error ? thrown : new Error(String(thrown));
  const kind = kindOf(error);
  // A server that refuses a key may quote a part of it, which cannot be recognised and blanked.
  const said = error.status === 401 ? '401' : withoutKey(rootMessage(error), model);
  const detail = said
    .replace(/[\s\p{Cc}]+/gu, ' ')
    .slice(0, MAX_DETAIL_CHARACTERS)
    .replace(/[. ]+$/, '');
  return { kind, status: error.status, detail, retryAfterSeconds: retryAfterSeconds(error) };
}

export function describeModel({ name, server }: ResolvedModel): string {
  return typeof server === 'string' ? `model "${name}" at ${server}` : `model "${name}"`;
}

function keyAdvice({ key, keyVariable, server }: ResolvedModel): string {
  if (typeof server !== 'string') return 'Check the key of the chat model.';
  if (key) return `Check the key in ${keyVariable}.`;
  if (keyVariable) return `No key was sent: set ${keyVariable}.`;
  return 'No key was sent: name the variable that holds it, as in --set apiKeyVariable=OPENAI_API_KEY.';
}

/** Ends the episode as an error: an outage must never pass for a decision to do nothing. */
export function giveUp({ kind, status, detail }: AttemptFailure, model: ResolvedModel, attempts: number): EpisodeStop {
  const refusal = [
    'MODEL_REFUSED',
    'refused the request',
    status === 404 ? 'Check its name, and the base URL, which mostly ends in /v1.' : '',
  ];
  const [code = '', what, advice] = {
    'rate-limit': ['MODEL_RATE_LIMITED', 'stayed rate-limited', 'Lower concurrency, or raise maxRateLimitSeconds.'],
    outage: ['MODEL_UNAVAILABLE', `failed ${attempts} time(s)`, ''],
    timeout: [
      'MODEL_TIMEOUT',
      `gave no reply in ${attempts} attempt(s)`,
      'Raise requestTimeoutSeconds, or lower concurrency.',
    ],
    'too-long': ['PROMPT_TOO_LONG', 'finds the prompt too long', 'Give the server a larger context.'],
    key: ['MODEL_KEY_REFUSED', 'refused access', keyAdvice(model)],
    quota: ['MODEL_QUOTA_SPENT', 'has no quota left', ''],
    format: refusal,
    refused: refusal,
  }[kind];
  const message = `The ${describeModel(model)} ${what}: ${detail}. ${advice}`.trim();
  return new EpisodeStop('error', { code, message, plugin: 'planner "llm"' });
}
