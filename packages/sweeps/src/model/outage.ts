import type { Stop } from '@teamgraph/core';
import type { Cell } from '../sweep/cell.ts';

/** So many errors in a row are more likely an outage than chance. */
const MAX_ERRORS_IN_A_ROW = 10;

/** After a run of errors, gives up on the cells that fail. Every other cell still gets its turn. */
export class OutageWatch {
  /** Why some episodes were not tried, if any were not. */
  verdict: string | undefined;
  readonly #failing = new Set<string>();
  readonly #givenUp = new Map<string, string>();
  #errorsInARow = 0;

  note({ id }: Cell, error: Stop | undefined): void {
    if (!error) {
      this.#errorsInARow = 0;
      this.#failing.delete(id);
      this.#givenUp.delete(id);
      return;
    }
    this.#failing.add(id);
    if (++this.#errorsInARow < MAX_ERRORS_IN_A_ROW) return;
    const reason = `${MAX_ERRORS_IN_A_ROW} episodes in a row failed, so those like them were left. The last: ${error.message}`;
    for (const failing of this.#failing) this.#givenUp.set(failing, reason);
  }

  /** Whether to leave this cell's next episode for another run. */
  skips({ id }: Cell): boolean {
    this.verdict = this.#givenUp.get(id) ?? this.verdict;
    return this.#givenUp.has(id);
  }

  isFailing({ id }: Cell): boolean {
    return this.#failing.has(id);
  }
}
