import * as Plot from '@observablehq/plot';
import { max, range, sum } from 'd3-array';
import { FONT, type Palette } from '../page/palette.ts';
import type { Evidence } from '../results/points.ts';
import type { SeriesStyle } from './series-styles.ts';
import { FONT_SIZE, linesOf, textWidth } from './text-width.ts';

/** Where figures are drawn: the page's document, or one that Node has made. */
export interface Medium {
  readonly document: Document;
  readonly palette: Palette;
  /** For a paper, whose caption says what the figure is. Its conditions and caveats stay. */
  readonly isUntitled?: boolean;
  /** Makes a mark lead to its episodes. */
  link?(mark: Element, evidence: Evidence): void;
}

export interface Facet {
  readonly title: string;
  readonly isShaded?: boolean;
  /** The room for its labels. What is left of the width is shared evenly. */
  readonly marginLeft: number;
  readonly height: number;
  plot(width: number): Plot.PlotOptions;
}

export interface SheetContent {
  readonly title: string;
  readonly subtitle: string;
  readonly width: number;
  readonly facets: readonly Facet[];
  readonly columns: number;
  readonly xLabel: string;
  readonly yLabel?: string;
  /** The series to name. Left out where an axis names them. */
  readonly legend?: readonly SeriesStyle[];
  readonly notes: readonly string[];
}

const SVG = 'http://www.w3.org/2000/svg';
const MARGIN = 12;
const LEADING = 4;
/** The page's button for saving stands in the top right corner. */
const BUTTON_WIDTH = 36;
const NOT_XML = /(?![\t\n])[\p{Cc}\p{Cs}\ufffe\uffff]/gu;

interface TextStyle {
  readonly size: number;
  readonly fill: string;
  readonly isBold?: boolean;
}

function replaceUnwritable(node: Node): void {
  if (node.nodeType === node.TEXT_NODE) node.textContent = node.textContent?.replace(NOT_XML, '\ufffd') ?? '';
  for (const child of node.childNodes) replaceUnwritable(child);
}

/** One SVG that stands alone, with no style sheet. It is filled from the top down. */
class Sheet {
  readonly #medium: Medium;
  readonly #width: number;
  readonly #svg: SVGSVGElement;
  #y = 6;

  constructor(medium: Medium, width: number) {
    this.#medium = medium;
    this.#width = width;
    this.#svg = medium.document.createElementNS(SVG, 'svg');
  }

