import type { JSX } from 'preact';
import type { GraphHistory, TaskMoment } from '../../episode/graph-history.ts';
import { amount } from '../../wording.ts';
import { CARD, type Cluster, clustersOf, relationsOf } from './graph-layout.ts';

const MAX_TASKS = 24;

interface GraphProps {
  readonly history: GraphHistory;
  readonly timeMs: number;
  readonly selectedTask: string | undefined;
  onSelect(task: string): void;
}

function Card({
  moment,
  isSelected,
  onClick,
}: {
  moment: TaskMoment;
  isSelected: boolean;
  onClick(): void;
}): JSX.Element {
  const { task, status, versions } = moment;
  const { id, version, lease, evidence } = task;
  const claimants = [
    ...new Set(version.state.data?.intents?.filter(({ kind }) => kind !== 'release').map(({ agent }) => agent)),
  ];
  const holder = lease ? `leased to ${lease.holder}` : claimants.length > 0 ? claimants.join(', ') : 'open';
  return (
    <button
      type="button"
      class={`card ${status}`}
      aria-pressed={isSelected}
      title={version.spec.goal}
      onClick={onClick}
    >
      <span class="facts">
        <b>{id}</b>
        <span title={amount(versions, 'version')}>
          {version.id}
          {versions > 1 && ` (v${versions})`}
        </span>
        <span class="spacer" />
        {evidence.length > 0 && <span title="Evidence is attached">▤ evidence</span>}
      </span>
      <span class="goal">{version.spec.goal}</span>
      <span class={`facts ${lease && status === 'open' ? 'leased' : ''}`}>
        {status === 'open' ? holder : status === 'closed' ? '✓ closed' : 'replaced'}
      </span>
    </button>
  );
}

function Arrows({ width, height, arrows }: Cluster): JSX.Element {
  return (
    <svg width={width} height={height} aria-hidden="true">
      {arrows.map(({ from, to, kind, points, x, y }) => {
        const tip = points.at(-1) ?? { x, y };
        return (
          <g key={`${from} ${to} ${kind}`} class={kind}>
            <polyline points={points.map((point) => `${point.x},${point.y}`).join(' ')} />
            <circle cx={tip.x - 2} cy={tip.y} r={2.5} />
            <text x={x} y={y - 4}>
              {kind}
            </text>
          </g>
        );
      })}
    </svg>
  );
}

export function GraphView({ history, timeMs, selectedTask, onSelect }: GraphProps): JSX.Element {
  const { tasks, open, finished } = history.at(timeMs, MAX_TASKS);
  if (tasks.length === 0)
    return <p class="empty">No task has been opened yet. Move on in time to see the graph grow.</p>;
  const byId = new Map(tasks.map((moment) => [moment.task.id, moment]));
  const relations = tasks.flatMap(({ task }) =>
    relationsOf(task, new Set(history.story(task.id, timeMs).flatMap((moment) => moment.task.after))),
  );
  return (
    <div class="graph">
      <p class="muted">
        {open} open, {finished} finished
        {tasks.length < open + finished && `; ${tasks.length} are shown, open ones first`}
      </p>
      {clustersOf([...byId.keys()], relations).map((cluster) => (
        <div
          key={[...cluster.cards.keys()][0]}
          class="cluster"
          style={{ width: `${cluster.width}px`, height: `${cluster.height}px` }}
        >
          {cluster.arrows.length > 0 && <Arrows {...cluster} />}
          {[...cluster.cards].map(([id, { x, y }]) => {
            const place = {
              left: `${x - CARD.width / 2}px`,
              top: `${y - CARD.height / 2}px`,
              width: `${CARD.width}px`,
              height: `${CARD.height}px`,
            };
            return (
              <div key={id} style={place}>
                <Card
                  moment={byId.get(id) as TaskMoment}
                  isSelected={id === selectedTask}
                  onClick={() => onSelect(id)}
                />
              </div>
            );
          })}
        </div>
      ))}
    </div>
  );
}
