import type { JSX } from 'preact';
import { useFirst } from '../../page/shell.tsx';
import type { Recording } from '../recording.ts';

const JOBS_AT_FIRST = 6;

/** The jobs that an episode left, each with why. */
export function Diagnosis({
  recording: { model, name },
  isNamed,
}: {
  recording: Recording;
  isNamed: boolean;
}): JSX.Element | null {
  const [shown, more] = useFirst(model.end?.diagnosis ?? [], JOBS_AT_FIRST);
  if (shown.length === 0) return null;
  return (
    <section class="diagnosis" aria-label="Diagnosis">
      <h3>Why {isNamed ? name : 'it'} did not complete</h3>
      {shown.map(({ job, text }) => (
        <p class="problem">
          <b>{job}</b>: {text}
        </p>
      ))}
      {more}
    </section>
  );
}
