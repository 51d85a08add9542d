import { InputError, validate } from '@teamgraph/core';
import { z } from 'zod';

const DEFAULT_COUNT = 11;
const MAX_COUNT = 10_000;
/** Fewer than a double has, so that 0.1 + 0.2 is 0.3. */
const EXACT_DIGITS = 12;
const LOG_DIGITS = 3;

const rangeSchema = z
  .strictObject({
    min: z.number(),
    max: z.number(),
    step: z.number().positive().optional(),
    count: z.int().min(2).max(MAX_COUNT).optional(),
    scale: z.enum(['linear', 'log']).default('linear'),
  })
  .refine(({ min, max }) => min < max, 'min must be less than max')
  .refine(({ step, count, scale }) => !step || (!count && scale === 'linear'), 'step goes with neither count nor scale')
  .refine(({ min, scale }) => scale === 'linear' || min > 0, 'on a log scale, min must be above 0')
  .refine(({ min, max, step }) => !step || (max - min) / step < MAX_COUNT, `it has more than ${MAX_COUNT} values`);

/** Whether a value is meant as a range, be it a valid one or not. */
export function isRange(value: unknown): boolean {
  return (
    typeof value === 'object' && value !== null && Object.keys(value).some((key) => /^(min|max|from|to)$/i.test(key))
  );
}

/** A range's values. For a setting that takes only whole numbers, they are rounded. */
export function valuesInRange(key: string, range: unknown, accepts: (value: number) => boolean): number[] {
  try {
    const { min, max, step, count = DEFAULT_COUNT, scale } = validate(rangeSchema, range);
    const round = (value: number, digits = EXACT_DIGITS): number => Number(value.toPrecision(digits));
    if (step)
      return Array.from({ length: Math.floor(round((max - min) / step)) + 1 }, (_, index) => round(min + index * step));
    const inner = Array.from({ length: count - 2 }, (_, index) => (index + 1) / (count - 1)).map((share) =>
      scale === 'log'
        ? round(min * (max / min) ** share, LOG_DIGITS)
        : round(min + (max - min) * share, EXACT_DIGITS / 2),
    );
    const values = [min, ...inner, max];
    return [...new Set(values.every(accepts) ? values : values.map(Math.round))];
  } catch (error) {
    throw new InputError(
      `${key}: a range is written { min, max }, with step, count or scale; ${(error as Error).message}`,
    );
  }
}
