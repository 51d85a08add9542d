import { fileURLToPath } from 'node:url';
import { defineConfig } from 'vitest/config';

/** Suites that are slow or need more than Node. `name.redis.test.ts` runs under `npm run test:redis`, and so on. */
const suitesWithNeeds = ['slow', 'python', 'shared', 'redis', 'browser', 'latex', 'install', 'model'];
const support = 'packages/episodes/test/support';
const library = fileURLToPath(new URL('./packages/library/src', import.meta.url));

export default defineConfig({
  resolve: {
    alias: [
      { find: /^teamgraph$/, replacement: `${library}/index.ts` },
      { find: /^teamgraph\/(\w+)$/, replacement: `${library}/$1.ts` },
    ],
  },
  test: {
    maxWorkers: '100%',
    unstubEnvs: true,
    experimental: { fsModuleCache: true },
    testTimeout: 120_000,
    hookTimeout: 120_000,
    projects: [
      {
        extends: true,
        test: {
          name: 'unit',
          // Loading the packages anew for each file would take longer than the tests.
          isolate: false,
          globalSetup: `${support}/temporary.ts`,
          include: ['{packages,examples,docs}/**/*.test.ts'],
          exclude: ['**/node_modules/**', '**/templates/**', ...suitesWithNeeds.map((name) => `**/*.${name}.test.ts`)],
        },
      },
      ...suitesWithNeeds.map((name) => ({
        extends: true as const,
        test: {
          name,
          globalSetup: [`${support}/build.ts`, `${support}/temporary.ts`],
          include: [`{packages,examples,docs}/**/*.${name}.test.ts`],
        },
      })),
    ],
  },
});
