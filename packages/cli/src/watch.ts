import { once } from 'node:events';
import { type LoadedEpisode, type PlayOptions, playEpisode, type Result, traceHeader } from '@teamgraph/episodes';
import { liveView } from '@teamgraph/viewer';
import { openInBrowser } from './browser.ts';
import { printNote } from './output.ts';

/** Plays an episode while a page shows it, and stays until a page has all of it. */
export async function playWatched(
  loaded: LoadedEpisode,
  options: PlayOptions & { readonly signal: AbortSignal },
  onResult: (result: Result) => void,
): Promise<void> {
  const view = await liveView(traceHeader(loaded, { seed: options.seed }));
  try {
    printNote(`Watch it at ${view.url}`);
    await openInBrowser(view.url);
    onResult(await playEpisode(loaded, { ...options, fullTrace: true, onEvent: view.onEvent }));
    const hint = setTimeout(() => printNote('Waiting for the page to be opened. Ctrl-C stops.'), 2000);
    if (!options.signal.aborted) await Promise.race([view.delivered, once(options.signal, 'abort')]);
    clearTimeout(hint);
    options.signal.throwIfAborted();
  } finally {
    await view.close();
  }
}
