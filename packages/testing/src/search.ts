import { type Episode, isInputError, type TraceEvent } from '@teamgraph/core';
import type { Finding, Invariant, Trial, Verdict, Violation } from './types.ts';

/** A smaller team is tried on at least this many seeds. */
const MIN_SHRINK_SEEDS = 5;

export interface Search {
  /** One for each combination of world and pattern. The search chooses their robots and seeds. */
  readonly episodes: readonly Episode[];
  readonly seeds: readonly number[];
  /** Team sizes that the user asked for. Each must be possible, and none smaller is tried. */
  readonly robots?: readonly number[];
  readonly onTrial?: (trial: Trial) => void;
  readonly onEvent?: (event: TraceEvent) => void;
}

export interface Suite {
  /** In order: a case is judged by the first that it breaks, since later ones may rely on the earlier. */
  readonly invariants: readonly Invariant[];
  /** The team sizes to try. Those that the task refuses are left out. */
  robots(episode: Episode): readonly number[];
}

type Case = Episode & Pick<Trial, 'robots' | 'seed'>;

function trialOf({ environment, task, pattern, robots, seed }: Case): Trial {
  return { env: environment.name, task: task.name, pattern: pattern.name, robots, seed };
}

class Searcher {
  readonly #suite: Suite;
  readonly #search: Search;
  /** Why the last size that was left out is impossible. */
  #refusal: unknown;

  constructor(suite: Suite, search: Search) {
    this.#suite = suite;
    this.#search = search;
  }

  async run(): Promise<Verdict> {
    const violations: Violation[] = [];
    let trials = 0;
    for (const given of this.#cases()) {
      const finding = await this.#judge(given);
      if (finding === 'impossible') continue;
      trials++;
      if (finding && !violations.some(({ code }) => code === finding.code)) {
        violations.push(await this.#shrink(given, finding));
      }
    }
    if (trials === 0) throw this.#refusal;
    return { trials, violations };
  }

  /** The smallest teams first. */
  #cases(): Case[] {
    const { episodes, seeds, robots: sizes, onEvent } = this.#search;
    const cases = episodes.flatMap((episode) =>
      [...new Set(sizes ?? this.#suite.robots(episode))].flatMap((robots) =>
        seeds.map((seed) => ({ ...episode, robots, seed, onEvent })),
      ),
    );
    return cases.sort((a, b) => a.robots - b.robots);
  }

  async #judge(given: Case): Promise<Finding | 'impossible' | undefined> {
    this.#search.onTrial?.(trialOf(given));
    // A copy, so that the case's recording is dropped when it has been judged.
    const episode = { ...given };
    try {
      let warning: Finding | undefined;
      for (const invariant of this.#suite.invariants) {
        const finding = await invariant(episode);
        if (finding && !finding.isWarning) return finding;
        warning ??= finding;
      }
      return warning;
    } catch (error) {
      if (!isInputError(error) || this.#search.robots) throw error;
      this.#refusal = error;
      return 'impossible';
    }
  }

  /** The same fault with the fewest robots. */
  async #shrink(failing: Case, finding: Finding): Promise<Violation> {
    const { seeds, robots: askedSizes } = this.#search;
    const moreSeeds = new Set([...seeds, ...Array.from({ length: MIN_SHRINK_SEEDS }, (_, index) => index + 1)]);
    for (let robots = 1; !askedSizes && robots < failing.robots; robots++) {
      for (const seed of moreSeeds) {
        const smaller = { ...failing, robots, seed };
        const again = await this.#judge(smaller);
        if (again === 'impossible') break;
        if (again?.code === finding.code) return { ...again, trial: trialOf(smaller) };
      }
    }
    return { ...finding, trial: trialOf(failing) };
  }
}

/** Tries a suite's invariants on every case, and shrinks the first case that breaks each. */
export function searchForViolations(suite: Suite, search: Search): Promise<Verdict> {
  return new Searcher(suite, search).run();
}
