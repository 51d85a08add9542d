import { distinct, formatSettings, isFailed, isLimited, plannerLabel, type Sample } from '@teamgraph/statistics';
import type { JSX } from 'preact';
import { useMemo, useState } from 'preact/hooks';
import { useAddress } from '../page/address.ts';
import { CopyButton, TopBar } from '../page/shell.tsx';
import type { Evidence } from '../results/points.ts';
import type { ReportData } from '../results/report-data.ts';
import { type Study, studiesOf } from '../results/studies.ts';
import { amount } from '../wording.ts';
import { Episodes } from './episodes.tsx';
import { EvidenceButton, ShowEvidence } from './evidence.tsx';
import { RankingView, StudyView } from './study-view.tsx';
import { choose } from './view.tsx';

const ALL_TASKS = '*';

/** What the page is of, with the counts of the episodes in view. */
function Heading({
  data,
  study,
  samples,
}: {
  data: ReportData;
  study: Study;
  samples: readonly Sample[];
}): JSX.Element {
  const [failed, limited] = [samples.filter(isFailed), samples.filter(isLimited)];
  const elsewhere = data.episodes.filter(isFailed);
  const changed = formatSettings(data.table.overrides).join(', ');
  const [leftOut] = data.manifest?.leftOut ?? [];
  return (
    <div class="title">
      <h1>
        {data.name}
        {changed && `, with ${changed}`}
      </h1>
      {data.manifest?.description && (
        <p class="muted">
          {changed && 'Before those changes: '}
          {data.manifest.description}
        </p>
      )}
      <p class="facts">
        <span class="pill planner">Planned by: {distinct(samples.map(plannerLabel)).join(' and ')}</span>
        <span class="pill">
          <EvidenceButton of={{ title: 'In view', samples }}>{amount(samples.length, 'episode')}</EvidenceButton>
          {samples.length < data.episodes.length && ` of ${data.episodes.length.toLocaleString('en-US')}`}
        </span>
        {limited.length > 0 && (
          <span class="pill">
            <EvidenceButton of={{ title: 'Cut short', samples: limited }}>
              {limited.length.toLocaleString('en-US')} ended by a limit or lost jobs
            </EvidenceButton>
          </span>
        )}
      </p>
      {study.caveats.map((caveat) => (
        <p key={caveat} class="notice" role="status">
          {caveat}
          {leftOut && caveat === study.caveats.at(-1) && ` One is ${leftOut.task}: ${leftOut.reason}`}
        </p>
      ))}
      {elsewhere.length > 0 && (
        <p class="notice" role="status">
          {failed.length > 0 ? (
            <EvidenceButton of={{ title: 'Failed', samples: failed }}>
              {amount(failed.length, 'episode')} failed
            </EvidenceButton>
          ) : (
            'No episode failed'
          )}{' '}
          in this view
          {elsewhere.length > failed.length && [
            ', and ',
            <EvidenceButton of={{ title: 'Failed', samples: elsewhere }}>{elsewhere.length} in all</EvidenceButton>,
          ]}
          . Errors and deadlocks are in no figure.
        </p>
      )}
    </div>
  );
}

export function App({ data }: { data: ReportData }): JSX.Element {
  const studies = useMemo(() => studiesOf(data), []);
  const [fields, change] = useAddress();
  const [evidence, setEvidence] = useState<Evidence>();
  const view = { fields, change };
  const [name, studyMenu] = choose(view, {
    label: 'Conditions',
    field: 'grid',
    options: studies.map((one) => [one.name, one.name || 'tables']),
  });
  const study = studies.find((one) => one.name === name) as Study;
  const tasks = study.isRanking || study.tasks.length === 1 ? [] : study.tasks;
  const [chosenTask, taskMenu] = choose(view, {
    ...{ label: 'Task', field: 'task', preferred: study.isByTask ? tasks[0] : ALL_TASKS },
    options: [[ALL_TASKS, `All ${tasks.length}`], ...tasks.map((one) => [one, one] as const)],
  });
  const task = chosenTask === ALL_TASKS ? undefined : chosenTask;
  const content = useMemo(() => {
    const Body = study.isRanking ? RankingView : StudyView;
    return (
      <main>
        <Heading
          data={data}
          study={study}
          samples={study.samples.filter((sample) => (task ?? sample.task) === sample.task)}
        />
        <Body key={study.name} study={study} task={task} view={view} />
      </main>
    );
  }, [fields]);
  return (
    <ShowEvidence.Provider value={setEvidence}>
      <div class="report">
        <div class="filters">
          <TopBar>
            <span class="spacer" />
            {studyMenu}
            {taskMenu}
            <CopyButton icon="link" label="Copy the address of this view" text={() => location.href} />
          </TopBar>
        </div>
        {content}
        {evidence && <Episodes data={data} evidence={evidence} onClose={() => setEvidence(undefined)} />}
      </div>
    </ShowEvidence.Provider>
  );
}
