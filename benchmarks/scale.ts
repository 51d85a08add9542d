// Episodes on generated tasks with the work per robot held fixed: one route of four heavy jobs for each team of three.
import { runEpisode } from 'teamgraph';
import { count, elapsedMs, liveHeapMb, medianOf, type Row } from './measure.ts';

const FLEETS = [15, 150, 1500];
const JOBS_PER_TEAM = 4;
const ROBOTS_PER_SAMPLE = 1500;
const TASK_SEED = 41;
const MAX_GROWTH = 2;
const MAX_SECONDS = 60;
/** `chain` with 50 agents would take days of virtual time. */
const MISSION_LIMIT_SECONDS = 3600;
/** Under the other patterns every agent weighs every job or hears every agent, so their cost grows faster by design. */
const OTHER_PATTERNS = ['individual', 'centralized', 'chain', 'shape', 'shared-channel', 'orchestrator'];

function episode(pattern: string, robots: number, seed: number): Parameters<typeof runEpisode>[0] {
  const routes = robots / 3;
  return {
    task: `generated:nodes=${routes * JOBS_PER_TEAM},P=${routes},C=0.667,seed=${TASK_SEED}`,
    pattern,
    robots,
    seed,
    maxSeconds: MISSION_LIMIT_SECONDS,
  };
}

async function measureTime(
  pattern: string,
  robots: number,
  episodes: number,
  runs: number,
): Promise<{ eventUs: number; episodeMs: number }> {
  let events = 0;
  const onEvent = (): void => void events++;
  const play = async (): Promise<void> => {
    events = 0;
    for (let seed = 1; seed <= episodes; seed++) {
      const { end } = await runEpisode({ ...episode(pattern, robots, seed), onEvent });
      if (end !== 'completed' && (pattern === 'lease' || end !== 'time-limit'))
        throw new Error(`${pattern} with ${robots} robots ended as ${end}`);
    }
  };
  const milliseconds = await medianOf(() => elapsedMs(play), { runs });
  return { eventUs: (1000 * milliseconds) / events, episodeMs: milliseconds / episodes };
}

/** The live heap half way through an episode. Small ones are run together, to rise above the noise. */
async function kilobytesPerRobot(robots: number): Promise<number> {
  const episodes = ROBOTS_PER_SAMPLE / robots;
  const beforeMb = liveHeapMb();
  let peakMb = 0;
  let halfDone = 0;
  const watch = (): ((event: { type: string }) => void) => {
    let jobs = 0;
    return ({ type }) => {
      const isHalfWay = type === 'job' && ++jobs === (robots / 3) * (JOBS_PER_TEAM / 2);
      if (isHalfWay && ++halfDone === Math.ceil(episodes / 2)) peakMb = liveHeapMb();
    };
  };
  await Promise.all(
    Array.from({ length: episodes }, () => runEpisode({ ...episode('lease', robots, 1), onEvent: watch() })),
  );
  return (1024 * (peakMb - beforeMb)) / ROBOTS_PER_SAMPLE;
}

function growth(feature: string, values: readonly number[]): Row {
  const value = Math.max(...values.slice(1)) / (values[0] as number);
  return {
    feature,
    size: '15 to 1,500 robots',
    value,
    unit: '×',
    target: `at most ${MAX_GROWTH}×`,
    met: value <= MAX_GROWTH,
  };
}

export default async function benchmark(): Promise<Row[]> {
  const rows: Row[] = [];
  const eventsUs: number[] = [];
  const memoriesKb: number[] = [];
  for (const robots of FLEETS) {
    const size = count(robots, 'robots');
    const { eventUs, episodeMs } = await measureTime('lease', robots, ROBOTS_PER_SAMPLE / robots, 5);
    const memoryKb = await kilobytesPerRobot(robots);
    const limit =
      robots === FLEETS.at(-1) ? { target: `within ${MAX_SECONDS} s`, met: episodeMs <= 1000 * MAX_SECONDS } : {};
    eventsUs.push(eventUs);
    memoriesKb.push(memoryKb);
    rows.push(
      { feature: '`lease`, an episode', size, value: episodeMs, unit: 'ms', ...limit },
      { feature: '`lease`, a trace event', size, value: eventUs, unit: 'µs' },
      { feature: '`lease`, memory per robot', size, value: memoryKb, unit: 'kB' },
    );
  }
  rows.push(growth('Growth of time per event', eventsUs), growth('Growth of memory per robot', memoriesKb));
  for (const pattern of OTHER_PATTERNS) {
    for (const robots of FLEETS.slice(0, 2)) {
      const { eventUs } = await measureTime(pattern, robots, robots === FLEETS[0] ? 50 : 1, 3);
      rows.push({
        feature: `\`${pattern}\`, a trace event`,
        size: count(robots, 'robots'),
        value: eventUs,
        unit: 'µs',
      });
    }
  }
  return rows;
}
