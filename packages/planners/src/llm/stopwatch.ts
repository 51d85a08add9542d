/** Tells the loop how much a request will be charged at least, so that its clock can run ahead of the reply. */
export class Stopwatch {
  #finishedSeconds = 0;
  #promisedSeconds = 0;
  #attempt: { readonly startMs: number; limitSeconds(): number } | undefined;

  readonly read = (): number => {
    const attempt = this.#attempt;
    const running = attempt ? Math.min((performance.now() - attempt.startMs) / 1000, attempt.limitSeconds()) : 0;
    this.#promisedSeconds = Math.max(this.#promisedSeconds, Math.floor(running * 1000) / 1000);
    return this.#finishedSeconds + this.#promisedSeconds;
  };

  /** What has been reported for the call under way, which it cannot take back. */
  get promisedSeconds(): number {
    return this.#promisedSeconds;
  }

  /** The attempt may yet fail and cost nothing, so no more than `limitSeconds` of it is reported. */
  startAttempt(limitSeconds: () => number): void {
    this.#attempt = { startMs: performance.now(), limitSeconds };
  }

  endAttempt(): void {
    this.#attempt = undefined;
  }

  endCall(chargedSeconds: number): void {
    this.#finishedSeconds += chargedSeconds;
    this.#promisedSeconds = 0;
  }
}
