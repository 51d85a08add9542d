import { readPart } from '../page/parts.ts';
import { mount } from '../page/shell.tsx';
import type { ReportData } from '../results/studies.ts';
import { App } from './app.tsx';
import './report.css';

mount(async () => {
  const data = await readPart<ReportData>();
  document.title = `${data.name} · teamgraph`;
  return <App data={data} />;
});
