import type { Palette } from '../page/palette.ts';

const SYMBOLS = ['circle', 'square', 'triangle', 'diamond', 'cross', 'star', 'wye'] as const;

/** Each keeps the colour and the symbol of its place here, in every figure of every report. */
const BUILT_INS = [
  ...['individual', 'centralized', 'chain', 'shape', 'shared-channel', 'lease', 'orchestrator', 'orchestrator-belief'],
  ...['spine-ht', 'comuros', 'convention', 'scheduler', 'oracle', 'cbba', 'dmas', 'hmas-2', 'roco', 'coela'],
];
/** Other series take the clearest colours that no built-in beside them has. */
const CLEAREST_FIRST = [3, 6, 5, 2, 1, 4, 7, 12, 13, 8, 14, 15, 0];

export interface SeriesStyle {
  readonly name: string;
  readonly colour: string;
  readonly symbol: (typeof SYMBOLS)[number];
}

/** A series differs from the others in its symbol too, so that it can be told in print. */
export function styleOf(name: string, series: readonly string[], palette: Palette): SeriesStyle {
  const free = [...new Set([...CLEAREST_FIRST, ...palette.series.keys()])].filter(
    (place) => !series.includes(BUILT_INS[place] ?? ''),
  );
  const others = series
    .filter((one) => !BUILT_INS.includes(one))
    .sort((a, b) => a.localeCompare(b, 'en', { numeric: true }));
  const turn = others.indexOf(name);
  const place = BUILT_INS.includes(name) ? BUILT_INS.indexOf(name) : (free[turn % free.length] ?? 0);
  const round = Math.max(0, Math.floor(turn / free.length));
  return { name, colour: palette.series[place] ?? '', symbol: SYMBOLS[(place + round) % SYMBOLS.length] ?? 'circle' };
}
