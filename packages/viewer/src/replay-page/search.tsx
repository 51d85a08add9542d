import type { JSX } from 'preact';

/** Every word must occur, in any case. A number matches only as a whole, so that k1 does not find k12. */
export function matcherFor(query: string): ((text: string) => boolean) | undefined {
  const words = query
    .match(/\S+/g)
    ?.map((word) => new RegExp(word.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&').replace(/\d+/g, '(?<!\\d)$&(?!\\d)'), 'i'));
  return words && ((text) => words.every((word) => word.test(text)));
}

export function Search({
  label,
  value,
  onChange,
}: {
  label: string;
  value: string;
  onChange(query: string): void;
}): JSX.Element {
  return (
    <input
      type="search"
      aria-label={label}
      placeholder="Search"
      value={value}
      onInput={({ currentTarget }) => onChange(currentTarget.value)}
    />
  );
}
