import { type ComponentChildren, createContext, type JSX, render } from 'preact';
import { useContext, useEffect, useErrorBoundary, useLayoutEffect, useState } from 'preact/hooks';
import { dark, FONT, light, type Palette } from './palette.ts';
import './shell.css';

const prefersDark = matchMedia('(prefers-color-scheme: dark)');
const Theme = createContext({ palette: light, toggle: (): void => {} });

export function usePalette(): Palette {
  return useContext(Theme).palette;
}

/** Canvases, figures and style sheets all take their colours from one palette. */
function Themed({ children }: { children: ComponentChildren }): JSX.Element {
  const [isDark, setDark] = useState(prefersDark.matches);
  const palette = isDark ? dark : light;
  useEffect(() => prefersDark.addEventListener('change', ({ matches }) => setDark(matches)), []);
  useLayoutEffect(() => {
    const { style } = document.documentElement;
    for (const [name, colour] of Object.entries(palette)) style.setProperty(`--${name}`, String(colour));
    style.colorScheme = isDark ? 'dark' : 'light';
    style.fontFamily = FONT;
  }, [isDark]);
  return <Theme.Provider value={{ palette, toggle: () => setDark(!isDark) }}>{children}</Theme.Provider>;
}

function Problem({ error }: { error: unknown }): JSX.Element {
  return (
    <p class="empty" role="alert">
      This cannot be shown: {error instanceof Error ? error.message : String(error)}.
    </p>
  );
}

/** Keeps one part that cannot be drawn from taking the page with it. */
export function Guarded({ children }: { children: ComponentChildren }): JSX.Element {
  const [error] = useErrorBoundary();
  return <>{error ? <Problem error={error} /> : children}</>;
}

export async function mount(load: () => Promise<JSX.Element>): Promise<void> {
  const content = await load().catch((error: unknown) => <Problem error={error} />);
  const root = document.querySelector('#page') as HTMLElement;
  root.replaceChildren();
  render(
    <Themed>
      <Guarded>{content}</Guarded>
    </Themed>,
    root,
  );
}

const icons = {
  play: 'M4 2.5v11l9.5-5.5z',
  pause: 'M3.5 2.5h3.2v11H3.5zM9.3 2.5h3.2v11H9.3z',
  back: 'M3 3h2v10H3zM13 3v10L5.5 8z',
  forward: 'M11 3h2v10h-2zM3 3v10l7.5-5z',
  plus: 'M7.2 3h1.6v4.2H13v1.6H8.8V13H7.2V8.8H3V7.2h4.2z',
  minus: 'M3 7.2h10v1.6H3z',
  close: 'M4.1 3 8 6.9 11.9 3 13 4.1 9.1 8l3.9 3.9-1.1 1.1L8 9.1 4.1 13 3 11.9 6.9 8 3 4.1z',
  enlarge: 'M2 2h5v1.6H3.6V7H2zM14 14H9v-1.6h3.4V9H14z',
  download: 'M7.2 2h1.6v5.5h3L8 11.5 4.2 7.5h3zM3 12.5h10V14H3z',
  copy: 'M5 1.5h9V11h-1.5V3H5zM2 4.5h9v10H2zm1.5 1.5v7h6V6z',
  link: 'M7 4.5H4.5a3.5 3.5 0 0 0 0 7H7V10H4.5a2 2 0 0 1 0-4H7zM9 4.5h2.5a3.5 3.5 0 0 1 0 7H9V10h2.5a2 2 0 0 0 0-4H9zM5 7.3h6v1.4H5z',
  done: 'M6.2 10.6 13 3.8l1.1 1.1-7.9 7.9L2 8.6l1.1-1.1z',
  theme: 'M8 1.5a6.5 6.5 0 1 0 0 13 6.5 6.5 0 0 0 0-13zm0 1.4v10.2a5.1 5.1 0 0 1 0-10.2z',
};

export function Icon({ name }: { name: keyof typeof icons }): JSX.Element {
  return (
    <svg viewBox="0 0 16 16" aria-hidden="true">
      <path d={icons[name]} fill-rule="evenodd" />
    </svg>
  );
}

export function IconButton(props: { icon: keyof typeof icons; label: string; onClick(): void }): JSX.Element {
  return (
    <button
      type="button"
      class={`icon ${props.icon}`}
      aria-label={props.label}
      title={props.label}
      onClick={props.onClick}
    >
      <Icon name={props.icon} />
    </button>
  );
}

const CONFIRMATION_MS = 1500;

export function CopyButton({
  icon,
  label,
  text,
}: {
  icon: 'copy' | 'link';
  label: string;
  text(): string;
}): JSX.Element {
  const [isCopied, setCopied] = useState(false);
  const copy = async (): Promise<void> => {
    await navigator.clipboard.writeText(text());
    setCopied(true);
    setTimeout(() => setCopied(false), CONFIRMATION_MS);
  };
  return <IconButton icon={isCopied ? 'done' : icon} label={isCopied ? 'Copied' : label} onClick={copy} />;
}

/** Shows the first items of a long list, and more on request. */
export function useFirst<Item>(items: readonly Item[], step: number): [Item[], JSX.Element] {
  const [count, setCount] = useState(step);
  return [items.slice(0, count), <More hidden={items.length - count} onClick={() => setCount(count * 4)} />];
}

export function More({ hidden, onClick }: { hidden: number; onClick(): void }): JSX.Element | null {
  return hidden > 0 ? (
    <button type="button" class="pill more" onClick={onClick}>
      Show more ({hidden.toLocaleString('en-US')} left)
    </button>
  ) : null;
}

interface ChoiceProps<Value> {
  readonly label: string;
  readonly options: readonly (readonly [value: Value, text: string])[];
  readonly value: Value;
  onChange(value: Value): void;
}

export function Tabs<Value>({ label, options, value, onChange }: ChoiceProps<Value>): JSX.Element {
  return (
    <div class="tabs" role="tablist" aria-label={label}>
      {options.map(([option, text]) => (
        <button key={text} type="button" role="tab" aria-selected={option === value} onClick={() => onChange(option)}>
          {text}
        </button>
      ))}
    </div>
  );
}

export function Select<Value>({ label, options, value, onChange }: ChoiceProps<Value>): JSX.Element {
  const choose = (index: number): void => {
    const option = options[index];
    if (option) onChange(option[0]);
  };
  return (
    <label class="select">
      <span>{label}</span>
      <select aria-label={label} onChange={({ currentTarget }) => choose(currentTarget.selectedIndex)}>
        {options.map(([option, text]) => (
          <option key={text} selected={option === value}>
            {text}
          </option>
        ))}
      </select>
    </label>
  );
}

export function TopBar({ children }: { children: ComponentChildren }): JSX.Element {
  return (
    <header class="top-bar">
      <span class="brand">
        <svg viewBox="0 0 18 16" aria-hidden="true">
          <path d="M0 1h7v4H0z" fill="var(--R)" />
          <path d="M8 1h10v4H8zM0 6h4v4H0z" fill="var(--W)" />
          <path d="M5 6h8v4H5z" fill="var(--I)" />
          <path d="M14 6h4v4h-4zM0 11h18v4H0z" fill="var(--X)" />
        </svg>
        teamgraph
      </span>
      {children}
      <IconButton icon="theme" label="Switch between light and dark" onClick={useContext(Theme).toggle} />
    </header>
  );
}
