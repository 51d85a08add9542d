import { range } from 'd3-array';
import type { JSX } from 'preact';
import { useState } from 'preact/hooks';
import { useFirst } from '../../page/shell.tsx';
import { type Destination, MomentLink } from '../navigation.tsx';
import { matcherFor, Search } from '../search.tsx';

const LINES_AT_FIRST = 20;

interface StoryLine {
  readonly to: Destination;
  readonly when: string;
  readonly text: string;
  readonly problem?: string;
}

interface StoryProps {
  readonly title: string;
  readonly count: number;
  /** Oldest first. It is asked only for the lines that are shown or searched. */
  lineAt(index: number): StoryLine;
}

/** What has happened to one thing, the newest first. */
export function Story({ title, count, lineAt }: StoryProps): JSX.Element {
  const [query, setQuery] = useState('');
  const matches = matcherFor(query);
  const isWanted = ({ text, problem = '' }: StoryLine): boolean | undefined => matches?.(`${text} ${problem}`);
  const all = range(count - 1, -1, -1);
  const [shown, more] = useFirst(matches ? all.filter((index) => isWanted(lineAt(index))) : all, LINES_AT_FIRST);
  return (
    <>
      <h3 class="divider with-search">
        {title} <Search label="Search its history" value={query} onChange={setQuery} />
      </h3>
      <div class="story">
        {shown.map(lineAt).map(({ to, when, text, problem }) => (
          <MomentLink to={to}>
            <span class="muted">{when}</span>
            <span>
              {text}
              {problem && <span class="problem">{problem}</span>}
            </span>
          </MomentLink>
        ))}
      </div>
      {more}
    </>
  );
}
