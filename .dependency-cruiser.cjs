// A package may import only the ones before it.
const order = [
  'task-graph',
  'bddl',
  'core',
  'patterns',
  'household',
  'rescue',
  'coalitions',
  'planners',
  'wire',
  'testing',
  'statistics',
  'episodes',
  'mcp',
  'sweeps',
  'viewer',
  'library',
  'cli',
];
const sourceOf = (names) => `^packages/(${names.join('|')})/src/`;
const forbid = (name, from, to) => ({
  name,
  severity: 'error',
  from: { path: sourceOf(from) },
  to: { path: sourceOf(to) },
});

module.exports = {
  forbidden: [
    ...order.slice(0, -1).map((name, index) => forbid(`${name}-imports-upward-only`, [name], order.slice(index + 1))),
    forbid('no-environment-import', ['patterns', 'planners', 'viewer'], ['household', 'rescue', 'coalitions']),
    forbid('environments-stand-apart', ['rescue', 'coalitions'], ['household']),
    forbid('planners-know-no-pattern', ['planners'], ['patterns']),
    forbid('bddl-stands-alone', ['bddl'], ['task-graph']),
    {
      name: 'public-api-only',
      severity: 'error',
      from: { path: '^packages/([^/]+)/src/' },
      to: { path: '^packages/[^/]+/src/', pathNot: '^packages/$1/', dependencyTypes: ['local'] },
    },
    { name: 'no-circle', severity: 'error', from: { path: '^packages/' }, to: { circular: true } },
    { name: 'resolvable', severity: 'error', from: { path: sourceOf(order) }, to: { couldNotResolve: true } },
  ],
  options: {
    doNotFollow: { path: 'node_modules' },
    exclude: { path: '^packages/[^/]+/(test|dist|templates)/' },
    tsPreCompilationDeps: true,
    enhancedResolveOptions: { exportsFields: ['exports'], conditionNames: ['import', 'node', 'default', 'types'] },
  },
};
