import { renameSync, rmSync } from 'node:fs';
import { TextWriter } from '@teamgraph/episodes';

/** A file that takes the place of `file` whole, or not at all. */
export class Replacement {
  readonly writer: TextWriter;
  readonly #file: string;
  readonly #draft: string;
  #isOpen = true;

  constructor(file: string) {
    this.#file = file;
    this.#draft = `${file}.tmp`;
    this.writer = new TextWriter(this.#draft);
  }

  commit(): void {
    this.#isOpen = false;
    this.writer.close(true);
    renameSync(this.#draft, this.#file);
  }

  /** Does nothing after `commit`. */
  discard(): void {
    try {
      if (this.#isOpen) this.writer.close();
    } finally {
      rmSync(this.#draft, { force: true });
    }
  }
}

export function writeText(file: string, text: string): void {
  const replacement = new Replacement(file);
  try {
    replacement.writer.write(text);
    replacement.commit();
  } finally {
    replacement.discard();
  }
}

export function writeJson(file: string, value: unknown): void {
  writeText(file, `${JSON.stringify(value, null, 2)}\n`);
}
