import { ticks } from 'd3-array';
import type { JSX } from 'preact';
import type { EpisodeModel } from '../../episode/model.ts';
import { clamp, lengthOf, type Playback } from '../playback.ts';

const PIXELS_PER_TICK = 90;
const CLOCK_PIXELS_PER_CHARACTER = 6.2;
const tenths = new Intl.NumberFormat('en-US', { minimumFractionDigits: 1, maximumFractionDigits: 1 });
const exact = new Intl.NumberFormat('en-US');

/** The time axis, with the clock riding on the present moment. */
export function Axis({
  models,
  playback,
  width,
}: {
  models: readonly EpisodeModel[];
  playback: Playback;
  width: number;
}): JSX.Element {
  const { range, timeMs } = playback;
  const shareOf = (ms: number): number => (ms - range.fromMs) / lengthOf(range);
  const steps = models.map(({ clock, endMs }) => clock.stepAt(Math.min(timeMs, endMs)));
  const now = clamp(shareOf(timeMs), 0, 1);
  const [time, step] = [`${tenths.format(timeMs / 1000)} s`, `step ${steps.map(exact.format).join(' and ')}`];
  const clockWidth = (time.length + step.length + 2) * CLOCK_PIXELS_PER_CHARACTER;
  const clockMiddle = now * (width - clockWidth) + clockWidth / 2;
  const isClear = (ms: number): boolean =>
    Math.abs(shareOf(ms) * width - clockMiddle) > clockWidth / 2 + PIXELS_PER_TICK / 4;
  return (
    <div class="axis">
      <span>Mission time (s)</span>
      <div style={{ width: `${width}px` }}>
        {ticks(range.fromMs, range.toMs, Math.floor(width / PIXELS_PER_TICK))
          .filter(isClear)
          .map((ms) => (
            <i key={ms} style={{ left: `${100 * shareOf(ms)}%` }}>
              {exact.format(ms / 1000)}
            </i>
          ))}
        <p class="clock" style={{ left: `${100 * now}%`, translate: `${-100 * now}%` }}>
          <b>{time}</b> {step}
        </p>
      </div>
    </div>
  );
}
