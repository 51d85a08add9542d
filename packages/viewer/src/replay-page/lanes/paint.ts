import { formatAction, WAIT, WAIT_UNTIL } from '@teamgraph/core/trace';
import { isTurn } from '../../episode/lanes.ts';
import type { EpisodeModel } from '../../episode/model.ts';
import { between, type Instant, latestAt, overlapping, type Stretch, stretchAt } from '../../episode/timed.ts';
import { FONT, type Palette } from '../../page/palette.ts';
import { seconds } from '../../wording.ts';
import { lengthOf, type Range } from '../playback.ts';
import { endNames, inkOn } from '../terms.ts';
import type { AgentRow, RobotRow, Row } from './rows.ts';

/** With more than one to this many pixels, arrows would hide the lanes. */
export const PIXELS_PER_ARROW = 4;
const PIXELS_PER_SIGN = 18;
const MIN_LABEL_WIDTH = 11;

/** Draws the rows of the lanes. The work for a row is bounded by its width in pixels. */
export class LanePainter {
  readonly #context: CanvasRenderingContext2D;
  readonly #palette: Palette;
  readonly #range: Range;
  readonly #width: number;
  /** Asking the window for it costs more than filling a rectangle. */
  readonly #pixelRatio = devicePixelRatio;

  constructor(context: CanvasRenderingContext2D, palette: Palette, range: Range, width: number) {
    this.#context = context;
    this.#palette = palette;
    this.#range = range;
    this.#width = width;
    context.textBaseline = 'middle';
  }

  row(row: Row): void {
    if (row.kind === 'agent') this.#agent(row);
    else if (row.kind === 'robot') this.#robot(row);
    else this.#progress(row);
  }

  #x(timeMs: number): number {
    return ((timeMs - this.#range.fromMs) / lengthOf(this.#range)) * this.#width;
  }

  #snap(pixels: number): number {
    return Math.round(pixels * this.#pixelRatio) / this.#pixelRatio;
  }

  #timeAt(x: number): number {
    return this.#range.fromMs + (x / this.#width) * lengthOf(this.#range);
  }

