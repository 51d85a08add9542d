import { EventEmitter } from 'node:events';
import { MAX_ATTEMPTS, type ModelCall, type Outcome, type PlannerContext, type Request } from '@teamgraph/core';
import { type Prompt, Prompter, readReply, recordOf } from '@teamgraph/planners';

const UNKNOWN_USAGE = { inputTokens: null, cachedTokens: null, outputTokens: null, reasoningTokens: null };

export interface OpenRequest {
  readonly id: number;
  readonly request: Request;
  readonly prompt: Prompt;
}

interface Waiting extends OpenRequest {
  readonly context: PlannerContext;
  readonly calls: ModelCall[];
  readonly resolve: (outcome: Outcome) => void;
  /** When the client first saw it, or last had a reply refused. */
  sinceMs?: number;
}

export interface Verdict {
  readonly accepted: boolean;
  readonly reasons?: readonly string[];
  /** At 0 the request is over, and the agent's robots carry on as they were. */
  readonly attemptsLeft?: number;
}

/** The requests that wait for a client. It gets a model's prompt, schema and attempts, and is charged its own time. */
export class OpenRequests extends EventEmitter<{ change: [] }> {
  readonly prompter = new Prompter({ graphRounds: 0 });
  readonly #waiting = new Map<number, Waiting>();
  #lastId = 0;

  ask(request: Request, context: PlannerContext): Promise<Outcome> {
    return new Promise((resolve, reject) => {
      const id = ++this.#lastId;
      const cancel = (): void => reject(context.signal?.reason);
      const finish = (outcome: Outcome): void => {
        context.signal?.removeEventListener('abort', cancel);
        this.#waiting.delete(id);
        resolve(outcome);
      };
      context.signal?.addEventListener('abort', cancel);
      this.#waiting.set(id, {
        id,
        request,
        context,
        prompt: this.prompter.prompt(request),
        calls: [],
        resolve: finish,
      });
      this.emit('change');
    });
  }

  /** The oldest, of this agent if one is named. It stays open until it is answered. */
  next(agent?: string): OpenRequest | undefined {
    const found = [...this.#waiting.values()].find(({ request }) => agent === undefined || request.agent === agent);
    if (found) found.sinceMs ??= performance.now();
    return found;
  }

  submit(id: number, text: string, agent?: string): Verdict {
    const waiting = this.#waiting.get(id);
    if (waiting?.sinceMs === undefined || (agent !== undefined && waiting.request.agent !== agent)) {
      return { accepted: false, reasons: [`request ${id} is not open to you; call next_request`] };
    }
    const { request, context, prompt, calls, sinceMs } = waiting;
    const measuredSeconds = Math.round(performance.now() - sinceMs) / 1000;
    const reading = readReply({ ...UNKNOWN_USAGE, text, isCutOff: false }, request, this.prompter.form(), []);
    const reply = 'reply' in reading ? reading.reply : undefined;
    const reasons = reply ? request.check(reply) : 'problems' in reading ? reading.problems : ['finish in one reply'];
    calls.push({
      ...UNKNOWN_USAGE,
      measuredSeconds,
      ...(reasons.length > 0 && { problems: reasons, refusedBy: reply ? 'check' : 'schema' }),
      ...(context.fullTrace && { record: recordOf(prompt, text) }),
    });
    if (reasons.length === 0) {
      waiting.resolve({ ...reply, calls });
      return { accepted: true };
    }
    waiting.sinceMs = performance.now();
    const attemptsLeft = MAX_ATTEMPTS - calls.length;
    if (attemptsLeft === 0) waiting.resolve({ calls, invalid: reasons });
    return { accepted: false, reasons, attemptsLeft };
  }
}
