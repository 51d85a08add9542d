// The colours that carry meaning follow Okabe and Ito's set for colour-blind readers, and none is the only cue.
// There are more patterns than that set has colours, so series also differ in their symbols.

export const light = {
  page: '#f3f4f6',
  panel: '#ffffff',
  well: '#f6f7f9',
  line: '#e0e3e8',
  ink: '#181c24',
  muted: '#5d6675',
  faint: '#a3abb8',
  accent: '#1a62a8',
  R: '#2f7fc4',
  W: '#f4bf35',
  onW: '#3a2c00',
  I: '#d55e00',
  X: '#009e73',
  frozen: '#d3e4de',
  act: '#b4bdcb',
  floor: '#f7f5f0',
  wall: '#8c93a0',
  blocked: '#e6e8ec',
  fixture: '#dfd9cc',
  fire: '#e2541b',
  slow: '#f3dd9a',
  cargo: '#b8478f',
  stale: '#5a4fa0',
  series:
    '#8a919e #e69f00 #c4569a #0072b2 #56b4e9 #009e73 #d55e00 #7048c8 #8c5a2b #9a9a12 #c9a77c #0b6670 #1b1e24 #d11f3d #6cbb2e #23308f #f08aa0 #7d1650 #12c2c2 #b79af0 #3d5c1a #f2c70f #4f6f96 #ff7f50'.split(
      ' ',
    ),
};

export type Palette = typeof light;

export const dark: Palette = {
  page: '#0e1116',
  panel: '#181c23',
  well: '#1f242d',
  line: '#2c323d',
  ink: '#e8ebf0',
  muted: '#9aa4b3',
  faint: '#5c6675',
  accent: '#7db8f0',
  R: '#3f8fd6',
  W: '#f0c04a',
  onW: '#3a2c00',
  I: '#e26a14',
  X: '#12ad83',
  frozen: '#2a3d3b',
  act: '#566173',
  floor: '#262b34',
  wall: '#77808f',
  blocked: '#171b22',
  fixture: '#414652',
  fire: '#ee5f24',
  slow: '#6a5c2c',
  cargo: '#e98cc6',
  stale: '#8f83e6',
  series:
    '#9aa4b3 #f0b030 #e583bb #3f97e0 #9ad6f7 #22bd92 #ee7020 #9b7bea #b9834e #bcbc30 #e0c7a5 #2f9aa6 #f0f2f5 #f2506a #8fdb52 #7080f0 #f9bac7 #c2478c #4fe6e6 #d3c1fa #759a4a #fae15c #7f9fc6 #ffa583'.split(
      ' ',
    ),
};

export const FONT = 'Inter, system-ui, -apple-system, "Segoe UI", Helvetica, Arial, sans-serif';
