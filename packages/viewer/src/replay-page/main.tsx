import type { ReplayPayload } from '../episode/payload.ts';
import { readPart } from '../page/parts.ts';
import { mount } from '../page/shell.tsx';
import { App } from './app.tsx';
import { liveRecording } from './live.ts';
import { tellApart, unpack } from './recording.ts';
import './summary.css';
import './layout.css';
import './lanes/lanes.css';
import './world/world.css';
import './record/record.css';
import './inspector/inspector.css';

mount(async () => {
  const payload = await readPart<ReplayPayload>();
  const recordings = 'live' in payload ? [liveRecording(payload.live)] : await Promise.all(payload.traces.map(unpack));
  const [first, second] = recordings;
  if (first && second) tellApart(first, second);
  document.title = `${recordings.map(({ name }) => name).join(' and ')} on ${first?.model.header.task} · teamgraph`;
  return <App recordings={recordings} notices={'notices' in payload ? payload.notices : []} />;
});
