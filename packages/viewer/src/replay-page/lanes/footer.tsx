import type { JSX } from 'preact';
import type { EpisodeModel } from '../../episode/model.ts';
import { between } from '../../episode/timed.ts';
import { IconButton } from '../../page/shell.tsx';
import { amount } from '../../wording.ts';
import { lengthOf, type Playback } from '../playback.ts';
import { PIXELS_PER_ARROW } from './paint.ts';

interface FooterProps {
  readonly models: readonly EpisodeModel[];
  readonly playback: Playback;
  /** Of the lanes, in pixels. */
  readonly width: number;
  readonly showsRobots: boolean;
  onShowRobots(showsRobots: boolean): void;
}

/** The key to the marks that the lanes hold, and the controls for what they show. */
export function Footer({ models, playback, width, showsRobots, onShowRobots }: FooterProps): JSX.Element {
  const { range, endMs, controls } = playback;
  const arrowCounts = models.map(({ messages }) => between(messages, range.fromMs, range.toMs).length);
  const hidden = arrowCounts.reduce((sum, count) => sum + (count * PIXELS_PER_ARROW > width ? count : 0), 0);
  const hasMessages = models.some(({ messages }) => messages.length > 0);
  const hasListens = models.some(({ agents }) => [...agents.values()].some(({ listens }) => listens.length > 0));
  const hasFrozen = models.some(({ agents, stops }) => agents.size > 1 && stops.length > 0);
  return (
    <footer>
      <label class="check">
        <input
          type="checkbox"
          checked={showsRobots}
          onChange={({ currentTarget }) => onShowRobots(currentTarget.checked)}
        />
        Robots
      </label>
      <ul class="legend">
        {hasMessages && (
          <li title="A dashed arrow is a message that does not interrupt">
            <b>↓</b> {hidden > 0 ? `zoom in to see ${amount(hidden, 'message')}` : 'message'}
          </li>
        )}
        {hasListens && (
          <li>
            <i class="swatch listening" /> listening for one
          </li>
        )}
        {hasFrozen && (
          <li>
            <i class="swatch tone-frozen" /> frozen while others decide
          </li>
        )}
        {showsRobots && (
          <>
            <li>
              <i class="swatch tone-act" /> action
            </li>
            <li>
              <b style={{ color: 'var(--X)' }}>◆</b> job done
            </li>
            <li>
              <b style={{ color: 'var(--I)' }}>✕</b> failure
            </li>
          </>
        )}
      </ul>
      <IconButton icon="minus" label="Zoom out (−)" onClick={() => controls.zoomBy(1 / 2)} />
      <IconButton icon="plus" label="Zoom in (+)" onClick={() => controls.zoomBy(2)} />
      <button
        type="button"
        class="pill"
        title="Show the whole episode (0)"
        disabled={lengthOf(range) >= endMs}
        onClick={() => controls.zoomBy(0)}
      >
        Fit
      </button>
    </footer>
  );
}
