import { listAt } from '../model/lists.ts';
import { isPlacing } from '../model/rules.ts';
import { ancestorsOf, type Entity, type View } from '../model/state.ts';
import type { Move } from './arrange.ts';

/**
 * A node's moves are worked out from where the nodes before it leave things. So nodes that the task leaves unordered
 * must still take turns where one moves an object that the other moves, aims at or reaches into.
 */
export class Turns<Node> {
  readonly #lastMover = new Map<Entity, Node>();
  readonly #usersSince = new Map<Entity, Node[]>();

  /** Notes a move of the node, about to be made in `view`, and gives the other nodes that must be done first. */
  take(node: Node, { verb, object, target }: Move, view: View): Node[] {
    const before: Node[] = [];
    for (const entity of [object, target, ...ancestorsOf(view, object), ...ancestorsOf(view, target)]) {
      if (entity.kind !== 'object') continue;
      before.push(this.#lastMover.get(entity) ?? node);
      listAt(this.#usersSince, entity).push(node);
    }
    if (isPlacing(verb)) {
      for (const user of this.#usersSince.get(object) ?? []) before.push(user);
      this.#usersSince.delete(object);
      this.#lastMover.set(object, node);
    }
    return before.filter((other) => other !== node);
  }
}
