import { ChevronRight, TriangleAlert } from "lucide-react";
import { type ReactNode, useCallback, useMemo, useState } from "react";
import { Markdown } from "../ui/markdown.tsx";
import { Word } from "../ui/word.tsx";
import type { LogProps } from "./log-view.tsx";
import { type Block, extendBlocks, textOf } from "./transcript.ts";
import { Viewer } from "./viewer.tsx";

function Call({
  call,
  isOpen,
  toggle,
}: {
  call: Block & { kind: "call" };
  isOpen: boolean;
  toggle(): void;
}): ReactNode {
  const { tool, text, output, failure } = call;
  return (
    <div className="transcript-call">
      <button type="button" aria-expanded={isOpen} onClick={toggle}>
        <ChevronRight aria-hidden />
        <strong className="truncate">{tool}</strong> <code className="truncate">{text.split("\n", 1)[0]}</code>{" "}
        {failure && <Word word="failed">{failure}</Word>}
      </button>
      {isOpen && (
        <div className="output">
          {text && <pre className="prewrap muted">{text}</pre>}
          <pre className="prewrap">{output.join("\n") || "(no output)"}</pre>
        </div>
      )}
    </div>
  );
}

export function TranscriptView({ stream: { log, version }, label, tools, notes }: LogProps): ReactNode {
  const { lines } = log;
  // biome-ignore lint/correctness/useExhaustiveDependencies: other lines begin other blocks
  const parsed = useMemo((): Block[] => [], [lines]);
  // biome-ignore lint/correctness/useExhaustiveDependencies: the lines grow in place
  const blocks = useMemo(() => [...extendBlocks(parsed, lines)], [parsed, lines, version]);
  const textAt = useCallback((index: number) => (blocks[index] ? textOf(blocks[index]) : ""), [blocks]);
  // It is held here, since a row forgets when it is scrolled out of view.
  const [unfolded, setUnfolded] = useState<Record<number, boolean>>({});
  const row = (index: number, isFound: boolean): ReactNode => {
    const block = blocks[index];
    if (block?.kind === "call") {
      const isOpen = unfolded[index] ?? isFound;
      return <Call call={block} isOpen={isOpen} toggle={() => setUnfolded({ ...unfolded, [index]: !isOpen })} />;
    }
    return block?.kind === "notice" ? (
      <p className="transcript-notice toned tone-warn">
        <TriangleAlert role="img" aria-label="Notice" /> {block.text}
      </p>
    ) : (
      <div className="transcript-prose">
        <Markdown text={block?.text ?? ""} />
      </div>
    );
  };
  return (
    <Viewer
      label={label}
      count={blocks.length}
      rowHeight={34}
      textAt={textAt}
      row={row}
      tools={() => tools}
      notes={notes}
      followsEnd
    />
  );
}
