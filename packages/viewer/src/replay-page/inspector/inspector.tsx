import type { JSX } from 'preact';
import { IconButton } from '../../page/shell.tsx';
import type { Selection } from '../navigation.tsx';
import type { Overview } from '../overview.ts';
import { Panel } from '../panel.tsx';
import { AgentDetails, type Subject } from './agent.tsx';
import { Causes } from './causes.tsx';
import { RobotDetails, TaskDetails } from './things.tsx';

interface InspectorProps {
  readonly overviews: readonly Overview[];
  readonly selection: Selection | undefined;
  readonly timeMs: number;
  onClose(): void;
}

function detailsOf({ kind, id, graph = '' }: Selection, subject: Subject): JSX.Element | undefined {
  const { model } = subject.recording;
  const [agent, robot, history] = [model.agents.get(id), model.robots.get(id), model.graphs.get(graph)];
  if (kind === 'agent') return agent && <AgentDetails {...subject} lane={agent} />;
  if (kind === 'robot') return robot && <RobotDetails {...subject} lane={robot} />;
  return history && <TaskDetails history={history} id={id} timeMs={subject.timeMs} />;
}

/** The selected agent, robot or task at the present moment; with nothing selected, the overhead by cause. */
export function Inspector({ overviews, selection, timeMs, onClose }: InspectorProps): JSX.Element {
  const recording = selection && overviews[selection.episode]?.recording;
  const details =
    recording &&
    detailsOf(selection, { recording, episode: selection.episode, timeMs: Math.min(timeMs, recording.model.endMs) });
  const title = details
    ? `${selection.id}${overviews.length > 1 ? ` under ${recording.name}` : ''}`
    : 'Overhead by cause';
  return (
    <Panel
      name="inspector"
      title={title}
      tools={details && <IconButton icon="close" label="Back to overhead by cause (Esc)" onClick={onClose} />}
    >
      <div class="details" key={title}>
        {details ?? <Causes overviews={overviews} />}
      </div>
    </Panel>
  );
}
