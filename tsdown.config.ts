import { readdirSync } from 'node:fs';
import { basename, resolve } from 'node:path';
import { globSync } from 'tinyglobby';
import { defineConfig, type UserConfig } from 'tsdown';
import { digestOfCode } from './packages/episodes/src/code-digest.ts';

/** Found at run time with `new URL('../NAME/', import.meta.url)`, so each goes beside `dist/lib`. */
const assetFolders = globSync('packages/*/*', {
  onlyDirectories: true,
  ignore: ['packages/*/{src,test,bin,node_modules}'],
}).map((folder) => resolve(folder));

/** Every command needs these, and Node takes longer to find their many files than to run an episode. */
const inlined = [
  'commander',
  'csv-stringify',
  'd3-random',
  'fastest-levenshtein',
  'fflate',
  'graphology',
  'graphology-dag',
  'immer',
  'munkres',
  'nanoid',
  'p-limit',
  'pure-rand',
  'simple-statistics',
  'tinyqueue',
  'to-regex-range',
  'xstate',
  'yaml',
  'zod',
];

/** zod's messages in sixty other languages would be a fifth of the code that every command loads. */
const englishOnly = {
  name: 'zod-in-english',
  load: (id: string) => (/zod.v4.locales.index\.js$/.test(id) ? "export { default as en } from './en.js';" : null),
};

/** Each takes in all that its files import and no earlier group has. Node spends a millisecond on every chunk. */
const chunkGroups = [
  { name: 'bddl', test: /packages.bddl.src/, priority: 2 },
  { name: 'base', test: /packages.(sweeps|household).src.index\.ts$/, priority: 1 },
  { name: 'run', test: /packages.cli.src.commands.run\.ts$/ },
];

const library = Object.fromEntries(
  readdirSync('packages/library/src').map((file) => [basename(file, '.ts'), `packages/library/src/${file}`]),
);
const common: UserConfig = { outDir: 'dist/lib', fixedExtension: false, hash: false, clean: ['dist'], report: false };
const workspaces = /^@teamgraph\//;

export default defineConfig([
  {
    ...common,
    name: 'code',
    entry: {
      ...library,
      cli: 'packages/cli/src/main.ts',
      worker: 'packages/sweeps/src/sweep/worker.ts',
      'check-worker': 'packages/episodes/src/check/worker.ts',
    },
    dts: false,
    define: { BUILT_CODE_DIGEST: JSON.stringify(digestOfCode('packages')) },
    plugins: [englishOnly],
    // Its build for Node is CommonJS, from which nothing unused can be dropped.
    alias: { yaml: resolve('node_modules/yaml/browser/index.js') },
    deps: { alwaysBundle: [workspaces, new RegExp(`^(${inlined.join('|')})(/|$)`)], onlyBundle: false },
    outputOptions: { chunkFileNames: 'chunk-[name].js', comments: false, codeSplitting: { groups: chunkGroups } },
    copy: [
      ...assetFolders.map((from) => ({ from, to: 'dist' })),
      ...inlined.map((name) => ({
        from: `node_modules/${name}/{LICENSE,LICENCE,license}*`,
        to: `dist/licenses/${name}`,
      })),
    ],
  },
  // Types refer to the libraries' own, so that a user's zod schema fits.
  {
    ...common,
    name: 'types',
    entry: library,
    dts: { emitDtsOnly: true, eager: true },
    deps: { alwaysBundle: [workspaces] },
  },
]);
