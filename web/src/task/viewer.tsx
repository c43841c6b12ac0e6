import { useVirtualizer } from "@tanstack/react-virtual";
import { ArrowDown } from "lucide-react";
import { type KeyboardEventHandler, type ReactNode, useCallback, useEffect, useRef } from "react";
import { FindField, useFind, usePaintedMatches } from "./find.tsx";
import { useFollow } from "./follow.ts";

export interface Position {
  /** The first row in view. */
  top: number;
  scrollTo(index: number): void;
}

interface Props {
  /** What it shows, as "log". */
  label: string;
  count: number;
  /** A guess. Rows are measured once they are drawn. */
  rowHeight: number;
  textAt(index: number): string;
  row(index: number, isFound: boolean): ReactNode;
  tools(position: Position): ReactNode;
  /** Between the tools and the rows. */
  notes?: ReactNode;
  followsEnd?: boolean;
  onKeyDown?: KeyboardEventHandler<HTMLElement>;
}

/** Any number of rows, of which only those in view are drawn. */
export function Viewer(props: Props): ReactNode {
  const { label, count, rowHeight, textAt, row, tools, notes, followsEnd = false, onKeyDown } = props;
  const scroller = useRef<HTMLElement>(null);
  const rows = useVirtualizer({
    count,
    getScrollElement: () => scroller.current,
    estimateSize: useCallback(() => rowHeight, [rowHeight]),
    overscan: 12,
  });
  const { isFollowing, setFollowing, handlers } = useFollow(scroller, followsEnd);
  const find = useFind(count, textAt);
  const found = find.matches[find.at];
  usePaintedMatches(scroller, find.pattern);
  // biome-ignore lint/correctness/useExhaustiveDependencies: each step shows the match, though it be the same
  useEffect(() => {
    if (found === undefined) return;
    setFollowing(false);
    rows.scrollToIndex(found, { align: "center" });
  }, [found, find.steps]);
  const drawn = rows.getVirtualItems();
  const isLong = rows.getTotalSize() > (rows.scrollRect?.height ?? 0);
  return (
    <div className="card viewer">
      <div className="viewer-tools">
        {tools({
          top: rows.range?.startIndex ?? 0,
          scrollTo: (index) => rows.scrollToIndex(index, { align: "start" }),
        })}
        <FindField find={find} label={label} />
      </div>
      {notes}
      <div className="viewer-frame">
        <section
          ref={scroller}
          className="viewer-rows"
          aria-label={`The ${label}`}
          // biome-ignore lint/a11y/noNoninteractiveTabindex: the keyboard must be able to scroll it
          tabIndex={0}
          onKeyDown={onKeyDown}
          {...handlers}
        >
          <div style={{ height: rows.getTotalSize(), paddingTop: drawn[0]?.start }}>
            {drawn.map(({ index }) => (
              <div key={index} ref={rows.measureElement} data-index={index} data-found={index === found || undefined}>
                {row(index, index === found)}
              </div>
            ))}
          </div>
        </section>
        {followsEnd && !isFollowing && isLong && (
          <button type="button" className="button viewer-end" onClick={() => setFollowing(true)}>
            <ArrowDown aria-hidden /> Go to the end
          </button>
        )}
      </div>
    </div>
  );
}
