import { defineProtocol, type Places, type Random } from '@teamgraph/core';

const REBUILD_STEPS = 5;
/** A report this recent draws robots to its place, as much as this many steps of age would. */
const RECENT_REPORT_STEPS = 20;
const REPORT_WEIGHT = 2;
/** A place that nobody has seen counts as last seen this long before the mission. */
const UNSEEN_AGE_STEPS = 20;
/** Bounds the moves made for one action, when most are refused or the places lie close together. */
const MAX_MOVES = 32;

/** One move of the Metropolis-Hastings chain whose stationary distribution is proportional to `weightOf`. */
export function metropolisMove(
  place: string,
  neighboursOf: (place: string) => readonly string[],
  weightOf: (place: string) => number,
  random: Random,
): { proposal: string; next: string } {
  const options = neighboursOf(place);
  if (options.length === 0) return { proposal: place, next: place };
  const proposal = random.pick(options);
  const acceptance = (weightOf(proposal) * options.length) / (weightOf(place) * neighboursOf(proposal).length);
  return { proposal, next: random.next() < acceptance ? proposal : place };
}

/** A place matters more the longer nobody has looked at it, and where something was reported lately. */
function importanceOf(places: Places, place: string, step: number): number {
  const ageSteps = step - (places.lastSeenStep(place) ?? -UNSEEN_AGE_STEPS);
  if (ageSteps > RECENT_REPORT_STEPS) return 1 + ageSteps;
  const reportStep = places.lastReportStep?.(place) ?? Number.NEGATIVE_INFINITY;
  return 1 + ageSteps + (step - reportStep <= RECENT_REPORT_STEPS ? REPORT_WEIGHT : 0);
}

/** Ergodic coverage of any environment that has `places`. */
export const ergodic = defineProtocol({
  name: 'ergodic',
  description: 'Flying robots keep covering the whole map, most often where the last look is oldest.',
  fits: (capabilities) => capabilities.includes('flies'),
  start({ random }) {
    let indexOf = new Map<string, number>();
    let indexed: readonly string[] | undefined;
    let importance: readonly number[] = [];
    let builtStep = Number.NEGATIVE_INFINITY;
    const weightOf = (place: string): number => importance[indexOf.get(place) ?? -1] ?? 1;

    return ({ robot, observation, step, area }) => {
      const { places } = observation;
      const origin = observation.robot(robot)?.place;
      if (!places || origin === undefined) return undefined;
      if (step - builtStep >= REBUILD_STEPS) {
        if (indexed !== places.ids) indexOf = new Map(places.ids.map((id, index) => [id, index]));
        indexed = places.ids;
        importance = indexed.map((place) => importanceOf(places, place, step));
        builtStep = step;
      }
      // The chain runs until its moves fill a step. A refused move takes as long as it would have.
      const neighboursOf = (place: string): readonly string[] =>
        places.neighbours(place, robot).filter((next) => area?.has(next) ?? true);
      let place = origin;
      for (let moves = 0, steps = 0; steps < 1 && moves < MAX_MOVES; moves++) {
        const { proposal, next } = metropolisMove(place, neighboursOf, weightOf, random);
        steps += places.travelSteps(robot, place, proposal);
        place = next;
      }
      return places.visit(robot, place);
    };
  },
});
