import type { ComponentChildren, JSX } from 'preact';
import { Guarded } from '../page/shell.tsx';

interface SectionProps {
  readonly title: string;
  readonly tools?: ComponentChildren;
  readonly children: ComponentChildren;
}

export function Section({ title, tools, children }: SectionProps): JSX.Element {
  return (
    <section aria-label={title}>
      <header>
        <h2>{title}</h2>
        {tools}
      </header>
      <Guarded>{children}</Guarded>
    </section>
  );
}
