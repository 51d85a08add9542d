import { betterFor, type Contest, distinct, metricsWithValues, standingOf, tableOf } from '@teamgraph/statistics';
import type { JSX } from 'preact';
import { useEffect, useMemo, useState } from 'preact/hooks';
import { type Figure, titleOf } from '../figures/figure.ts';
import { measuresOf, rankingFigures } from '../figures/gallery.ts';
import { defaultReference, measureFigure, pairedChart, pairedFigure } from '../figures/measures.ts';
import { costFigure, costsOf, timeFigure } from '../figures/trade-offs.ts';
import { axesOf, type Chart, type Choice, chartOf, conditionText, defaultAxis } from '../results/chart.ts';
import { publishedPoints } from '../results/published-points.ts';
import { contestsIn, type Study } from '../results/studies.ts';
import { FigureCard, Gallery } from './figure-card.tsx';
import { Findings } from './findings.tsx';
import { Section } from './section.tsx';
import { Tables } from './tables.tsx';
import { choose, type View } from './view.tsx';

/** Of more tables than this, the page shows the chosen one. */
const MAX_TABLES = 12;
const NO_AXIS = 'rows';

/** As many as the first screen can show. */
const FIRST_FIGURES = 3;

/** False until the page has been painted, so that what lies below the first screen does not hold it up. */
function useIsPainted(): boolean {
  const [isPainted, setPainted] = useState(false);
  useEffect(() => {
    const timer = setTimeout(() => setPainted(true));
    return () => clearTimeout(timer);
  }, []);
  return isPainted;
}

interface StudyProps {
  readonly study: Study;
  readonly task: string | undefined;
  readonly view: View;
}

/** Each contest under the conditions that tell it from the others. */
function named(contests: readonly Contest[]): [string, string][] {
  const telling = distinct(contests.flatMap(({ key }) => Object.keys(key)))
    .filter((name) => distinct(contests.map(({ key }) => JSON.stringify(key[name]))).length > 1)
    // A task's name may be too long for the menu, and would then hide whatever follows it.
    .sort((a, b) => Number(a === 'task') - Number(b === 'task'));
  return contests.map(({ key }) => {
    const texts = telling.map((name) =>
      name === 'robots' && key.robots === null ? 'all sizes' : conditionText(name, key[name]),
    );
    return [texts.join(', '), texts.join(', ')];
  });
}

/** The study's contests, and the one that the reader chose: at first, the first of the largest team. */
function useContests({ study, task, view }: StudyProps): [Contest[], Contest | undefined, JSX.Element | false] {
  const contests = useMemo(() => contestsIn(study, task), [study, task]);
  const options = named(contests);
  const sizes = contests.map(({ key }) => Number(key.robots ?? Infinity));
  const preferred = options[sizes.indexOf(Math.max(...sizes))]?.[0];
  const [name, menu] = choose(view, { label: 'Table', field: 'table', options, preferred });
  return [contests, contests[options.findIndex(([value]) => value === name)], menu];
}

/** The reader's choice, and the study's episodes sorted by it. */
interface ChartProps {
  readonly choice: Choice;
  readonly chart: Chart;
}

function Comparisons({ choice, chart: chosen, view }: ChartProps & Pick<StudyProps, 'view'>): JSX.Element {
  const { study } = chosen;
  const titled = (metrics: readonly string[]): [string, string][] => metrics.map((one) => [one, titleOf(one, study)]);
  const chart = useMemo(() => pairedChart(study, choice), [study, choice]);
  const [metric = '', metricMenu] = choose(view, {
    ...{ label: 'Measure', field: 'measure', preferred: Object.keys(study.styles)[0] ?? 'missionSeconds' },
    options: titled(study.metrics.filter((one) => betterFor(study.options, one, study.styles))),
  });
  const [reference, referenceMenu] = choose(view, {
    ...{
      label: 'Against',
      field: 'reference',
      preferred: useMemo(() => defaultReference(chart, metric), [chart, metric]),
    },
    options: chart.series.map((name) => [name, name]),
  });
  const [cost, costMenu] = choose(view, { label: 'Cost', field: 'cost', options: titled(costsOf(study)) });
  const paired = useMemo(() => pairedFigure(chart, metric, reference), [chart, metric, reference]);
  const againstCost = useMemo(() => costFigure(chosen, cost), [chosen, cost]);
  const againstTime = useMemo(() => timeFigure(chartOf(study, { ...choice, against: undefined })), [study, choice]);
  return (
    <div class="gallery wide">
      <Section title="Paired comparisons" tools={[metricMenu, referenceMenu]}>
        {paired ? (
          <FigureCard figure={paired} />
        ) : (
          <p class="panel empty">No other row shares seeds and this measure with it.</p>
        )}
      </Section>
      {againstCost && (
        <Section title="Completion against cost" tools={costMenu}>
          <FigureCard figure={againstCost} />
        </Section>
      )}
      {againstTime && (
        <Section title="Completion against time">
          <FigureCard figure={againstTime} />
        </Section>
      )}
    </div>
  );
}

