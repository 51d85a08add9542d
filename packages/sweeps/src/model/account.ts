import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { InputError } from '@teamgraph/core';
import { readDataFile } from '@teamgraph/core/files';
import { modelsOf } from '@teamgraph/episodes';
import { defaultConcurrency, folderStore } from '@teamgraph/planners';
import { z } from 'zod';
import { CALLS_FOLDER, SPENDING_FILE } from '../results/folder.ts';
import { writeJson } from '../results/write.ts';
import type { Cell } from '../sweep/cell.ts';
import type { ModelService } from '../sweep/protocol.ts';
import { destinationsOfCell, modelOptionsOf } from './destinations.ts';
import { CallGate, type ModelLimits, NOTHING_SPENT, type Spending } from './gate.ts';

const spendingSchema = z.object({ calls: z.number(), tokens: z.number(), cost: z.number() });

/** What all runs into a results folder have spent on models, if anything. */
export function readSpending(out: string): Spending | undefined {
  const file = join(out, SPENDING_FILE);
  return existsSync(file) ? readDataFile(file, spendingSchema).value : undefined;
}

/** The limits that these cells' calls keep to. Where they state several, the lowest holds. */
export function limitsOf(cells: readonly Pick<Cell, 'record'>[], budget: Partial<Spending> = {}): ModelLimits {
  let concurrency = Infinity;
  const serverConcurrency = new Map<string, number>();
  for (const cell of cells) {
    const { source, plannerSettings } = cell.record;
    const stated = Number(modelOptionsOf(source.settings).concurrency) || undefined;
    concurrency = Math.min(concurrency, stated ?? Infinity);
    for (const { baseUrl } of destinationsOfCell(cell)) {
      const limit = Math.min(stated ?? defaultConcurrency(baseUrl), serverConcurrency.get(baseUrl) ?? Infinity);
      serverConcurrency.set(baseUrl, limit);
    }
    const unpriced = modelsOf(plannerSettings).find((model) => model.inputPrice === undefined);
    if (budget.cost !== undefined && unpriced) {
      throw new InputError(`a budget for cost needs prices: set inputPrice and outputPrice for ${unpriced.model}`);
    }
  }
  const allServers = [...serverConcurrency.values()].reduce((sum, limit) => sum + limit, 0);
  return { budget, concurrency: Math.min(concurrency, allServers), serverConcurrency };
}

/** The gate for calls that a results folder pays for. Whoever opens one holds the folder's lock. */
export function openGate(out: string, limits: ModelLimits): CallGate {
  return new CallGate(limits, readSpending(out) ?? NOTHING_SPENT, (total) =>
    writeJson(join(out, SPENDING_FILE), total),
  );
}

/** For episodes that may only play the folder's recorded calls. */
export function recordedService(out: string): ModelService {
  return {
    ...folderStore(join(out, CALLS_FOLDER)),
    acquire: async () => 'the episode needs a model call that is not recorded',
    release: async () => {},
  };
}

/** What a cell's episodes get: their turns at the gate, and the folder's recorded calls. */
export function serviceFor(cell: Pick<Cell, 'record'>, gate: CallGate, out: string): ModelService {
  const servers = destinationsOfCell(cell).map(({ baseUrl }) => baseUrl);
  return {
    ...recordedService(out),
    acquire: (call) => gate.acquire(call, servers),
    release: async (call, report) => gate.release(call, report),
  };
}
