import type { JSX } from 'preact';
import { IconButton } from '../page/shell.tsx';
import { lengthOf, type Playback } from './playback.ts';

/** The slider spans the whole episode, and marks the part that the lanes show. */
export function Transport({ playback, onStep }: { playback: Playback; onStep(direction: 1 | -1): void }): JSX.Element {
  const { timeMs, endMs, range, isPlaying, controls } = playback;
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
        <i class="rail" />
        {lengthOf(range) < endMs && (
          <i class="window" style={{ left: shareOf(range.fromMs), width: shareOf(lengthOf(range)) }} />
        )}
        <input
          type="range"
          aria-label="Mission time"
          aria-valuetext={`${timeMs / 1000} seconds`}
          min={0}
          max={endMs}
          value={timeMs}
          onInput={({ currentTarget }) => controls.seek(currentTarget.valueAsNumber)}
        />
      </div>
    </div>
  );
}
