import TinyQueue from 'tinyqueue';
import type { House } from '../model/house.ts';
import type { Literal, Predicate } from '../model/predicates.ts';
import { accepts, type Placing } from '../model/rules.ts';
import { ancestorsOf, type Entity, type View } from '../model/state.ts';
import { type Arrangement, arrange, type Move, type Placement } from './arrange.ts';

const PLACINGS = {
  place_on_top: 'ontop',
  place_inside: 'inside',
  place_next_to: 'nextto',
  place_under: 'under',
} as const;

/** How many literals a search may still check. */
export interface Budget {
  literals: number;
}

interface Attempt extends Arrangement {
  readonly placements: ReadonlyMap<Entity, Placement>;
}

/** The things that the literal names, what they rest on, and what the other literals tie them to. */
function thingsAround(literal: Literal, literals: readonly Literal[], views: readonly View[]): Entity[] {
  const ends = [literal.subject, literal.other];
  const tied = literals.flatMap(({ subject, other }) =>
    ends.includes(subject) || ends.includes(other) ? [subject, other] : [],
  );
  return [
    ...new Set([...ends, ...tied].flatMap((thing) => [thing, ...views.flatMap((view) => ancestorsOf(view, thing))])),
  ];
}

/** Every way to put one of the things at another, or somewhere that none of them is. */
function* placementsAmong(house: House, things: readonly Entity[]): Generator<[Entity, Placement]> {
  const spare = house.entities.find((entity) => entity.kind !== 'object' && !things.includes(entity));
  for (const subject of things.filter(({ kind }) => kind === 'object')) {
    for (const other of spare ? [...things, spare] : things) {
      for (const [verb, predicate] of Object.entries(PLACINGS) as [Placing, Predicate][]) {
        if (other === subject || !accepts(verb, other)) continue;
        yield [subject, { verb, literal: { predicate, subject, other, isWanted: true } }];
      }
    }
  }
}

/**
 * For literals that `arrange` cannot meet by its rules of thumb: a best-first search that fixes one more object's place
 * at a time, near a literal that is still unmet.
 */
export function repair(house: House, start: View, literals: readonly Literal[], budget: Budget): Move[] | undefined {
  const attempt = (placements: Attempt['placements']): Attempt => {
    budget.literals -= literals.length;
    return { ...arrange(house, start, literals, placements), placements };
  };
  const byPromise = (a: Attempt, b: Attempt): number =>
    a.unmet.length - b.unmet.length || a.placements.size - b.placements.size || a.moves.length - b.moves.length;
  const attempts = new TinyQueue([attempt(new Map())], byPromise);
  for (let best = attempts.pop(); best; best = attempts.pop()) {
    const [flaw] = best.unmet;
    if (!flaw) return best.moves;
    for (const [object, placement] of placementsAmong(house, thingsAround(flaw, literals, [start, best.end]))) {
      if (budget.literals <= 0) return undefined;
      if (!best.placements.has(object)) attempts.push(attempt(new Map(best.placements).set(object, placement)));
    }
  }
  return undefined;
}
