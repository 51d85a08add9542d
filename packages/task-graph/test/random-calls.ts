import fc from 'fast-check';

export const ALL = { maxTasks: Infinity, maxEvidence: Infinity, maxHistory: Infinity };
export const OPS = 'open open edit update split join close attach depend depend lease release'.split(' ');
export const AUTHORS = ['ann', 'bo', 'cy'];
export const choice = fc.noBias(fc.nat(999));

/** Aims mostly at open tasks, and otherwise at stale, closed or unknown ones. `text` is unique to the call. */
export function toCall(graph, [op, a, b, c], text) {
  const { tasks } = graph.view(ALL);
  const pick = (n) => (n % 5 > 0 && tasks[n % tasks.length]) || { id: `k${n % 11}`, version: { id: `q${n % 17}` } };
  const [first, second] = [pick(a), pick(b)];
  const [task, version, spec] = [first.id, first.version.id, { goal: text }];
  const kept = c % 2 ? task : undefined;
  return {
    open: { op, spec, key: c % 3 ? undefined : `key ${b % 3}`, after: c % 2 ? [task] : undefined },
    edit: { op, version, spec },
    update: { op, version, state: { note: text } },
    split: { op, version, parts: [{ spec }, { spec, task: kept }] },
    join: { op, versions: [version, second.version.id], spec, task: kept },
    close: { op, task },
    attach: { op, version, source: 'eye', payload: `${c % 3}` },
    depend: { op, task, on: second.id },
    lease: { op, task, steps: 1 + (c % 16), from: AUTHORS[b % 6] },
    release: { op, task },
  }[op];
}
