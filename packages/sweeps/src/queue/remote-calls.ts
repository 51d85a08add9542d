import type { ModelService } from '../sweep/protocol.ts';
import type { ServiceRequest } from './connection.ts';

interface RemoteCall {
  readonly service: ModelService;
  readonly permission: Promise<string | undefined>;
  heardAtMs: number;
}

/** The model calls of a sweep's workers. A request may come more than once, and a worker may vanish in mid-call. */
export class RemoteCalls {
  readonly #calls = new Map<string, RemoteCall>();

  /** There is no `service` once the request's job is over. */
  async serve({ method, parameters }: ServiceRequest, service: ModelService | undefined): Promise<unknown> {
    const id = String(parameters[0]);
    let call = this.#calls.get(id);
    if (method === 'acquire') {
      call ??= service && { service, permission: service.acquire(id), heardAtMs: 0 };
      if (!call) return 'its episode has ended';
      call.heardAtMs = performance.now();
      this.#calls.set(id, call);
      return call.permission;
    }
    if (method === 'release') this.#calls.delete(id);
    // The digest of a recorded call becomes a file's name.
    else if (!/^[\da-f]+$/.test(id)) return undefined;
    const server = call?.service ?? service;
    return (
      server &&
      Reflect.apply(
        server[method],
        server,
        parameters.map((value) => value ?? undefined),
      )
    );
  }

  /** Frees the slots of calls whose workers have been silent for this long. */
  cutOff(silentMs: number): void {
    for (const [id, { service, heardAtMs }] of this.#calls) {
      if (performance.now() - heardAtMs < silentMs) continue;
      this.#calls.delete(id);
      void service.release(id);
    }
  }
}
