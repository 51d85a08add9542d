import type { JSX } from 'preact';
import { useLayoutEffect, useRef } from 'preact/hooks';
import { light } from '../page/palette.ts';
import { IconButton, usePalette } from '../page/shell.tsx';
import type { Figure } from '../results/figures.ts';

/** Saves the figure as it is filtered now, in the colours for paper. */
function save(figure: Figure): void {
  const text = new XMLSerializer().serializeToString(figure.draw({ document, palette: light }));
  const href = `data:image/svg+xml;charset=utf-8,${encodeURIComponent(text)}`;
  Object.assign(document.createElement('a'), { href, download: `${figure.name}.svg` }).click();
}

export function FigureCard({ figure }: { figure: Figure }): JSX.Element {
  const holder = useRef<HTMLDivElement>(null);
  const palette = usePalette();
  useLayoutEffect(() => holder.current?.replaceChildren(figure.draw({ document, palette })), [figure, palette]);
  return (
    <figure class="panel" data-figure={figure.name}>
      <div ref={holder} />
      <IconButton icon="download" label="Save as SVG" onClick={() => save(figure)} />
    </figure>
  );
}
