import { readPart } from '../page/parts.ts';
import { mount } from '../page/shell.tsx';
import { type PackedReport, unpack } from '../results/report-data.ts';
import { App } from './app.tsx';
import './report.css';

mount(async () => {
  const data = unpack(await readPart<PackedReport>());
  document.title = `${data.name} · teamgraph`;
  return <App data={data} />;
});
