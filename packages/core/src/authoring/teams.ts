import type { Task } from '../contracts/environment.ts';
import { InputError } from '../input/input-error.ts';

/** A task's `teams`, in which every agent gets one robot of each of these types. */
export function teamsOf(...robotTypes: readonly string[]): Task['teams'] {
  const size = robotTypes.length;
  return (robots) => {
    if (robots % size === 0) return Array.from({ length: robots / size }, () => robotTypes);
    const nearest = Math.max(1, Math.round(robots / size)) * size;
    throw new InputError(`${robots} robots make no whole teams of ${robotTypes.join(', ')}; try ${nearest}`);
  };
}
