import { useLayoutEffect } from 'preact/hooks';

/** Whether the key means something to the element that has the focus. */
function isOwnKey(key: string, target: Element): boolean {
  if (target.matches('[type="search"]')) return true;
  if (key === ' ') return target.matches('summary, [type="checkbox"], button:focus-visible');
  return (key === 'ArrowUp' || key === 'ArrowDown') && target.closest('.scrolls, select') !== null;
}

export function useKeys(actions: Readonly<Record<string, (event: KeyboardEvent) => void>>): void {
  useLayoutEffect(() => {
    const onKeyDown = (event: KeyboardEvent): void => {
      const action = actions[event.key];
      if (!action || isOwnKey(event.key, event.target as Element) || event.ctrlKey || event.metaKey || event.altKey)
        return;
      event.preventDefault();
      action(event);
    };
    addEventListener('keydown', onKeyDown);
    return () => removeEventListener('keydown', onKeyDown);
  });
}
