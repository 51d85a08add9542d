import type { JSX } from 'preact';
import { IconButton } from '../../page/shell.tsx';
import type { Selection } from '../navigation.tsx';
import type { Overview } from '../overview.ts';
import { Panel } from '../panel.tsx';
import { holderIn } from '../record/record.tsx';
import type { ViewState } from '../view-state.ts';
import { AgentDetails, type Subject } from './agent.tsx';
import { Causes } from './causes.tsx';
import { Diagnosis } from './diagnosis.tsx';
import { RobotDetails } from './robot.tsx';
import { TaskDetails } from './task.tsx';

interface InspectorProps {
  readonly overviews: readonly Overview[];
  readonly view: ViewState;
  readonly timeMs: number;
  onClose(): void;
}

function detailsOf({ kind, id, graph = '' }: Selection, subject: Subject, view: ViewState): JSX.Element | undefined {
  const { model } = subject.recording;
  const [agent, robot, store] = [model.agents.get(id), model.robots.get(id), model.graphs.get(graph)];
  if (kind === 'agent') return agent && <AgentDetails {...subject} lane={agent} />;
  if (kind === 'robot') return robot && <RobotDetails {...subject} lane={robot} />;
  return (
    store && <TaskDetails history={store.heldBy(holderIn(subject.recording, view))} id={id} timeMs={subject.timeMs} />
  );
}

/** The selected agent, robot or task at the present moment; with nothing selected, the overhead by cause. */
export function Inspector({ overviews, view, timeMs, onClose }: InspectorProps): JSX.Element {
  const { selection } = view;
  const isDiagnosed = overviews.some((overview) => overview.recording.model.end?.diagnosis?.length);
  const recording = selection && overviews[selection.episode]?.recording;
  const details =
    recording &&
    detailsOf(
      selection,
      { recording, episode: selection.episode, timeMs: Math.min(timeMs, recording.model.endMs) },
      view,
    );
  const title = details
    ? `${selection.id}${overviews.length > 1 ? ` under ${recording.name}` : ''}`
    : isDiagnosed
      ? 'Diagnosis and overhead'
      : 'Overhead by cause';
  return (
    <Panel
      name="inspector"
      title={title}
      tools={details && <IconButton icon="close" label="Back to overhead by cause (Esc)" onClick={onClose} />}
    >
      <div class="details scrolls" tabIndex={-1} key={title}>
        {!details && overviews.map((one) => <Diagnosis recording={one.recording} isNamed={overviews.length > 1} />)}
        {details ?? <Causes overviews={overviews} />}
      </div>
    </Panel>
  );
}
