import type { Usage } from './usage.ts';

const MAX_WRAPPINGS = 6;
/** Where servers and gateways put the reason for a failure, or a wrapping around it. */
const REASON_KEYS = ['error', 'errors', 'message', 'msg', 'detail', 'metadata', 'raw', 'reasons'];

export function parsedOrText(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return text;
  }
}

/** The body and all that it wraps, outermost first. A gateway quotes its provider's JSON as a string. */
function layersOf(body: unknown, depth = 0): unknown[] {
  const value = typeof body === 'string' ? parsedOrText(body) : body;
  if (typeof value !== 'object' || value === null || depth > MAX_WRAPPINGS) return [value];
  const inner = Array.isArray(value) ? value : REASON_KEYS.map((key) => (value as Record<string, unknown>)[key]);
  return [value, ...inner.flatMap((part) => layersOf(part, depth + 1))];
}

/** A failure in the server's own words, whatever the shape of its body and the status that it came with. */
export class ServerError extends Error {
  readonly status: number | undefined;
  /** All its codes and types, such as `insufficient_quota`. */
  readonly code: string;
  readonly headers: Headers | undefined;
  /** A reply that broke off is paid for all the same. */
  readonly usage: Usage | undefined;

  constructor(body: unknown, { response, usage }: { response?: Response; usage?: Usage } = {}) {
    const layers = layersOf(body);
    const reasons = new Set(layers.filter((layer) => typeof layer === 'string' && layer !== ''));
    const codes = layers.flatMap((layer) => {
      const { code, type, status } = (layer ?? {}) as Record<string, unknown>;
      return [code, type, status].filter((part) => part !== undefined && part !== null);
    });
    const statusInBody = codes.map(Number).find((code) => code >= 400 && code < 600);
    const status = response && !response.ok ? response.status : statusInBody;
    super([status, [...reasons].join(': ') || (body ? JSON.stringify(body) : 'with no reason')].join(' ').trim());
    this.status = status;
    this.code = codes.join(' ');
    this.headers = response?.headers;
    this.usage = usage;
  }
}
