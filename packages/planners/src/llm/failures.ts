import { EpisodeStop } from '@teamgraph/core';
import { withoutKey } from './keys.ts';
import type { ResolvedModel } from './models.ts';

export type FailureKind =
  | 'rate-limit'
  | 'over-limit'
  | 'outage'
  | 'timeout'
  | 'format'
  | 'refused'
  | 'forbidden'
  | 'not-found'
  | 'too-long'
  | 'key'
  | 'quota';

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

const MAX_DETAIL_CHARACTERS = 400;
const TOO_LONG =
  /context[_ ](length|size|window)|prompt is too long|maximum model length|input tokens exceed|input token count.*exceeds/i;
const ABOUT_FORMAT = /response[_ ]format|json[_ ](schema|object|mode)|schema|grammar|structured|guided|bindTools/i;
const ABOUT_KEY = /\bkey\b|api.?key|credential|authenticat|unauthori[sz]ed|access token|with no reason/i;
const ABOUT_CONTENT = /moderation|flagged|content[_ ](filter|policy|management)/i;

function secondsInHeaders({ headers }: ClientError): number {
  const milliseconds = headers?.get?.('retry-after-ms');
  const hint = headers?.get?.('retry-after');
  const seconds = milliseconds ? Number(milliseconds) / 1000 : Number(hint || Number.NaN);
  return Number.isNaN(seconds) ? (Date.parse(hint ?? '') - Date.now()) / 1000 : seconds;
}

/** "Please try again in 7h12m3.5s." */
function secondsInWords({ message }: ClientError): number {
  const [, hours = 0, minutes = 0, seconds = 0] =
    /(?:again|retry) in (?:(\d+)h)?(?:(\d+)m(?!s))?(?:([\d.]+)s)?/i.exec(message) ?? [];
  return Number(hours) * 3600 + Number(minutes) * 60 + Number(seconds);
}

/** A request that is larger than the whole allowance is refused however long one waits. */
function isOverLimit(message: string): boolean {
  const [, limit, requested] = /limit:? (\d+).*?requested:? ~?(\d+)/is.exec(message) ?? [];
  return /request too large|limit: 0\b/i.test(message) || Number(requested) > Number(limit);
}

function kindOf({ status, code, type, message }: ClientError): FailureKind {
  const words = `${code} ${type} ${message}`;
  if (status === 401) return 'key';
  if (status === 402 || words.includes('insufficient_quota')) return 'quota';
  if (status === 429 || (!status && /rate[_ ]limit|\b429\b/i.test(words))) {
    return isOverLimit(message) ? 'over-limit' : 'rate-limit';
  }
  if (status === 413) return isOverLimit(message) ? 'over-limit' : 'too-long';
  if (TOO_LONG.test(words)) return 'too-long';
  const isRefusal = status !== undefined && status < 500 && status !== 408 && status !== 409;
  if (isRefusal && ABOUT_CONTENT.test(words)) return 'forbidden';
  if (status === 403) return ABOUT_KEY.test(words) ? 'key' : 'forbidden';
  if (ABOUT_FORMAT.test(words)) return 'format';
  if (isRefusal && /api.?key/i.test(words)) return 'key';
  if (/timed out/i.test(message)) return 'timeout';
  if (status === 404) return 'not-found';
  return isRefusal ? 'refused' : 'outage';
}

/** `fetch` names what went wrong, such as ECONNREFUSED, only in its innermost cause. */
function rootMessage({ message, cause }: Error): string {
  return (cause instanceof Error && rootMessage(cause)) || message;
}

/** What a server said, fit for a terminal and a stored result. */
export function oneLine(said: string, model: ResolvedModel): string {
  return withoutKey(said, model)
    .replace(/[\s\p{Cc}]+/gu, ' ')
    .slice(0, MAX_DETAIL_CHARACTERS)
    .replace(/[. ]+$/, '');
}

export function classify(thrown: unknown, model: ResolvedModel): AttemptFailure {
  const error: ClientError = thrown instanceof Error ? thrown : new Error(String(thrown));
  // A server that refuses a key may quote a part of it, which cannot be recognised and blanked.
  const detail = error.status === 401 ? '401' : oneLine(rootMessage(error), model);
  const retryAfterSeconds = [secondsInHeaders(error), secondsInWords(error)].find((seconds) => seconds > 0);
  return { kind: kindOf(error), status: error.status, detail, retryAfterSeconds };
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

export function modelStop(code: string, model: ResolvedModel, words: string): EpisodeStop {
  const message = `The ${describeModel(model)} ${words}`.trim();
  return new EpisodeStop('error', { code, message, plugin: 'planner "llm"' });
}

/** Ends the episode as an error: an outage must never pass for a decision to do nothing. */
export function giveUp(failure: AttemptFailure, model: ResolvedModel, attempts: number): EpisodeStop {
  const { kind, detail, retryAfterSeconds = 0 } = failure;
  const refusal = ['MODEL_REFUSED', 'refused the request', ''];
  const [code = '', what, advice] = {
    'rate-limit':
      retryAfterSeconds > model.options.maxRateLimitSeconds
        ? [
            'MODEL_RATE_LIMITED',
            `takes no calls for ${Math.round(retryAfterSeconds)} s`,
            'Come back then, or raise maxRateLimitSeconds.',
          ]
        : ['MODEL_RATE_LIMITED', 'stayed rate-limited', 'Lower concurrency, or raise maxRateLimitSeconds.'],
    'over-limit': [
      'MODEL_RATE_LIMITED',
      'has a rate limit that one request exceeds',
      'Waiting cannot help: lower maxOutputTokens, or get a higher limit.',
    ],
    outage: ['MODEL_UNAVAILABLE', `failed ${attempts} time(s)`, ''],
    timeout: [
      'MODEL_TIMEOUT',
      `gave no reply in ${attempts} attempt(s)`,
      'Raise requestTimeoutSeconds, or lower concurrency.',
    ],
    'too-long': ['PROMPT_TOO_LONG', 'finds the prompt too long', 'Give the server a larger context.'],
    key: ['MODEL_KEY_REFUSED', 'refused access', keyAdvice(model)],
    quota: ['MODEL_QUOTA_SPENT', 'has no quota left', ''],
    'not-found': [
      'MODEL_REFUSED',
      'refused the request',
      'Check its name, and the base URL, which mostly ends in /v1.',
    ],
    format: refusal,
    refused: refusal,
    forbidden: refusal,
  }[kind];
  return modelStop(code, model, `${what}: ${detail}. ${advice}`);
}
