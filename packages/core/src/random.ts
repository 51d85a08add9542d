import { uniformFloat64 } from 'pure-rand/distribution/uniformFloat64';
import { xoroshiro128plus } from 'pure-rand/generator/xoroshiro128plus';

/** A seeded stream of random numbers. */
export interface Random {
  /** From 0 up to 1. It works unbound, as a `source` for d3-random. */
  readonly next: () => number;
  /** From 0 up to `bound`. */
  integer(bound: number): number;
  /** One of the items, of which there must be at least one. */
  pick<Item>(items: readonly Item[]): Item;
  shuffle<Item>(items: readonly Item[]): Item[];
}

/** FNV-1a. */
function hash(text: string): number {
  let value = 0x811c9dc5;
  for (let index = 0; index < text.length; index++) value = Math.imul(value ^ text.charCodeAt(index), 0x01000193);
  return value;
}

/** The stream for one concern of one seed. Its generator is made at the first draw, since many streams see none. */
export function createRandom(seed: number, concern: string): Random {
  let generator: ReturnType<typeof xoroshiro128plus> | undefined;
  const next = (): number => {
    if (!generator) {
      generator = xoroshiro128plus(hash(`${seed}/${concern}`));
      // Until it jumps, xoroshiro's first draws hardly depend on its seed.
      generator.jump();
    }
    return uniformFloat64(generator);
  };
  const integer = (bound: number): number => Math.floor(next() * bound);
  return {
    next,
    integer,
    pick: <Item>(items: readonly Item[]): Item => items[integer(items.length)] as Item,
    shuffle<Item>(items: readonly Item[]): Item[] {
      const shuffled = [...items];
      for (let last = shuffled.length - 1; last > 0; last--) {
        const other = integer(last + 1);
        [shuffled[last], shuffled[other]] = [shuffled[other] as Item, shuffled[last] as Item];
      }
      return shuffled;
    },
  };
}
