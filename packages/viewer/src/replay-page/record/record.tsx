import type { JSX } from 'preact';
import { useState } from 'preact/hooks';
import { postsAt } from '../../episode/stores.ts';
import { Select, Tabs } from '../../page/shell.tsx';
import { Panel } from '../panel.tsx';
import type { Recording } from '../recording.ts';
import { Search } from '../search.tsx';
import type { ViewState } from '../view-state.ts';
import { GraphView } from './graph.tsx';
import { Log } from './log.tsx';
import { Network } from './network.tsx';

interface RecordProps {
  readonly recordings: readonly Recording[];
  readonly timeMs: number;
  readonly view: ViewState;
  onChange(change: Partial<ViewState>): void;
}

interface Tab {
  readonly title: string;
  readonly episode: number;
  readonly isSearchable: boolean;
  /** Each agent has a replica of what it shows. */
  readonly isStore?: boolean;
  content(query: string): JSX.Element;
}

/** The agent whose replica is shown, if the episode has replicas and that agent. */
export function holderIn({ model }: Recording, { replica }: ViewState): string | undefined {
  return model.isReplicated && model.agents.has(replica ?? '') ? replica : undefined;
}

function tabsOf(recording: Recording, episode: number, { timeMs, view, onChange }: RecordProps): Tab[] {
  const { model } = recording;
  const { selection } = view;
  const holder = holderIn(recording, view);
  const store = { episode, isSearchable: true, isStore: true };
  const graphs = [...model.graphs].map(
    ([graph, held]): Tab => ({
      ...store,
      title: `Task graph${model.graphs.size > 1 ? ` ${graph}` : ''}`,
      content: (query) => (
        <GraphView
          {...{ timeMs, query, history: held.heldBy(holder), step: model.clock.stepAt(timeMs) }}
          selectedTask={selection?.episode === episode && selection.graph === graph ? selection.id : undefined}
          onSelect={(id) => onChange({ selection: { episode, kind: 'task', id, graph } })}
        />
      ),
    }),
  );
  const boards = [...model.boards].map(
    ([board, posts]): Tab => ({
      ...store,
      title: `Board${model.boards.size > 1 ? ` ${board}` : ''}`,
      content: (query) => (
        <Log {...{ episode, timeMs, query }} events={postsAt(posts, model.network, timeMs, holder)} />
      ),
    }),
  );
  const log: Tab = {
    episode,
    isSearchable: true,
    title: 'Log',
    content: (query) => <Log {...{ episode, timeMs, query }} events={model.log} />,
  };
  const network: Tab = {
    episode,
    isSearchable: false,
    title: 'Network',
    content: () => <Network model={model} timeMs={timeMs} />,
  };
  return [...graphs, ...boards, log, ...(model.start?.network ? [network] : [])];
}

/** What the team has written down, said and sent so far. */
export function RecordPanel(props: RecordProps): JSX.Element {
  const { recordings, view, onChange } = props;
  const [query, setQuery] = useState('');
  const all = recordings.flatMap((recording, episode) => tabsOf(recording, episode, props));
  const idOf = ({ title, episode }: Tab): string => (episode > 0 ? `${title} ${episode + 1}` : title);
  const tab = (all.find((one) => idOf(one) === view.tab) ?? all.find(({ isStore }) => isStore) ?? all[0]) as Tab;
  const recording = recordings[tab.episode] as Recording;
  const showEpisode = (episode: number): void => {
    const own = all.filter((one) => one.episode === episode);
    onChange({ tab: idOf(own.find(({ title }) => title === tab.title) ?? (own[0] as Tab)) });
  };
  const heading = (
    <>
      {recordings.length > 1 && (
        <Tabs
          label="Episode"
          options={recordings.map(({ name }, episode) => [episode, name])}
          value={tab.episode}
          onChange={showEpisode}
        />
      )}
      <Tabs
        label="Record"
        options={all.filter(({ episode }) => episode === tab.episode).map((one) => [idOf(one), one.title])}
        value={idOf(tab)}
        onChange={(id) => onChange({ tab: id })}
      />
    </>
  );
  const holders = [...recording.model.agents.keys()].map((id) => [id, id] as const);
  const tools = (
    <>
      {tab.isStore && recording.model.isReplicated && (
        <Select
          label="Replica"
          options={[[undefined, 'all writes'], ...holders]}
          value={holderIn(recording, view)}
          onChange={(replica) => onChange({ replica })}
        />
      )}
      {tab.isSearchable && <Search label={`Search the ${tab.title.toLowerCase()}`} value={query} onChange={setQuery} />}
    </>
  );
  return (
    <Panel name="record" title="Task graph and log" heading={heading} tools={tools}>
      {tab.content(query)}
    </Panel>
  );
}
