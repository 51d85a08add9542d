/** Input past these is refused. The largest BEHAVIOR activity has under 8,000 characters. */
export const BDDL_LIMITS = {
  characters: 10_000_000,
  /** Conditions inside conditions. */
  nesting: 100,
  /** Atoms and connectives in a condition once each quantifier is written out over its objects. */
  expandedSize: 1_000_000,
} as const;
