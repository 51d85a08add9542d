import type { JSX } from 'preact';
import { useState } from 'preact/hooks';
import type { GraphHistory, TaskMoment } from '../../episode/graph-history.ts';
import { More } from '../../page/shell.tsx';
import { amount, figure } from '../../wording.ts';
import { matcherFor } from '../search.tsx';
import { type Cluster, clustersOf, relationsOf } from './graph-layout.ts';

const TASKS_AT_FIRST = 40;

interface GraphProps {
  readonly history: GraphHistory;
  readonly timeMs: number;
  readonly step: number;
  readonly query: string;
  readonly selectedTask: string | undefined;
  onSelect(task: string): void;
}

function Card({
  moment,
  step,
  isSelected,
  onClick,
}: {
  moment: TaskMoment;
  step: number;
  isSelected: boolean;
  onClick(): void;
}): JSX.Element {
  const { task, status, versions } = moment;
  const { id, version, evidence } = task;
  // Among replicas a lease lapses with no entry.
  const lease = task.lease && task.lease.expiresAtStep >= step ? task.lease : undefined;
  const claimants = [
    ...new Set(version.state.data?.intents?.filter(({ kind }) => kind !== 'release').map(({ agent }) => agent)),
  ];
  const holder = lease ? `lease: ${lease.holder}` : claimants.join(', ');
  const shared = { type: 'button', 'aria-pressed': isSelected, onClick } as const;
  if (status !== 'open') {
    return (
      <button {...shared} class="card finished" title={`${id}, ${status}: ${version.spec.goal}`}>
        <span>{id}</span>
        {status === 'closed' && ' ✓'}
      </button>
    );
  }
  return (
    <button {...shared} class="card" title={`${id}: ${version.spec.goal}`}>
      <span class="facts">
        <b>{id}</b>
        <span title={`${version.id}, of ${amount(versions, 'version')}`}>v{versions}</span>
        {evidence.length > 0 && <span title="Evidence is attached">▤</span>}
        <span class={`holder ${lease ? 'leased' : ''}`}>{holder}</span>
      </span>
      <span class="goal">{version.spec.goal}</span>
    </button>
  );
}

function Arrows({ width, height, arrows, cards }: Cluster): JSX.Element {
  const labelled = new Set<string>();
  const curves = arrows.map(({ from, to, kind }) => {
    const [source, target] = [cards.get(from), cards.get(to)];
    if (!source || !target) return null;
    const [left, right] = [source.x + source.width / 2, target.x - target.width / 2];
    const middle = (left + right) / 2;
    // One word for a whole fan, at the end where its lines meet.
    const [hub, x, y] = kind === 'split' ? [from, left + 15, source.y] : [to, right - 20, target.y];
    const isFirst = !labelled.has(kind + hub) && labelled.add(kind + hub);
    return {
      line: (
        <path
          class={kind}
          d={`M${left},${source.y} C${middle},${source.y} ${middle},${target.y} ${right - 4},${target.y} m-3,-3 l4,3 l-4,3`}
        />
      ),
      word: isFirst && (
        <text x={x} y={y - 4}>
          {kind}
        </text>
      ),
    };
  });
  return (
    <svg width={width} height={height} aria-hidden="true">
      {curves.map((curve) => curve?.line)}
      {curves.map((curve) => curve?.word)}
    </svg>
  );
}

const textOf = ({ status, task: { id, key, version, lease } }: TaskMoment): string =>
  [id, key, status, version.id, version.author, version.spec.goal, version.state.note, lease?.holder].join(' ');

export function GraphView({ history, timeMs, step, query, selectedTask, onSelect }: GraphProps): JSX.Element {
  const [most, setMost] = useState(TASKS_AT_FIRST);
  const matches = matcherFor(query);
  const { tasks, open, finished, found } = history.at(timeMs, most, matches && ((moment) => matches(textOf(moment))));
  if (open + finished === 0)
    return <p class="empty">No task has been opened yet. Move on in time to see the graph grow.</p>;
  const byId = new Map(tasks.map((moment) => [moment.task.id, moment]));
  const relations = tasks.flatMap(({ task }) =>
    relationsOf(task, new Set(history.story(task.id, timeMs).flatMap((moment) => moment.task.after))),
  );
  const isOpen = new Map(tasks.map(({ task, status }) => [task.id, status === 'open']));
  const hasOpen = ({ cards }: Cluster): number => Number([...cards.keys()].some((id) => isOpen.get(id)));
  const clusters = clustersOf(isOpen, relations).sort((a, b) => hasOpen(b) - hasOpen(a));
  // With no keys, a jump in time reuses the elements that are there.
  return (
    <div class="graph scrolls" tabIndex={-1}>
      {clusters.map((cluster) => (
        <div class="cluster" style={{ width: `${cluster.width}px`, height: `${cluster.height}px` }}>
          {cluster.arrows.length > 0 && <Arrows {...cluster} />}
          {[...cluster.cards].map(([id, { x, y, width, height }]) => {
            const place = {
              left: `${x - width / 2}px`,
              top: `${y - height / 2}px`,
              width: `${width}px`,
              height: `${height}px`,
            };
            return (
              <div style={place}>
                <Card
                  moment={byId.get(id) as TaskMoment}
                  step={step}
                  isSelected={id === selectedTask}
                  onClick={() => onSelect(id)}
                />
              </div>
            );
          })}
        </div>
      ))}
      <p class="muted">
        {figure(open)} open and {figure(finished)} finished
        {matches && `; ${figure(found)} match`}
        {tasks.length < found && `, of which the latest ${tasks.length} are shown`}. Small ones are closed (✓), or
        replaced by a split or a join. ▤ marks evidence.
      </p>
      <More hidden={found - tasks.length} onClick={() => setMost(most * 4)} />
    </div>
  );
}
