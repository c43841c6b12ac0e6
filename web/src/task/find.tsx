import { ChevronDown, ChevronUp } from "lucide-react";
import { type ReactNode, type RefObject, useDeferredValue, useEffect, useMemo, useState } from "react";
import { grouped } from "../../../src/core/text.ts";

export interface Find {
  needle: string;
  pattern: RegExp | null;
  /** The rows that match, and the place among them of the one that is shown. */
  matches: number[];
  at: number;
  /** Counts the user's steps, so that a step to the only match shows it again. */
  steps: number;
  search(needle: string): void;
  step(by: number): void;
}

/** The browser's own find sees only the rows that are drawn. `textAt` must change when the rows do. */
export function useFind(count: number, textAt: (index: number) => string): Find {
  const [{ needle, steps }, set] = useState({ needle: "", steps: 0 });
  const wanted = useDeferredValue(needle);
  const pattern = useMemo(
    () => (wanted ? new RegExp(wanted.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&"), "i") : null),
    [wanted],
  );
  const matches = useMemo(() => {
    const found: number[] = [];
    if (pattern) for (let index = 0; index < count; index++) if (pattern.test(textAt(index))) found.push(index);
    return found;
  }, [pattern, count, textAt]);
  const { length } = matches;
  const at = length > 0 ? ((steps % length) + length) % length : 0;
  return {
    needle,
    pattern,
    matches,
    at,
    steps,
    search: (text) => set({ needle: text, steps: 0 }),
    step: (by) => set({ needle, steps: length > 1 ? (at + by + length) % length : steps + by }),
  };
}

/** Paints the matches in what is drawn, without touching its elements. */
export function usePaintedMatches(root: RefObject<HTMLElement | null>, pattern: RegExp | null): void {
  useEffect(() => {
    if (!pattern || !root.current || !("highlights" in CSS)) return undefined;
    const painted = new Highlight();
    const walker = document.createTreeWalker(root.current, NodeFilter.SHOW_TEXT);
    const every = new RegExp(pattern, "gi");
    for (let node = walker.nextNode(); node && painted.size < 2000; node = walker.nextNode())
      for (const { index, 0: match } of (node.textContent ?? "").matchAll(every))
        painted.add(
          new StaticRange({
            startContainer: node,
            startOffset: index,
            endContainer: node,
            endOffset: index + match.length,
          }),
        );
    CSS.highlights.set("found", painted);
    return () => void CSS.highlights.delete("found");
  });
}

export function FindField({ find, label }: { find: Find; label: string }): ReactNode {
  const { needle, pattern, matches, at, search, step } = find;
  return (
    <div className="viewer-find">
      <input
        type="search"
        aria-label={`Find in the ${label}`}
        placeholder="Find"
        data-search
        value={needle}
        onChange={({ target }) => search(target.value)}
        onKeyDown={({ key, shiftKey }) => key === "Enter" && step(shiftKey ? -1 : 1)}
      />
      <span className="muted small" role="status">
        {pattern && (matches.length > 0 ? `${grouped(at + 1)} of ${grouped(matches.length)}` : "No match")}
      </span>
      {matches.length > 0 && (
        <>
          <button type="button" className="icon-button" aria-label="Previous match" onClick={() => step(-1)}>
            <ChevronUp aria-hidden />
          </button>
          <button type="button" className="icon-button" aria-label="Next match" onClick={() => step(1)}>
            <ChevronDown aria-hidden />
          </button>
        </>
      )}
    </div>
  );
}
