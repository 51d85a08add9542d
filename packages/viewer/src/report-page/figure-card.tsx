import type { JSX } from 'preact';
import { useContext, useLayoutEffect, useRef, useState } from 'preact/hooks';
import type { Figure } from '../figures/figure.ts';
import { light } from '../page/palette.ts';
import { Icon, usePalette } from '../page/shell.tsx';
import type { Evidence } from '../results/points.ts';
import { ShowEvidence } from './evidence.tsx';

function saveSvg(svg: SVGSVGElement, name: string): void {
  const href = `data:image/svg+xml;charset=utf-8,${encodeURIComponent(new XMLSerializer().serializeToString(svg))}`;
  Object.assign(document.createElement('a'), { href, download: `${name}.svg` }).click();
}

/** Has the browser print the figure alone, on a page of its size. The document's title names the file. */
function savePdf(svg: SVGSVGElement, name: string): void {
  const { title } = document;
  const size = ['width', 'height'].map((side) => `${svg.getAttribute(side)}px`).join(' ');
  const holder = Object.assign(document.createElement('div'), { id: 'printed' });
  holder.append(
    Object.assign(document.createElement('style'), { textContent: `@page { size: ${size}; margin: 0 }` }),
    svg,
  );
  document.body.append(holder);
  document.title = name;
  const restore = (): void => {
    holder.remove();
    document.title = title;
  };
  addEventListener('afterprint', restore, { once: true });
  print();
}

/** Saves the figure as it is filtered now, in the colours for paper. */
function SaveMenu({ figure }: { figure: Figure }): JSX.Element {
  const [isTitled, setTitled] = useState(true);
  const drawn = (): SVGSVGElement => figure.draw({ document, palette: light, isUntitled: !isTitled });
  return (
    <details class="save">
      <summary class="icon" aria-label="Save" title="Save">
        <Icon name="download" />
      </summary>
      <div class="panel">
        <button type="button" onClick={() => saveSvg(drawn(), figure.fullName)}>
          Save as SVG
        </button>
        <button type="button" onClick={() => savePdf(drawn(), figure.fullName)}>
          Print to PDF
        </button>
        <label class="check">
          <input type="checkbox" checked={isTitled} onChange={() => setTitled(!isTitled)} /> With its title
        </label>
      </div>
    </details>
  );
}

export function FigureCard({ figure }: { figure: Figure }): JSX.Element {
  const holder = useRef<HTMLDivElement>(null);
  const palette = usePalette();
  const show = useContext(ShowEvidence);
  const link = (mark: Element, evidence: Evidence): void => {
    mark.setAttribute('role', 'button');
    mark.addEventListener('click', () => show(evidence));
  };
  useLayoutEffect(() => holder.current?.replaceChildren(figure.draw({ document, palette, link })), [figure, palette]);
  return (
    <figure class="panel" data-figure={figure.name}>
      <div ref={holder} />
      <SaveMenu figure={figure} />
    </figure>
  );
}

/** Wide figures stand two abreast, and the others three. */
export function Gallery({ figures }: { figures: readonly Figure[] }): JSX.Element {
  const groups = [true, false].map((isWide) => figures.filter((figure) => figure.isWide === isWide));
  return (
    <>
      {groups.map(
        (group) =>
          group[0] && (
            <div class={`gallery ${group[0].isWide ? 'wide' : ''}`}>
              {group.map((figure) => (
                <FigureCard key={figure.name} figure={figure} />
              ))}
            </div>
          ),
      )}
    </>
  );
}
