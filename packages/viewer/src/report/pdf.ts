import { createRequire } from 'node:module';
import { buffer } from 'node:stream/consumers';
import PDFDocument from 'pdfkit';
import drawSvg from 'svg-to-pdfkit';

const POINTS_PER_PIXEL = 0.75;
/** Publishers want fonts embedded, and the layout of a figure is made to fit this one. */
const fontFile = (isBold: boolean): string =>
  createRequire(import.meta.url).resolve(`dejavu-fonts-ttf/ttf/DejaVuSans${isBold ? '-Bold' : ''}.ttf`);

/** One page of the figure's size, with its text as text. The same figure gives the same bytes. */
export function pdfOf(svg: SVGSVGElement): Promise<Buffer> {
  const size = ['width', 'height'].map((name) => Number(svg.getAttribute(name)) * POINTS_PER_PIXEL);
  const pdf = new PDFDocument({
    size,
    margin: 0,
    pdfVersion: '1.4',
    font: fontFile(false),
    info: { CreationDate: new Date(0) },
  });
  drawSvg(pdf, svg.outerHTML, 0, 0, { fontCallback: (_family, isBold) => fontFile(isBold) });
  pdf.end();
  return buffer(pdf);
}
