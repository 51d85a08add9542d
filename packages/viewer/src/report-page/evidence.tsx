import { type ComponentChildren, createContext, type JSX } from 'preact';
import { useContext } from 'preact/hooks';
import type { Evidence } from '../results/points.ts';

/** Opens the list of the episodes behind a number. */
export const ShowEvidence = createContext((_: Evidence): void => {});

export function EvidenceButton({ of, children }: { of: Evidence; children: ComponentChildren }): JSX.Element {
  const show = useContext(ShowEvidence);
  return (
    <button type="button" class="leads" title="Show the episodes" onClick={() => show(of)}>
      {children}
    </button>
  );
}