  add(tag: string, attributes: Record<string, string | number> = {}): Element {
    const element = this.#medium.document.createElementNS(SVG, tag);
    for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, String(value));
    return this.#svg.appendChild(element);
  }

  #write(lines: readonly string[], x: number, top: number, { size, fill, isBold }: TextStyle, more = {}): void {
    for (const [index, line] of lines.entries()) {
      const y = top + (index + 1) * (size + LEADING);
      this.add('text', {
        x,
        y,
        'font-size': size,
        fill,
        'font-weight': isBold ? 'bold' : 'normal',
        ...more,
      }).textContent = line;
    }
  }

  #place(options: Plot.PlotOptions, x: number, y: number): void {
    const plot = Plot.plot({ ...options, document: this.#medium.document, figure: false });
    const attributes = { fill: 'currentColor', 'font-size': FONT_SIZE, 'text-anchor': 'middle' };
    const group = this.add('g', { transform: `translate(${x},${y})`, ...attributes });
    group.append(...[...plot.children].filter(({ localName }) => localName !== 'style'));
  }

  paragraph(text: string, style: TextStyle, spareWidth = 0): void {
    const lines = linesOf(text, this.#width - 2 * MARGIN - spareWidth, style.size, style.isBold);
    this.#write(lines, MARGIN, this.#y, style);
    this.#y += lines.length * (style.size + LEADING);
  }

  legend(series: readonly SeriesStyle[]): void {
    const style = { size: FONT_SIZE, fill: this.#medium.palette.ink };
    const lineHeight = FONT_SIZE + LEADING;
    const symbols: Plot.Markish[] = [];
    let x = MARGIN;
    this.#y += LEADING;
    for (const { name, colour, symbol } of series) {
      const lines = linesOf(name, this.#width - 2 * MARGIN - 15);
      if (x > MARGIN && x + 15 + textWidth(name) > this.#width - MARGIN) [x, this.#y] = [MARGIN, this.#y + lineHeight];
      symbols.push(Plot.dot([0], { frameAnchor: 'top-left', dx: x + 6, dy: this.#y + 11, fill: colour, symbol, r: 4 }));
      this.#write(lines, x + 15, this.#y, style);
      this.#y += (lines.length - 1) * lineHeight;
      x += textWidth(name) + 24;
    }
    this.#place({ margin: 0, marks: symbols }, 0, 0);
    this.#y += lineHeight;
  }

  #row(facets: readonly Facet[], left: number, areaWidth: number): void {
    const { palette } = this.#medium;
    const style = { size: FONT_SIZE, fill: palette.ink, isBold: true };
    const titles = facets.map(({ title }) => linesOf(title, areaWidth - 8, style.size, true));
    const titleHeight = (max(titles, ({ length }) => length) ?? 0) * (style.size + LEADING) + 2;
    const height = titleHeight + (max(facets, (facet) => facet.height) ?? 0);
    let x = left;
    this.#y += 8;
    for (const [index, facet] of facets.entries()) {
      const width = areaWidth + facet.marginLeft;
      if (facet.isShaded)
        this.add('rect', { x, y: this.#y, width, height, rx: 4, fill: palette.well, stroke: palette.faint });
      this.#write(titles[index] ?? [], x + facet.marginLeft, this.#y, style);
      this.#place(
        { ...facet.plot(areaWidth), marginLeft: facet.marginLeft, width, height: facet.height },
        x,
        this.#y + titleHeight,
      );
      x += width;
    }
    this.#y += height;
  }

  /** The plots in rows, with one label for each axis. */
  facets({ facets, columns, xLabel, yLabel = '' }: SheetContent): void {
    const style = { size: FONT_SIZE, fill: this.#medium.palette.ink };
    const centred = { 'text-anchor': 'middle' };
    const rows = range(0, facets.length, columns).map((start) => facets.slice(start, start + columns));
    const yLines = linesOf(
      yLabel,
      sum(rows, ([first]) => first?.height),
    );
    const left = MARGIN / 2 + yLines.length * (style.size + LEADING) + (yLines.length > 0 ? LEADING : 0);
    const areaWidth = (this.#width - MARGIN / 2 - left - sum(rows[0] ?? [], ({ marginLeft }) => marginLeft)) / columns;
    const top = this.#y;
    for (const row of rows) this.#row(row, left, areaWidth);
    this.#write(yLines, -(top + this.#y) / 2, LEADING / 2, style, { ...centred, transform: 'rotate(-90)' });
    const plotsLeft = left + (facets[0]?.marginLeft ?? 0);
    const xLines = linesOf(xLabel, this.#width - plotsLeft - MARGIN);
    this.#write(xLines, (plotsLeft + this.#width - MARGIN) / 2, this.#y, style, centred);
    this.#y += xLines.length * (style.size + LEADING) + 6;
  }

  finish(): SVGSVGElement {
    const [width, height] = [this.#width, this.#y + MARGIN];
    const attributes = {
      ...{ xmlns: SVG, width, height, viewBox: `0 0 ${width} ${height}`, role: 'group' },
      ...{ color: this.#medium.palette.ink, 'font-family': FONT.replaceAll('"', "'") },
    };
    for (const [name, value] of Object.entries(attributes)) this.#svg.setAttribute(name, String(value));
    replaceUnwritable(this.#svg);
    return this.#svg;
  }
}

export function drawSheet(medium: Medium, content: SheetContent): SVGSVGElement {
  const { ink, muted } = medium.palette;
  const sheet = new Sheet(medium, content.width);
  if (!medium.isUntitled) {
    sheet.add('title').textContent = content.title;
    sheet.paragraph(content.title, { size: 13, fill: ink, isBold: true }, BUTTON_WIDTH);
    sheet.paragraph(content.subtitle, { size: FONT_SIZE, fill: muted });
  }
  if (content.legend) sheet.legend(content.legend);
  sheet.facets(content);
  const notes = medium.isUntitled ? [`${content.subtitle}.`, ...content.notes] : content.notes;
  sheet.paragraph(notes.join(' '), { size: 10, fill: muted });
  return sheet.finish();
}
