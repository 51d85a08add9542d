import { type Action, type ActionError, formatAction } from './contracts/action.ts';
import type { RobotId } from './contracts/json.ts';
import { createRandom } from './random.ts';

export const ACTION_FAILED: ActionError = {
  code: 'ACTION_FAILED',
  message: 'It failed by chance and changed nothing, so it can be tried again.',
};

/**
 * Says whether an action that starts now fails by chance. The draw depends only on the seed, the robot, the action and
 * how often that robot has tried it, so every pattern meets the same failures whatever else it does.
 */
export function actionFailures(seed: number, rate = 0): (robot: RobotId, action: Action) => boolean {
  if (rate === 0) return () => false;
  const attempts = new Map<string, number>();
  return (robot, action) => {
    const key = `${robot} ${formatAction(action)}`;
    const attempt = attempts.get(key) ?? 0;
    attempts.set(key, attempt + 1);
    return createRandom(seed, `action failure/${attempt}/${key}`).next() < rate;
  };
}
