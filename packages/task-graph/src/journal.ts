/** How to take back each change to a store, the latest last. */
export class Journal {
  readonly #undos: (() => unknown)[] = [];
  #isRollingBack = false;

  get length(): number {
    return this.#undos.length;
  }

  add(undo: () => unknown): void {
    if (!this.#isRollingBack) this.#undos.push(undo);
  }

  /** Puts the store as it was when the journal had this length. */
  rollBack(length: number): void {
    this.#isRollingBack = true;
    while (this.#undos.length > length) this.#undos.pop()?.();
    this.#isRollingBack = false;
  }
}
