import { amount } from '@teamgraph/core/wording';
import type { Measurements } from '@teamgraph/planners';
import { Document, type Scalar } from 'yaml';

/** How the description of a measured profile begins. */
export const MEASURED_BY = 'Measured by teamgraph calibrate';

interface Measured extends Measurements {
  readonly model: string;
  readonly episodes: number;
  readonly decisions: number;
}

const rounded = (value: number): number => Number(value.toPrecision(3));

/** In YAML, comments give each interval, and the keys that are left at their defaults. */
export function profileText(report: Measured, format: 'yaml' | 'json'): string {
  const { model, episodes, decisions, measured, undetermined } = report;
  const description = `${MEASURED_BY} from ${amount(decisions, 'decision')} of ${model} in ${amount(episodes, 'episode')}`;
  const document = new Document({ description });
  for (const [key, { value, low, high, occasions }] of Object.entries(measured)) {
    const scalar = document.createNode(rounded(value)) as Scalar;
    scalar.comment = ` 95% interval ${rounded(low)} to ${rounded(high)}, from ${amount(occasions, 'occasion')}`;
    document.setIn(key.split('.'), scalar);
  }
  document.comment = Object.entries(undetermined)
    .map(([key, reason]) => ` ${key} is not determined: ${reason}`)
    .join('\n');
  return format === 'json' ? `${JSON.stringify(document, null, 2)}\n` : document.toString({ lineWidth: 0 });
}
