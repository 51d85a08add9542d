import type { JSX } from 'preact';
import { IconButton } from '../page/shell.tsx';
import { lengthOf, type Playback } from './playback.ts';

const tenths = new Intl.NumberFormat('en-US', { minimumFractionDigits: 1, maximumFractionDigits: 1 });

interface TransportProps {
  readonly playback: Playback;
  /** The world's step in each episode. */
  readonly steps: readonly number[];
  readonly showsRobots: boolean;
  onShowRobots(showsRobots: boolean): void;
  onStep(direction: 1 | -1): void;
}

export function Transport({ playback, steps, showsRobots, onShowRobots, onStep }: TransportProps): JSX.Element {
  const { timeMs, endMs, range, isPlaying, controls } = playback;
  const isZoomed = lengthOf(range) < endMs;
  const shareOf = (ms: number): string => `${(100 * ms) / Math.max(1, endMs)}%`;
  return (
    <div class="transport">
      <div class="buttons">
        <IconButton icon="back" label="Previous event (←)" onClick={() => onStep(-1)} />
        <IconButton
          icon={isPlaying ? 'pause' : 'play'}
          label={`${isPlaying ? 'Pause' : 'Play'} (space)`}
          onClick={controls.togglePlay}
        />
        <IconButton icon="forward" label="Next event (→)" onClick={() => onStep(1)} />
      </div>
      <div class="slider">
        {isZoomed && <i style={{ left: shareOf(range.fromMs), width: shareOf(lengthOf(range)) }} />}
        <input
          type="range"
          aria-label="Mission time"
          aria-valuetext={`${tenths.format(timeMs / 1000)} seconds`}
          min={0}
          max={endMs}
          value={timeMs}
          onInput={({ currentTarget }) => controls.seek(currentTarget.valueAsNumber)}
        />
      </div>
      <p class="clock">
        <b>{tenths.format(timeMs / 1000)} s</b> <span class="muted">step {steps.join(' · ')}</span>
      </p>
      <IconButton icon="minus" label="Zoom out (−)" onClick={() => controls.zoomBy(1 / 2)} />
      <IconButton icon="plus" label="Zoom in (+)" onClick={() => controls.zoomBy(2)} />
      <button
        type="button"
        class="pill"
        title="Show the whole episode (0)"
        disabled={!isZoomed}
        onClick={() => controls.zoomBy(0)}
      >
        Fit
      </button>
      <label class="check">
        <input
          type="checkbox"
          checked={showsRobots}
          onChange={({ currentTarget }) => onShowRobots(currentTarget.checked)}
        />
        Robots
      </label>
    </div>
  );
}
