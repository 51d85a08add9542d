import { countEnds } from '@teamgraph/statistics';
import type { ComponentChildren, JSX } from 'preact';
import { useMemo, useState } from 'preact/hooks';
import { Guarded, Select, TopBar } from '../page/shell.tsx';
import {
  costFigure,
  costMetricsOf,
  defaultReference,
  hasPublished,
  metricFigure,
  pairedFigure,
  titleOf,
} from '../results/figures.ts';
import { publishedPoints, type ReportData, robotsOf, type Study, studiesOf } from '../results/studies.ts';
import { amount } from '../wording.ts';
import { FigureCard } from './figure-card.tsx';
import { Findings } from './findings.tsx';
import { Tables } from './tables.tsx';

function Section({
  title,
  tools,
  children,
}: {
  title: string;
  tools?: ComponentChildren;
  children: ComponentChildren;
}): JSX.Element {
  return (
    <section aria-label={title}>
      <header>
        <h2>{title}</h2>
        {tools}
      </header>
      <Guarded>{children}</Guarded>
    </section>
  );
}

/** What the reader chose, if the study at hand has it. */
function useChoice<Value>(
  options: readonly Value[],
  preferred: Value | undefined,
): [Value | undefined, (value: Value | undefined) => void] {
  const [chosen, setChosen] = useState<Value>();
  return [[chosen, preferred].find((value) => options.includes(value as Value)) ?? options[0], setChosen];
}

function Comparisons({ study }: { study: Study }): JSX.Element {
  const compared = study.metrics.filter((metric) => study.tables.some(({ rankings }) => rankings[metric]));
  const costs = costMetricsOf(study);
  const [metric, setMetric] = useChoice(
    compared,
    compared.includes('timeToRescue') ? 'timeToRescue' : 'waitingSeconds',
  );
  const [reference, setReference] = useChoice(study.series, defaultReference(study));
  const [cost, setCost] = useChoice(costs, undefined);
  const paired = useMemo(() => metric && pairedFigure(study, metric, reference), [study, metric, reference]);
  const againstCost = useMemo(() => costFigure(study, cost), [study, cost]);
  const titled = (metrics: readonly string[]): [string, string][] => metrics.map((one) => [one, titleOf(one)]);
  const pairedTools = metric && (
    <>
      <Select label="Measure" options={titled(compared)} value={metric} onChange={setMetric} />
      <Select
        label="Against"
        options={study.series.map((name) => [name, name])}
        value={reference}
        onChange={setReference}
      />
    </>
  );
  return (
    <div class="gallery wide">
      <Section title="Paired comparisons" tools={pairedTools}>
        {paired ? (
          <FigureCard figure={paired} />
        ) : (
          <p class="panel empty">No other row shares seeds and this measure with it.</p>
        )}
      </Section>
      {againstCost && (
        <Section
          title="Completion against cost"
          tools={<Select label="Cost" options={titled(costs)} value={cost} onChange={setCost} />}
        >
          <FigureCard figure={againstCost} />
        </Section>
      )}
    </div>
  );
}

function StudyView({ study }: { study: Study }): JSX.Element {
  const { tables, published, metrics } = study;
  const sizes = tables.map(robotsOf);
  const [robots, setRobots] = useChoice(sizes, sizes.at(-1));
  const table = tables.find((one) => robotsOf(one) === robots);
  const figures = useMemo(() => {
    const isPublished = (metric: string): number => Number(publishedPoints(study, metric).length > 0);
    return metrics.toSorted((a, b) => isPublished(b) - isPublished(a)).map((metric) => metricFigure(study, metric));
  }, [study]);
  const sizeTool = sizes.length > 1 && (
    <Select label="Robots" options={sizes.map((size) => [size, String(size)])} value={robots} onChange={setRobots} />
  );
  return (
    <>
      <Section title={`At a glance, with ${amount(robots ?? 0, 'robot')}`} tools={sizeTool}>
        {table && <Findings study={study} table={table} />}
      </Section>
      <Section title={sizes.length > 1 ? 'Against team size' : 'Measure by measure'}>
        {published && (
          <p class="lead muted">
            Published figures stand beside this run’s. Source: {published.paper}, {published.part}. There{' '}
            {published.model} planned, in the paper’s own simulator, so compare the order of the patterns and not the
            sizes. A likeness is not a replication.
            {!hasPublished(study) && ' It has none for all of these tasks: choose a single task.'}
          </p>
        )}
        <div class={`gallery ${hasPublished(study) ? 'wide' : ''}`}>
          {figures.map((figure) => (
            <FigureCard key={figure.name} figure={figure} />
          ))}
        </div>
        {!metrics.includes('totalTokens') && (
          <p class="lead muted">
            No tokens were counted. Set countTokens: true in the experiment to see what a model would have used.
          </p>
        )}
      </Section>
      <Comparisons study={study} />
      <Section title="The numbers">
        <Tables tables={tables} />
      </Section>
    </>
  );
}

function noticesOf({ manifest, samples }: ReportData): string[] {
  const { failed } = countEnds(samples);
  return [
    manifest &&
      samples.length < manifest.episodes &&
      `The sweep is not finished: ${samples.length} of its ${amount(manifest.episodes, 'episode')} are here.`,
    failed > 0 && `${amount(failed, 'episode')} failed, with an error or a deadlock. Failed episodes are in no figure.`,
    manifest?.leftOut.length &&
      `${amount(manifest.leftOut.length, 'task')} could not be run, such as ${manifest.leftOut[0]?.task}: ${manifest.leftOut[0]?.reason}`,
  ].filter((notice) => typeof notice === 'string');
}

export function App({ data }: { data: ReportData }): JSX.Element {
  const all = useMemo(() => studiesOf(data), []);
  const [studyIndex, setStudyIndex] = useState(0);
  const [chosenTask, setTask] = useState<string>();
  const whole = all[studyIndex] as Study;
  const task = whole.tasks.find((one) => one === chosenTask);
  const study = useMemo(
    () => (task && studiesOf(data, task).find(({ id }) => id === whole.id)) || whole,
    [whole, task],
  );
  const { episodes, limited } = countEnds(data.samples);
  const tasks = whole.tasks.map((one) => [one, one] as const);
  return (
    <div class="report">
      <div class="filters">
        <TopBar>
          <span class="spacer" />
          {all.length > 1 && (
            <Select
              label="Conditions"
              options={all.map(({ name }, index) => [index, name])}
              value={studyIndex}
              onChange={setStudyIndex}
            />
          )}
          {tasks.length > 1 && (
            <Select
              label="Task"
              options={[[undefined, `All ${tasks.length}`], ...tasks]}
              value={task}
              onChange={setTask}
            />
          )}
        </TopBar>
      </div>
      <main>
        <div class="title">
          <h1>{data.name}</h1>
          {data.manifest?.description && <p class="muted">{data.manifest.description}</p>}
          <p class="facts">
            <span class="pill planner">Planned by: {study.planner}</span>
            <span class="pill">{study.scope}</span>
            <span class="pill">
              {amount(episodes, 'episode')} in all{limited > 0 && `, ${limited} ended by a limit`}
            </span>
          </p>
          {noticesOf(data).map((notice) => (
            <p key={notice} class="notice" role="status">
              {notice}
            </p>
          ))}
        </div>
        <StudyView study={study} />
      </main>
    </div>
  );
}
