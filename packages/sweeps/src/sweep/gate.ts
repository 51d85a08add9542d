import { setTimeout } from 'node:timers/promises';
import type { GateReport } from '@teamgraph/planners';
import { SweepError } from './cell.ts';

export const measures = ['calls', 'tokens', 'cost'] as const;
export type Spending = Readonly<Record<(typeof measures)[number], number>>;

export interface ModelLimits extends Partial<Spending> {
  /** Most calls under way at once. */
  readonly concurrency: number;
}

export interface LedgerView {
  /** How many other calls are under way. */
  readonly others: number;
  readonly spent: Spending;
  readonly isPaused: boolean;
}

/** What all of a sweep's workers share, in memory or in Redis. */
export interface Ledger {
  /** Counts a call as under way. */
  enter(): Promise<LedgerView & { leave(added?: Spending, pauseSeconds?: number): Promise<void> }>;
}

/** The sweep's budget is used up. The episodes under way are not stored, and go on when it is raised. */
export class BudgetReached extends Error {
  override readonly name = 'BudgetReached';
}

export type Release = (report: GateReport) => Promise<void>;

const POLL_MS = 40;

/** Whether the calls under way are likely to use up a limit, so that one more should wait to see. */
function isSpokenFor({ others, spent }: LedgerView, limits: ModelLimits): boolean {
  return measures.some((measure) => {
    const perCall = measure === 'calls' ? 1 : spent.calls > 0 ? spent[measure] / spent.calls : Infinity;
    const limit = limits[measure];
    return limit !== undefined && others > 0 && spent[measure] + others * perCall >= limit;
  });
}

function spendingOf({ usage }: GateReport, limits: ModelLimits): Spending | undefined {
  if (!usage) return undefined;
  const { inputTokens, outputTokens, cost } = usage;
  if ((inputTokens === null || outputTokens === null) && (limits.tokens ?? limits.cost) !== undefined) {
    throw new SweepError('the server reports no token counts, so the budget cannot be kept; limit calls instead');
  }
  return { calls: 1, tokens: (inputTokens ?? 0) + (outputTokens ?? 0), cost: cost ?? 0 };
}

/** Waits until one more model call is within the sweep's limits. Throws `BudgetReached` if none ever will be. */
export async function admitCall(ledger: Ledger, limits: ModelLimits, signal: AbortSignal): Promise<Release> {
  for (;;) {
    const { leave, ...view } = await ledger.enter();
    const reached = measures.find((measure) => view.spent[measure] >= (limits[measure] ?? Infinity));
    if (!reached && !view.isPaused && view.others < limits.concurrency && !isSpokenFor(view, limits)) {
      return async (report) => leave(spendingOf(report, limits), report.backOffSeconds);
    }
    await leave();
    // Calls under way are paid for, so they are waited for.
    if (reached && view.others === 0)
      throw new BudgetReached(`the budget for ${reached}, ${limits[reached]}, is used up`);
    // Two that enter together both step back, and must not do so for ever.
    await setTimeout(POLL_MS * (0.5 + Math.random()), undefined, { signal });
  }
}

export function addSpending(first: Spending, second: Spending): Spending {
  return { calls: first.calls + second.calls, tokens: first.tokens + second.tokens, cost: first.cost + second.cost };
}

/** The ledger of a sweep on one machine. `onSpent` gets each new total. */
export function memoryLedger(spentBefore: Spending, onSpent: (total: Spending) => void): Ledger {
  let spent = spentBefore;
  let underWay = 0;
  let resumeAtMs = 0;
  const leave = async (added?: Spending, pauseSeconds = 0): Promise<void> => {
    underWay--;
    resumeAtMs = Math.max(resumeAtMs, performance.now() + pauseSeconds * 1000);
    if (!added) return;
    spent = addSpending(spent, added);
    onSpent(spent);
  };
  return { enter: async () => ({ others: underWay++, spent, isPaused: performance.now() < resumeAtMs, leave }) };
}
