import { refuse } from './lookup.ts';
import type { Naming } from './store.ts';
import type { GraphCall, GraphRefusal, GraphResult, MadeVersion, RefusalCode } from './types.ts';

/** How many positions a call takes in a batch's numbering, whether or not it is refused. */
export function versionsMadeBy(call: GraphCall): number {
  switch (call?.op) {
    case 'open':
    case 'edit':
    case 'update':
    case 'join':
      return 1;
    case 'split':
      return Array.isArray(call.parts) ? call.parts.length : 0;
    default:
      return 0;
  }
}

type Resolver = (id: string, kind: keyof MadeVersion) => string;

function withTask<Part extends { task?: string }>(part: Part, resolve: Resolver): Part {
  return part.task === undefined ? { ...part } : { ...part, task: resolve(part.task, 'task') };
}

/** A copy of the call, with each id passed through `resolve`. */
function mapIds<S, T>(call: GraphCall<S, T>, resolve: Resolver): GraphCall<S, T> {
  switch (call.op) {
    case 'open':
      return call.after ? { ...call, after: call.after.map((id) => resolve(id, 'task')) } : { ...call };
    case 'edit':
    case 'update':
    case 'attach':
      return { ...call, version: resolve(call.version, 'version') };
    case 'split':
      return {
        ...call,
        version: resolve(call.version, 'version'),
        parts: call.parts.map((part) => withTask(part, resolve)),
      };
    case 'join':
      return withTask({ ...call, versions: call.versions.map((id) => resolve(id, 'version')) }, resolve);
    case 'depend':
      return { ...call, task: resolve(call.task, 'task'), on: resolve(call.on, 'task') };
    default:
      return withTask(call, resolve);
  }
}

/** What the calls of one batch have made so far, so that `$n` can name the n-th version. */
export class Batch {
  readonly #positions: (MadeVersion | RefusalCode)[] = [];

  get length(): number {
    return this.#positions.length;
  }

  /** For the next call on a draft, which names what it makes by position in the batch. */
  draftNaming(): Naming {
    let position = this.length;
    return { nextVersionId: () => `$${++position}`, taskId: (firstVersion) => firstVersion };
  }

  record(call: GraphCall, result: GraphResult): void {
    if (result.ok) for (const made of result.made) this.#positions.push(made);
    else for (let left = versionsMadeBy(call); left > 0; left--) this.#positions.push(result.code);
  }

  /** The call with real ids for its references, and a refusal if one of them names nothing. */
  resolve<S, T>(call: GraphCall<S, T>): { call: GraphCall<S, T>; refusal: GraphRefusal<S, T> | undefined } {
    let refusal: GraphRefusal<S, T> | undefined;
    const resolved = mapIds(call, (id, kind) => {
      if (!id.startsWith('$')) return id;
      const made = this.#positions[Number(id.slice(1)) - 1];
      if (typeof made === 'object') return made[kind];
      const cause = made
        ? `the call that would have made it was refused (${made})`
        : `the calls before this one make ${this.length} version(s), counted from $1`;
      refusal ??= refuse('BAD_REFERENCE', `${id} names nothing: ${cause}.`);
      return id;
    });
    return { call: resolved, refusal };
  }
}
