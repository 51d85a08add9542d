// Each function loads its own code when it is first called, so that importing this costs next to nothing.
import type { EpisodeIdentity } from '@teamgraph/core';
import type { ReportFiles, ReportOptions } from './report.ts';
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
  return (await import('./report.ts')).writeReportFiles(results, options);
}

/** What the two papers report for the presets, under our names and in our units. */
export async function publishedResults(): Promise<PublishedTable[]> {
  return (await import('./results/published.ts')).publishedTables();
}
