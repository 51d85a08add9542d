import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { rerunRow } from '@teamgraph/sweeps';
import { Hono } from 'hono';
import pLimit from 'p-limit';
import { type PageServer, servePage } from '../loopback.ts';
import { Page } from '../pages.ts';
import { pack } from '../results/report-data.ts';
import { type ReplayPage, replayPageOf } from '../view.ts';
import { loadReportData } from './load.ts';

export interface RowOptions {
  /** Told, for one, which plug-in files are about to be loaded. */
  readonly onNotice?: (notice: string) => void;
}

/** Rows hold no trace, so the episode is played again. A model's replies come from the folder's recorded calls. */
export async function replayPageOfRow(results: string, row: string, { onNotice }: RowOptions): Promise<ReplayPage> {
  const folder = mkdtempSync(join(tmpdir(), 'teamgraph-'));
  try {
    const trace = join(folder, 'episode.jsonl');
    const { matches, changes } = await rerunRow(results, row, { trace, onNotice });
    const because = changes.length > 0 ? `: ${changes.join('; ')}` : '';
    return await replayPageOf(
      [trace],
      matches ? [] : [`This episode came out differently from the stored row${because}.`],
    );
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
}

export async function serveReportOf(results: string, options: RowOptions): Promise<PageServer> {
  const html = new Page('report').html(pack({ ...loadReportData(results), isServed: true }));
  const inTurn = pLimit(1);
  const routes = new Hono().get('/replay/:row', (context) =>
    inTurn(() => replayPageOfRow(results, context.req.param('row'), options)).then(
      (page) => context.html(page.html),
      (error: Error) => context.text(`This episode cannot be replayed: ${error.message}`, 422),
    ),
  );
  return servePage(html, routes);
}
