const threeDigits = new Intl.NumberFormat('en-US', { maximumSignificantDigits: 3 });
const whole = new Intl.NumberFormat('en-US', { maximumFractionDigits: 0 });

/** Three significant digits, or the whole number if it has more. */
export function figure(value: number): string {
  return (Math.abs(value) >= 100 ? whole : threeDigits).format(value);
}

export function seconds(ms: number): string {
  return `${figure(ms / 1000)}\u00a0s`;
}

/** With a decimal near either end, where a whole number would say too little. */
export function percent(share: number): string {
  const isNearEnd = share < 0.1 || share > 0.99;
  return `${Number((share * 100).toFixed(isNearEnd ? 1 : 0))}%`;
}

/** `3 seeds`, `1 seed`. */
export function amount(count: number, noun: string): string {
  return `${whole.format(count)} ${noun}${count === 1 ? '' : 's'}`;
}

export function capitalised(text: string): string {
  return text.charAt(0).toUpperCase() + text.slice(1);
}

/** The first few names, and how many more there are. */
export function someOf(names: readonly string[], most = 4): string {
  return names.length > most
    ? `${names.slice(0, most - 1).join(', ')} and ${names.length - most + 1} more`
    : names.join(', ');
}
