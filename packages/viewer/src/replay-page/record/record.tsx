import type { JSX } from 'preact';
import { useState } from 'preact/hooks';
import { Tabs } from '../../page/shell.tsx';
import type { Selection } from '../navigation.tsx';
import { Panel } from '../panel.tsx';
import type { Recording } from '../recording.ts';
import { GraphView } from './graph.tsx';
import { Log } from './log.tsx';

interface RecordProps {
  readonly recordings: readonly Recording[];
  readonly timeMs: number;
  readonly selection: Selection | undefined;
  onSelect(selection: Selection): void;
}

/** What the team has written down or said so far: its task graphs, and each episode's log. */
export function RecordPanel({ recordings, timeMs, selection, onSelect }: RecordProps): JSX.Element {
  const [chosen, setChosen] = useState<string>();
  const whose = (name: string): string => (recordings.length > 1 ? ` of ${name}` : '');
  const graphs = recordings.flatMap(({ model, name }, episode) =>
    [...model.graphs].map(([graph, history]) => ({
      title: `Task graph${model.graphs.size > 1 ? ` ${graph}` : ''}${whose(name)}`,
      content: (
        <GraphView
          history={history}
          timeMs={timeMs}
          selectedTask={selection?.episode === episode && selection.graph === graph ? selection.id : undefined}
          onSelect={(id) => onSelect({ episode, kind: 'task', id, graph })}
        />
      ),
    })),
  );
  const logs = recordings.map(({ model, name }, episode) => ({
    title: `Log${whose(name)}`,
    content: <Log model={model} episode={episode} timeMs={timeMs} />,
  }));
  const views = [...graphs, ...logs];
  const view = views.find(({ title }) => title === chosen) ?? views[0];
  const tabs = (
    <Tabs label="Record" options={views.map(({ title }) => [title, title])} value={view?.title} onChange={setChosen} />
  );
  return (
    <Panel
      name="record"
      title={views.length > 1 ? 'Task graph and log' : 'Log'}
      heading={views.length > 1 ? tabs : undefined}
    >
      {view?.content}
    </Panel>
  );
}
