import { useEffect, useState } from 'preact/hooks';

export type Fields = Readonly<Record<string, string | number | undefined>>;

export function hashOf(fields: Fields): string {
  const given = Object.entries(fields).flatMap(([key, value]) => (value === undefined ? [] : [[key, String(value)]]));
  return `#${new URLSearchParams(given)}`;
}

export const fieldsOf = (hash: string): Record<string, string> =>
  Object.fromEntries(new URLSearchParams(hash.slice(1)));

/** State that lives in the page's address, so that it survives a reload and can be sent. */
export function useAddress(): [Readonly<Record<string, string>>, (change: Fields) => void] {
  const [fields, setFields] = useState(() => fieldsOf(location.hash));
  const read = (): void => setFields(fieldsOf(location.hash));
  useEffect(() => addEventListener('hashchange', read), []);
  const change = (changed: Fields): void => {
    history.replaceState(null, '', hashOf({ ...fieldsOf(location.hash), ...changed }));
    read();
  };
  return [fields, change];
}
