import { type Entity, MAX_STACK_HEIGHT, type View } from './state.ts';

/** The BDDL predicates that the simulator can judge, each with its number of arguments. */
export const ARITIES = {
  ontop: 2,
  inside: 2,
  nextto: 2,
  under: 2,
  onfloor: 2,
  touching: 2,
  open: 1,
  toggled_on: 1,
} as const;

export type Predicate = keyof typeof ARITIES;

/** A ground atom or its negation. A predicate of one argument has it as both `subject` and `other`. */
export interface Literal {
  readonly predicate: Predicate;
  readonly subject: Entity;
  readonly other: Entity;
  readonly isWanted: boolean;
}

export function isPredicate(name: string): name is Predicate {
  return Object.hasOwn(ARITIES, name);
}

function isInside(view: View, subject: Entity, container: Entity): boolean {
  let state = view.get(subject);
  for (let height = 0; state.parent && height < MAX_STACK_HEIGHT; height++) {
    if (state.parent === container) return state.isInside;
    state = view.get(state.parent);
  }
  return false;
}

export function isTrue(view: View, predicate: Predicate, subject: Entity, other: Entity): boolean {
  const state = view.get(subject);
  switch (predicate) {
    case 'ontop':
    case 'onfloor':
      return state.parent === other && !state.isInside;
    case 'inside':
      return isInside(view, subject, other);
    case 'nextto':
      return subject !== other && state.group === view.get(other).group;
    case 'under':
      return state.under === other && state.group === view.get(other).group;
    case 'touching':
      return state.parent === other || view.get(other).parent === subject || isTrue(view, 'nextto', subject, other);
    case 'open':
      return subject.opens && !state.isClosed;
    case 'toggled_on':
      return state.isOn;
  }
}

export function isMet(view: View, { predicate, subject, other, isWanted }: Literal): boolean {
  return isTrue(view, predicate, subject, other) === isWanted;
}

export function formatLiteral({ predicate, subject, other, isWanted }: Literal): string {
  const atom = `(${predicate} ${subject.id}${ARITIES[predicate] === 2 ? ` ${other.id}` : ''})`;
  return isWanted ? atom : `(not ${atom})`;
}
