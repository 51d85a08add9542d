import type { ComponentChildren, JSX } from 'preact';
import { useState } from 'preact/hooks';
import { Guarded, IconButton } from '../page/shell.tsx';

interface PanelProps {
  /** Its class, for the layout. */
  readonly name: string;
  readonly title: string;
  /** Stands in the title's place. */
  readonly heading?: ComponentChildren;
  readonly tools?: ComponentChildren;
  readonly children: ComponentChildren;
}

/** A titled part of the page, which can be enlarged. The slider stays in view. */
export function Panel({ name, title, heading, tools, children }: PanelProps): JSX.Element {
  const [isLarge, setLarge] = useState(false);
  return (
    <section class={`panel part ${name} ${isLarge ? 'large' : ''}`} aria-label={title}>
      <header>
        {heading ?? <h2>{title}</h2>}
        <span class="spacer" />
        {tools}
        <IconButton icon="enlarge" label={isLarge ? 'Shrink' : 'Enlarge'} onClick={() => setLarge(!isLarge)} />
      </header>
      <Guarded>{children}</Guarded>
    </section>
  );
}
