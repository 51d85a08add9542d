// Each function loads its own code when it is first called, so that importing this costs next to nothing.
import type { EpisodeIdentity } from '@teamgraph/core';
import type { PageServer } from './loopback.ts';
import type { RowOptions } from './report/replays.ts';
import type { ReportFiles, ReportOptions } from './report/write.ts';
import type { PublishedRow, PublishedTable } from './results/published.ts';
import type { ReplayPage } from './view.ts';
import type { LiveView } from './watch.ts';

export type { LiveView, PublishedRow, PublishedTable, ReplayPage, ReportFiles, ReportOptions };

/** The replay page of a trace file, or of two side by side, as one HTML text. */
export async function replayPage(trace: string, other?: string): Promise<ReplayPage> {
  return (await import('./view.ts')).replayPageOf(other === undefined ? [trace] : [trace, other]);
}

/** Serves the replay page on loopback for an episode that is about to run. */
export async function liveView(episode: EpisodeIdentity): Promise<LiveView> {
  return (await import('./watch.ts')).serveLiveView(episode);
}

/** Writes `report.html`, the tables and the figures of a results folder or file. */
export async function writeReport(results: string, options: ReportOptions = {}): Promise<ReportFiles> {
  return (await import('./report/write.ts')).writeReportFiles(results, options);
}

/** The replay page of a stored row, by its id or its number from 1. */
export async function replayPageOfRow(results: string, row: string, options: RowOptions = {}): Promise<ReplayPage> {
  return (await import('./report/replays.ts')).replayPageOfRow(results, row, options);
}

/** Serves the report on loopback, so that a click on an episode opens its replay. */
export async function serveReport(results: string, options: RowOptions = {}): Promise<PageServer> {
  return (await import('./report/replays.ts')).serveReportOf(results, options);
}

/** What the two papers report for the presets, under our names and in our units. */
export async function publishedResults(): Promise<PublishedTable[]> {
  return (await import('./results/published.ts')).publishedTables();
}
