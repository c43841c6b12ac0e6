import { ChevronRight, MessageSquarePlus } from "lucide-react";
import type { KeyboardEvent, ReactNode } from "react";
import { grouped } from "../../../src/core/text.ts";
import { LineCounts } from "../ui/line-counts.tsx";
import { Badge } from "../ui/status.tsx";
import type { DiffFile, DiffLine } from "./diff-files.ts";
import { tokensOf } from "./highlight.ts";
import { markOf, splitAtHidden } from "./marks.ts";

const LONGEST_LINE = 5000;
const SIGNS = { added: "+", removed: "−", same: "" };

export function Counts({ added, removed }: { added: number; removed: number }): ReactNode {
  if (added + removed === 0) return null;
  return (
    <span className="diff-counts small">
      <LineCounts added={added} removed={removed} />
    </span>
  );
}

export function FileHeader({ file, isOpen, toggle }: { file: DiffFile; isOpen: boolean; toggle(): void }): ReactNode {
  const { path, oldPath, change } = file;
  return (
    <button type="button" className="diff-file" aria-expanded={isOpen} onClick={toggle}>
      <ChevronRight aria-hidden />
      <code>{oldPath === path ? path : `${oldPath} → ${path}`}</code> {change !== "changed" && <Badge>{change}</Badge>}{" "}
      <Counts {...file} />
    </button>
  );
}

function Code({ line, path }: { line: DiffLine; path: string }): ReactNode {
  return tokensOf(line, path).flatMap(({ types, content }, token) =>
    splitAtHidden(content.slice(0, LONGEST_LINE)).map((part, index) => (
      // biome-ignore lint/suspicious/noArrayIndexKey: a line's tokens never move
      <span key={`${token} ${index}`} data-token={index % 2 ? "mark" : types.at(-1)}>
        {index % 2 ? markOf(part) : part}
      </span>
    )),
  );
}

interface LineProps {
  line: DiffLine;
  path: string;
  isChosen: boolean;
  /** Absent when the task takes no mail. */
  comment?: () => void;
}

export function Line({ line, path, isChosen, comment }: LineProps): ReactNode {
  const { kind, old, text } = line;
  const name = `Comment on ${path}, ${line.new === null ? `old line ${old}` : `line ${line.new}`}`;
  const Gutter = comment ? "button" : "span";
  return (
    <div className="diff-line" data-kind={kind} data-chosen={isChosen || undefined}>
      <Gutter
        className="diff-gutter"
        {...(comment && { type: "button", tabIndex: -1, "aria-label": name, onClick: comment })}
      >
        <span data-line={old ?? ""} />
        <span data-line={line.new ?? ""} />
        {comment && <MessageSquarePlus aria-hidden />}
      </Gutter>
      <span className="diff-sign">{SIGNS[kind]}</span>
      <code>
        <Code line={line} path={path} />
        {text.length > LONGEST_LINE && (
          <span data-token="mark">‹{grouped(text.length - LONGEST_LINE)} more characters›</span>
        )}
      </code>
    </div>
  );
}

/** The arrow keys move among the lines. As tab stops, they would bar the way to what follows. */
export function moveAmongLines(event: KeyboardEvent<HTMLElement>): void {
  const by = event.key === "ArrowDown" ? 1 : event.key === "ArrowUp" ? -1 : 0;
  if (by === 0) return;
  const gutters = [...event.currentTarget.querySelectorAll<HTMLElement>("button.diff-gutter")];
  const at = gutters.indexOf(event.target as HTMLElement);
  const { top } = (event.target as HTMLElement).getBoundingClientRect();
  const next = at < 0 ? gutters.find((each) => each.getBoundingClientRect().top >= top) : gutters[at + by];
  if (!next) return;
  event.preventDefault();
  next.focus({ preventScroll: true });
  next.scrollIntoView({ block: "nearest" });
}