function TokenHint({ samples }: Pick<Study, 'samples'>): JSX.Element | null {
  return metricsWithValues(samples, ['totalTokens']).length > 0 ? null : (
    <p class="lead muted">No tokens were counted. Run bench with --count-tokens to see what a model would have used.</p>
  );
}

function Measures({ choice, chart, isPainted }: ChartProps & { isPainted: boolean }): JSX.Element {
  const { study } = chart;
  const figuresOf = (start: number, end?: number): Figure[] =>
    measuresOf(chart)
      .slice(start, end)
      .map((metric) => measureFigure(chart, metric));
  const first = useMemo(() => figuresOf(0, FIRST_FIGURES), [chart]);
  const rest = useMemo(() => (isPainted ? figuresOf(FIRST_FIGURES) : []), [chart, isPainted]);
  const lacksPublished =
    study.published && study.metrics.every((metric) => publishedPoints(chart, metric).length === 0);
  return (
    <>
      {lacksPublished && (
        <p class="lead muted">
          {study.published?.paper} has no figures for this view.
          {choice.task === undefined && study.tasks.length > 1 && ' It may have some for a single task.'}
        </p>
      )}
      <Gallery figures={[...first, ...rest]} />
      <TokenHint samples={chart.samples} />
    </>
  );
}

export function StudyView(props: StudyProps): JSX.Element {
  const { study, task, view } = props;
  const [contests, contest, tableMenu] = useContests(props);
  const shown = contests.length <= MAX_TABLES ? contests : contests.filter((one) => one === contest);
  const isPainted = useIsPainted();
  const tables = useMemo(
    () => (isPainted ? shown : []).map((one) => ({ contest: one, table: tableOf(one) })),
    [contests, shown[0], isPainted],
  );
  const axes = useMemo(() => axesOf(study, task), [study, task]);
  const [axis, axisMenu] = choose(view, {
    ...{ label: 'X axis', field: 'x', preferred: defaultAxis(study) ?? NO_AXIS },
    options: [...axes.map(({ name }) => [name, name] as const), [NO_AXIS, 'none']],
  });
  const against = axis === NO_AXIS ? undefined : axis;
  const choice = useMemo(() => ({ task, against, at: contest?.key }), [task, against, contest]);
  const chart = useMemo(() => chartOf(study, choice), [study, choice]);
  return (
    <>
      <Section title="At a glance" tools={tableMenu}>
        <p class="lead muted">{contest?.title}</p>
        {contest && <Findings study={study} contest={contest} />}
      </Section>
      <Section
        title={against ? `Against ${against === 'robots' ? 'team size' : against}` : 'Measure by measure'}
        tools={axisMenu}
      >
        <Measures chart={chart} choice={choice} isPainted={isPainted} />
      </Section>
      {isPainted && <Comparisons chart={chart} choice={choice} view={view} />}
      <Section title="The numbers" tools={contests.length > MAX_TABLES && tableMenu}>
        <Tables tables={tables} />
      </Section>
    </>
  );
}

export function RankingView(props: StudyProps): JSX.Element {
  const [, contest, tableMenu] = useContests(props);
  const tables = useMemo(() => (contest ? [{ contest, table: standingOf(contest) }] : []), [contest]);
  const figures = useMemo(() => rankingFigures(props.study), [props.study]);
  return (
    <>
      <Section title="The ranking" tools={tableMenu}>
        <Tables tables={tables} />
      </Section>
      <Section title="By grid and team size, and against what it took">
        <Gallery figures={figures} />
        <TokenHint samples={props.study.samples} />
      </Section>
    </>
  );
}
