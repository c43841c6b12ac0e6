import type { ReactNode } from "react";

/** A figure, with a bar for its share from 0 to 1. An unknown share has no bar. */
export function Meter({
  name,
  figure,
  share,
  note,
}: {
  name: ReactNode;
  figure: string;
  share: number | null;
  note?: string;
}): ReactNode {
  return (
    <div className="meter">
      <span className="truncate">{name}</span>
      <span className="meter-figure">{figure}</span>
      {share !== null && (
        <span className="meter-bar" aria-hidden>
          <span style={{ width: `${Math.min(100, share * 100)}%` }} />
        </span>
      )}
      {note && <span className="meter-note muted small">{note}</span>}
    </div>
  );
}
