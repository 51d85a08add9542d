import { existsSync, renameSync, rmSync, statSync } from 'node:fs';
import { InputError, type TraceEvent } from '@teamgraph/core';
import { readJsonLines, TextWriter } from '../lines.ts';
import type { RecordedHeader } from './header.ts';
import { Repeats } from './repeats.ts';

/** The header of the trace that a new one would replace. Any other content is not ours to overwrite. */
function headerToReplace(file: string): RecordedHeader | undefined {
  if (!statSync(file, { throwIfNoEntry: false })?.isFile()) return undefined;
  const [first] = readJsonLines(file);
  const header = first?.value as RecordedHeader | undefined;
  if (!first || header?.type === 'header') return header;
  throw new InputError(`the trace would overwrite ${file}, which is not a trace; give it another name`);
}

/** `run.jsonl.gz` gives `run.new.jsonl.gz`, or `run.new-2.jsonl.gz` if that is taken. */
function freeNameBeside(file: string): string {
  for (let number = 1; ; number++) {
    const name = file.replace(/(\.jsonl)?(\.gz)?$/i, (ending) => `.new${number > 1 ? `-${number}` : ''}${ending}`);
    if (!existsSync(name)) return name;
  }
}

/**
 * Opens its file at the first event, so that an episode that is refused leaves an older trace as it was. Only the rules
 * can write a trace again for nothing, so with any other planner the older trace stays until the new one has ended well.
 */
export class TraceWriter {
  readonly #target: string;
  readonly #file: string;
  readonly #header: RecordedHeader;
  readonly #isUnbuffered: boolean;
  readonly #repeats = new Repeats();
  #writer: TextWriter | undefined;
  #hasDecision = false;
  #endedWell = false;

  /** Unbuffered, it keeps the events that led up to a hang or a crash. */
  constructor(file: string, header: RecordedHeader, isUnbuffered = false) {
    const older = headerToReplace(file);
    const keepsOlder =
      older !== undefined && [older, header].some(({ planner }) => !['rules', 'surrogate'].includes(planner));
    this.#target = file;
    this.#file = keepsOlder ? freeNameBeside(file) : file;
    this.#header = header;
    this.#isUnbuffered = isUnbuffered;
  }

  write(event: TraceEvent): void {
    if (!this.#writer) {
      this.#writer = new TextWriter(this.#file);
      this.#writer.write(`${JSON.stringify(this.#header)}\n`);
    }
    this.#writer.write(`${JSON.stringify(this.#repeats.pack(event))}\n`);
    this.#hasDecision ||= event.type === 'decision';
    if (event.type === 'end') this.#endedWell = event.end !== 'error' && (this.#hasDecision || event.end !== 'budget');
    // What a model was paid for should not wait in memory.
    const wasPaidFor = event.type === 'decision' && event.outcome.calls?.[0]?.measuredSeconds !== undefined;
    if (wasPaidFor || this.#isUnbuffered) this.#writer.flush();
  }

  /** Where the traces now are, in words, if an older one has been kept. */
  get keptNote(): string | undefined {
    if (this.#file === this.#target || this.#endedWell) return undefined;
    return `${this.#target} is unchanged${this.#hasDecision ? `, and this episode's trace is ${this.#file}` : ''}`;
  }

  close(): void {
    this.#writer?.close();
    if (!this.#writer || this.#file === this.#target) return;
    if (this.#endedWell) renameSync(this.#file, this.#target);
    else if (!this.#hasDecision) rmSync(this.#file);
  }
}
