import { type ChildProcessWithoutNullStreams, spawn } from 'node:child_process';
import type { z } from 'zod';
import { InputError } from '../../input/input-error.ts';
import { validate } from '../../input/validate.ts';

const MAX_LINE_MIB = 16;
const MAX_QUOTED_CHARACTERS = 300;
/** How long a child gets to end by itself once its input is closed. */
const GRACE_MS = 1000;

export interface ChildCommand {
  readonly command: string;
  readonly args?: readonly string[];
  /** Where it runs; the current folder when left out. */
  readonly folder?: string | URL;
  /** Real time that it may take over one reply. 20 when left out. */
  readonly timeoutSeconds?: number;
}

/** Children that must not outlive this process. */
const living = new Set<ChildProcessWithoutNullStreams>();
process.once('exit', () => {
  for (const child of living) child.kill('SIGKILL');
});

/** A child process that answers each line of JSON on its standard input with one on its standard output. */
export class Channel {
  readonly #child: ChildProcessWithoutNullStreams;
  readonly #label: string;
  readonly #timeoutSeconds: number;
  readonly #ended: Promise<void>;
  #awaiting: { resolve(line: string): void; reject(error: Error): void } | undefined;
  #partialLine = '';
  #errorOutput = '';
  /** The first thing that went wrong. Every later request fails with it. */
  #failure: Error | undefined;

  constructor({ command, args = [], folder, timeoutSeconds = 20 }: ChildCommand) {
    this.#label = `"${[command, ...args].join(' ')}"`;
    this.#timeoutSeconds = timeoutSeconds;
    const child = spawn(command, args, { cwd: folder });
    this.#child = child;
    living.add(child);
    child.stdout.setEncoding('utf8').on('data', (text: string) => this.#receive(text));
    child.stderr.setEncoding('utf8').on('data', (text: string) => {
      process.stderr.write(text);
      this.#errorOutput = (this.#errorOutput + text).slice(-MAX_QUOTED_CHARACTERS);
    });
    // A broken pipe means that the child is gone, which its exit status explains better.
    child.stdin.on('error', () => {});
    child.on('error', (error) => this.#fail(`could not be started: ${error.message}`));
    child.on('close', (status, signal) => {
      const lastWords = this.#errorOutput.trim();
      this.#fail(`ended with ${signal ?? `status ${status}`}${lastWords && `. Its last words: ${lastWords}`}`);
    });
    this.#ended = new Promise<void>((resolve) => {
      child.once('exit', () => resolve()).once('error', () => resolve());
    }).then(() => void living.delete(child));
  }

  /** A reply of `{ "error": "…" }` is the child's refusal of its input. */
  async request<Reply>(message: { type: string; [more: string]: unknown }, schema: z.ZodType<Reply>): Promise<Reply> {
    if (this.#failure) throw this.#failure;
    const seconds = this.#timeoutSeconds;
    const silence = `did not answer "${message.type}" within ${seconds} s. Does it end each line and flush its output?`;
    const timer = setTimeout(() => this.#fail(silence), seconds * 1000);
    const line = await new Promise<string>((resolve, reject) => {
      this.#awaiting = { resolve, reject };
      this.#child.stdin.write(`${JSON.stringify(message)}\n`);
    }).finally(() => clearTimeout(timer));
    let reply: { error?: unknown } | null;
    try {
      // Many languages write a missing value as null.
      reply = JSON.parse(line, (key, value) =>
        value === null && !['by', 'completionRate'].includes(key) ? undefined : value,
      );
    } catch {
      throw this.#fail(`wrote a line that is not JSON: ${quote(line)}. Logs belong on standard error`);
    }
    if (typeof reply?.error === 'string')
      throw new InputError(`${this.#label} refused "${message.type}": ${reply.error}`);
    try {
      return validate(schema, reply);
    } catch (error) {
      throw this.#fail(`gave a bad reply to "${message.type}": ${(error as Error).message}`);
    }
  }

  /** Resolves once the child is gone, by force if need be. */
  async close(): Promise<void> {
    const child = this.#child;
    child.stdin.end();
    const timer = setTimeout(() => child.kill('SIGKILL'), this.#failure ? 0 : GRACE_MS);
    await this.#ended;
    clearTimeout(timer);
    // A grandchild may still hold the pipes, which would keep this process alive.
    child.stdout.destroy();
    child.stderr.destroy();
  }

  #receive(text: string): void {
    if (this.#failure) return;
    const lines = text.split('\n');
    lines[0] = this.#partialLine + lines[0];
    this.#partialLine = lines.pop() ?? '';
    for (const line of lines.map((it) => it.trim()).filter(Boolean)) {
      if (!this.#awaiting)
        this.#fail(`wrote a line that nobody asked for: ${quote(line)}. Logs belong on standard error`);
      this.#awaiting?.resolve(line);
      this.#awaiting = undefined;
    }
    if (this.#partialLine.length > MAX_LINE_MIB * 2 ** 20) this.#fail(`wrote a line of more than ${MAX_LINE_MIB} MiB`);
  }

  #fail(problem: string): Error {
    const failure = new Error(`the simulator ${this.#label} ${problem}`);
    this.#failure ??= failure;
    this.#awaiting?.reject(this.#failure);
    this.#awaiting = undefined;
    return failure;
  }
}

function quote(line: string): string {
  return JSON.stringify(line.slice(0, MAX_QUOTED_CHARACTERS));
}
