import { type ComponentChildren, createContext, type JSX } from 'preact';
import { useContext } from 'preact/hooks';
import { Guarded, IconButton } from '../page/shell.tsx';

/** The name of the panel that is enlarged, if one is, and how to change that. */
export const Enlarged = createContext<readonly [string | undefined, (name: string | undefined) => void]>([
  undefined,
  () => {},
]);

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
  const [enlarged, setEnlarged] = useContext(Enlarged);
  const isLarge = enlarged === name;
  return (
    <section class={`panel part ${name} ${isLarge ? 'large' : ''}`} aria-label={title}>
      <header>
        {heading ?? <h2>{title}</h2>}
        <span class="spacer" />
        {tools}
        <IconButton
          icon="enlarge"
          label={isLarge ? 'Shrink (Esc)' : 'Enlarge'}
          onClick={() => setEnlarged(isLarge ? undefined : name)}
        />
      </header>
      <Guarded>{children}</Guarded>
    </section>
  );
}