  /**
   * Visits the stretches in view or, where they outnumber the pixels, the one under each pixel.
   * Those under a pixel wide are widened to one, or left out.
   */
  #each<Item extends Stretch>(
    model: EpisodeModel,
    items: readonly Item[],
    visit: (item: Item, x: number, width: number) => void,
    showsHairlines = true,
  ): void {
    const inView = overlapping(items, this.#range.fromMs, this.#range.toMs);
    if (inView.length > this.#width / 2) {
      for (let x = 0; x < Math.min(this.#width, this.#x(model.endMs)); x++) {
        const item = stretchAt(inView, this.#timeAt(x + 0.5));
        if (item) visit(item, x, 1);
      }
      return;
    }
    for (const item of inView) {
      const [left, right] = [
        Math.max(-2, this.#x(item.startMs)),
        Math.min(this.#width + 2, this.#x(model.endOf(item))),
      ];
      if (right === left || (right - left < 1 && !showsHairlines)) continue;
      visit(item, Math.round(left), Math.max(1, Math.round(right) - Math.round(left)));
    }
  }

  /** Draws a sign for each instant in view, or just a tick where signs would crowd each other. */
  #marks(items: readonly Instant[], colour: string, tickY: number, drawSign: (x: number) => void): void {
    const inView = between(items, this.#range.fromMs, this.#range.toMs);
    const xs = new Set(inView.map(({ timeMs }) => Math.round(Math.min(this.#x(timeMs), this.#width - 4))));
    for (const x of xs) {
      if (xs.size * PIXELS_PER_SIGN > this.#width) this.#fill(colour, x, tickY, 1, 4);
      else drawSign(x);
    }
  }

  #fill(colour: string, x: number, y: number, width: number, height: number): void {
    this.#context.fillStyle = colour;
    // Edges on the screen's own pixels leave no fringe of the colour beneath.
    const left = this.#snap(x);
    const top = this.#snap(y);
    this.#context.fillRect(left, top, this.#snap(x + width) - left, this.#snap(y + height) - top);
  }

  /** Writes the first of the texts that fits. */
  #label(texts: readonly string[], colour: string, x: number, y: number, width: number): void {
    if (width < MIN_LABEL_WIDTH) return;
    const context = this.#context;
    const text = texts.find((one) => context.measureText(one).width + 6 <= width);
    context.fillStyle = colour;
    if (text) context.fillText(text, Math.max(0, x) + 4, y + 0.5);
  }

  #stroke(colour: string, lineWidth: number, ...lines: (readonly [number, number, number, number])[]): void {
    const context = this.#context;
    context.strokeStyle = colour;
    context.lineWidth = lineWidth;
    context.beginPath();
    for (const [fromX, fromY, toX, toY] of lines) {
      context.moveTo(fromX, fromY);
      context.lineTo(toX, toY);
    }
    context.stroke();
  }

  #polygon(colour: string, ...points: (readonly [number, number])[]): void {
    const context = this.#context;
    context.fillStyle = colour;
    context.beginPath();
    for (const [x, y] of points) context.lineTo(x, y);
    context.fill();
  }

  #agent({ recording: { model }, lane, top, height }: AgentRow): void {
    const context = this.#context;
    const palette = this.#palette;
    // X is a thinner band, so that even a hairline of another stage stands out from it.
    const [bandTop, bandHeight] = [top + 3, height - 6];
    this.#fill(palette.X, 0, bandTop, Math.min(this.#width, Math.round(this.#x(model.endMs))), bandHeight);
    this.#each(model, model.stops, (_, x, width) => this.#fill(palette.frozen, x, bandTop, width, bandHeight), false);
    this.#each(model, lane.spans, (span, x, width) => {
      if (span.stage === 'X') return;
      this.#fill(palette[span.stage], x, top, width, height);
      if (width > 3) this.#fill(palette.panel, x, top, 1, height);
    });
    context.globalAlpha = 0.62;
    this.#each(model, lane.listens, (_, x, width) => this.#fill(palette.panel, x, top + 2, width, height - 4));
    context.globalAlpha = 1;
    context.font = `600 10px ${FONT}`;
    this.#each(model, lane.spans, (span, x, width) => {
      if (span.stage === 'X') return;
      const listenedMs = isTurn(span) ? span.listens.at(-1)?.endMs : undefined;
      const left = Math.max(x, listenedMs === undefined ? x : this.#x(listenedMs)) + 2;
      const texts = left > x + 2 ? [span.stage] : [`${span.stage}  ${seconds(model.durationOf(span))}`, span.stage];
      this.#label(texts, inkOn(span.stage, palette), left, top + height / 2, x + width - left);
    });
  }

  #robot({ recording: { model }, lane, top, height }: RobotRow): void {
    const context = this.#context;
    const palette = this.#palette;
    const middle = top + height / 2 + 1;
    const isWait = (name: string): boolean => name === WAIT || name === WAIT_UNTIL;
    this.#each(model, lane.acts, ({ event }, x, width) => {
      if (isWait(event.action.do)) this.#fill(palette.act, x, middle - 0.5, width, 1);
      else this.#fill(palette.act, x, top + 2, width > 2 ? width - 1 : width, height - 2);
    });
    if (lane.unfinished)
      this.#each(model, [{ ...lane.unfinished, endMs: Infinity }], (_, x, width) =>
        this.#fill(palette.line, x, top + 2, width, height - 2),
      );
    // An action makes no headway while the world stands still.
    context.globalAlpha = 0.68;
    this.#each(model, model.stops, (_, x, width) => this.#fill(palette.panel, x, top + 1, width, height - 1), false);
    context.globalAlpha = 1;
    context.font = `${height > 14 ? 10.5 : 9}px ${FONT}`;
    this.#each(model, lane.acts, ({ event: { action } }, x, width) => {
      if (width > 30 && !isWait(action.do))
        this.#label([formatAction(action), action.do], palette.ink, x + 2, middle, width - 4);
    });
    this.#marks(lane.jobsDone, palette.X, middle - 4, (x) =>
      this.#polygon(palette.X, [x - 5, middle], [x, middle - 5], [x + 5, middle], [x, middle + 5]),
    );
    this.#marks(lane.failures, palette.I, middle, (x) =>
      this.#stroke(
        palette.I,
        2,
        [x - 3.5, middle - 3.5, x + 3.5, middle + 3.5],
        [x - 3.5, middle + 3.5, x + 3.5, middle - 3.5],
      ),
    );
  }

  #progress({ recording: { model }, top, height }: Row): void {
    const context = this.#context;
    const palette = this.#palette;
    const endX = Math.round(this.#x(model.endMs));
    this.#fill(palette.well, 0, top, Math.min(this.#width, endX), height);
    for (let x = 0; x < Math.min(this.#width, endX); x++) {
      const rate = latestAt(model.progress, this.#timeAt(x + 1))?.completionRate ?? 0;
      this.#fill(palette.act, x, top + height * (1 - rate), 1, height * rate);
    }
    context.font = `10.5px ${FONT}`;
    const outcome = model.end && `${endNames[model.end.end]} at ${seconds(model.endMs)}`;
    if (outcome) this.#label([outcome], palette.ink, endX + 2, top + height / 2, this.#width - endX);
    this.#label(['share of the task done'], palette.muted, 0, top + height / 2, endX);
  }

  /** An arrow from each sender's lane, with a head in the lane of each agent that the message reached. */
  arrows(model: EpisodeModel, rows: ReadonlyMap<string, AgentRow>): void {
    const context = this.#context;
    const messages = between(model.messages, this.#range.fromMs, this.#range.toMs);
    if (messages.length * PIXELS_PER_ARROW > this.#width) return;
    const middleOf = (agent: string): number[] => {
      const row = rows.get(agent);
      return row ? [row.top + row.height / 2] : [];
    };
    const { ink } = this.#palette;
    for (const { id, timeMs, from, to, interrupts } of messages) {
      const x = Math.round(this.#x(timeMs)) + 0.5;
      const [fromY = 0] = middleOf(from);
      const toYs = to.flatMap(middleOf);
      context.globalAlpha = interrupts ? 0.9 : 0.65;
      context.setLineDash(interrupts ? [] : [2, 2]);
      this.#stroke(ink, 1, [x, Math.min(fromY, ...toYs), x, Math.max(fromY, ...toYs)]);
      for (const y of to.filter((agent) => !model.wasLost(id, agent)).flatMap(middleOf)) {
        const back = y > fromY ? -6 : 6;
        this.#polygon(ink, [x, y - back / 6], [x - 3, y + back], [x + 3, y + back]);
      }
      context.fillStyle = ink;
      context.beginPath();
      context.arc(x, fromY, 2.5, 0, 2 * Math.PI);
      context.fill();
    }
    context.setLineDash([]);
    context.globalAlpha = 1;
  }
}
