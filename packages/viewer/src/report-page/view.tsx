import type { JSX } from 'preact';
import type { Fields } from '../page/address.ts';
import { Select } from '../page/shell.tsx';

/** What the reader has chosen, as the page's address holds it. */
export interface View {
  readonly fields: Readonly<Record<string, string>>;
  change(fields: Fields): void;
}

interface Menu {
  readonly label: string;
  /** Its key in the address. */
  readonly field: string;
  readonly options: readonly (readonly [value: string, text: string])[];
  /** The first option when left out. */
  readonly preferred?: string;
}

/** The chosen value, if the options at hand have it, and the menu for it, unless there is nothing to choose. */
export function choose(
  { fields, change }: View,
  { label, field, options, preferred }: Menu,
): [string | undefined, JSX.Element | false] {
  const values = options.map(([value]) => value);
  const value = [fields[field], preferred].find((one) => one !== undefined && values.includes(one)) ?? values[0];
  const menu = options.length > 1 && (
    <Select label={label} options={options} value={value} onChange={(chosen) => change({ [field]: chosen })} />
  );
  return [value, menu];
}
