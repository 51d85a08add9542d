import { existsSync, readFileSync } from 'node:fs';
import { gzipSync } from 'node:zlib';

const PAGES = new URL('../pages/', import.meta.url);

/** A built page, and the data that goes into it. */
export class Page {
  readonly #template: string;
  readonly #parts: string[] = [];

  constructor(name: 'replay' | 'report') {
    const file = new URL(`${name}.html`, PAGES);
    if (!existsSync(file)) throw new Error('The pages have not been built. Run "npm run build".');
    this.#template = readFileSync(file, 'utf8');
  }

  /** Stores a value, and gives the number by which the page reads it. As base64, no text in it can be markup. */
  addPart(value: unknown): number {
    const packed = gzipSync(JSON.stringify(value), { level: 2 }).toString('base64');
    return this.#parts.push(`<script type="application/gzip">${packed}</script>\n`) - 1;
  }

  /** The page reads its last part first. */
  html(payload: unknown): string {
    this.addPart(payload);
    const end = this.#template.lastIndexOf('</body>');
    return this.#template.slice(0, end) + this.#parts.join('') + this.#template.slice(end);
  }
}
