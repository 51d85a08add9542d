import * as Plot from '@observablehq/plot';
import { sum } from 'd3-array';
import { FONT, type Palette } from '../page/palette.ts';

/** Where figures are drawn: the page's document, or one that Node has made. */
export interface Medium {
  readonly document: Document;
  readonly palette: Palette;
}

export interface Facet {
  readonly title: string;
  readonly options: Plot.PlotOptions;
}

export interface SheetContent {
  readonly title: string;
  readonly subtitle: string;
  readonly width: number;
  readonly plotHeight: number;
  readonly facets: readonly Facet[];
  /** The series to name. Left out where an axis names them. */
  readonly legend?: readonly SeriesStyle[];
  readonly note: string;
}

const SYMBOLS = ['circle', 'square', 'triangle', 'diamond', 'cross', 'star', 'wye'] as const;
const SVG = 'http://www.w3.org/2000/svg';
const MARGIN = 12;
/** There is no browser to measure text, so widths are estimated, on the generous side. */
const EM_PER_CHARACTER = 0.55;

export interface SeriesStyle {
  readonly name: string;
  readonly colour: string;
  readonly symbol: (typeof SYMBOLS)[number];
}

/** A series keeps its colour and its symbol through a study, so that it can be told in print too. */
export function styleOf(name: string, series: readonly string[], palette: Palette): SeriesStyle {
  const index = series.indexOf(name);
  if (index < 0) return { name, colour: palette.muted, symbol: 'circle' };
  return {
    name,
    colour: palette.series[index % palette.series.length] ?? '',
    symbol: SYMBOLS[index % SYMBOLS.length] ?? 'circle',
  };
}

export function textWidth(text: string, fontSize = 11): number {
  return text.length * fontSize * EM_PER_CHARACTER;
}

function linesOf(text: string, width: number, fontSize: number): string[] {
  const most = Math.floor(width / (fontSize * (EM_PER_CHARACTER - 0.04)));
  return text.match(new RegExp(`\\S.{0,${most - 1}}(?=\\s|$)|\\S{1,${most}}`, 'g')) ?? [];
}

/** One SVG that stands alone: title, legend, plots side by side and a note, with no style sheet. */
export function drawSheet({ document, palette }: Medium, content: SheetContent): SVGSVGElement {
  const { width, facets, plotHeight } = content;
  const svg = document.createElementNS(SVG, 'svg');
  const add = (parent: Element, tag: string, attributes: Record<string, string | number>): Element => {
    const element = document.createElementNS(SVG, tag);
    for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, String(value));
    return parent.appendChild(element);
  };
  const write = (text: string, x: number, y: number, size: number, fill: string, weight = 400): void => {
    add(svg, 'text', { x, y, 'font-size': size, fill, 'font-weight': weight }).textContent = text;
  };
  const place = (options: Plot.PlotOptions, x: number, y: number): void => {
    const plot = Plot.plot({ ...options, document, figure: false });
    const group = add(svg, 'g', {
      transform: `translate(${x},${y})`,
      fill: 'currentColor',
      'font-size': 11,
      'text-anchor': 'middle',
    });
    group.append(...[...plot.children].filter(({ localName }) => localName !== 'style'));
  };
  let y = 6;
  const paragraph = (text: string, size: number, fill: string, weight?: number): void => {
    for (const line of linesOf(text, width - 2 * MARGIN, size)) {
      y += size + 4;
      write(line, MARGIN, y, size, fill, weight);
    }
  };

  add(svg, 'title', {}).textContent = content.title;
  paragraph(content.title, 14, palette.ink, 600);
  paragraph(content.subtitle, 11, palette.muted);
  let x = width;
  for (const { name, colour, symbol } of content.legend ?? []) {
    if (x + textWidth(name) + 16 > width) [x, y] = [MARGIN, y + 18];
    place(
      { width: 12, height: 12, marks: [Plot.dot([0], { frameAnchor: 'middle', fill: colour, symbol, r: 4 })] },
      x,
      y - 10,
    );
    write(name, x + 15, y, 11, palette.ink);
    x += textWidth(name) + 26;
  }
  y += 22;
  // The plotting areas are equally wide, whatever their axes take.
  const margins = facets.map(({ options }) => options.marginLeft ?? 0);
  const areaWidth = (width - MARGIN - sum(margins)) / facets.length;
  x = MARGIN / 2;
  for (const [index, { title, options }] of facets.entries()) {
    const facetWidth = areaWidth + (margins[index] ?? 0);
    write(title, x + MARGIN / 2, y, 11.5, palette.ink, 600);
    place({ ...options, width: facetWidth, height: plotHeight }, x, y + 4);
    x += facetWidth;
  }
  y += plotHeight + 6;
  paragraph(content.note, 10, palette.muted);

  const height = y + MARGIN;
  const attributes = {
    xmlns: SVG,
    width,
    height,
    viewBox: `0 0 ${width} ${height}`,
    role: 'img',
    color: palette.ink,
    'font-family': FONT.replaceAll('"', "'"),
  };
  for (const [name, value] of Object.entries(attributes)) svg.setAttribute(name, String(value));
  return svg;
}
