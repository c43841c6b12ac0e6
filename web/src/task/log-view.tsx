import { type ReactNode, useCallback } from "react";
import { clip, formatSize } from "../../../src/core/text.ts";
import type { LogFile } from "../../../src/operations/task/log-files.ts";
import { Failure } from "../ui/states.tsx";
import { type LogStream, useLogStream } from "./log-stream.ts";
import { TranscriptView } from "./transcript-view.tsx";
import { Viewer } from "./viewer.tsx";

const LONGEST_LINE = 10_000;

export interface LogProps {
  stream: LogStream;
  label: string;
  tools: ReactNode;
  notes: ReactNode;
}

function RawView({ stream: { log, version }, label, tools, notes }: LogProps): ReactNode {
  const { lines, dropped } = log;
  // biome-ignore lint/correctness/useExhaustiveDependencies: the lines grow in place
  const textAt = useCallback((index: number) => lines[index] ?? "", [lines, version]);
  return (
    <Viewer
      label={label}
      count={lines.length}
      rowHeight={20}
      textAt={textAt}
      tools={() => tools}
      notes={notes}
      followsEnd
      row={(index) => (
        <div className="log-line" data-line={dropped === null ? "" : dropped + index + 1}>
          <span>{clip(textAt(index), LONGEST_LINE, "… [cut: the log's file has the rest of this line]")}</span>
        </div>
      )}
    />
  );
}

/** Give it the log's id as its key. */
export function LogView({ file, tools }: { file: LogFile; tools: ReactNode }): ReactNode {
  const stream = useLogStream(file);
  const { log, isLoading, error } = stream;
  const View = file.narrated ? TranscriptView : RawView;
  const notes = (
    <>
      {/* The page's banner tells of a lost link. */}
      {error?.status !== 0 && <Failure error={error} />}
      {log.dropped !== 0 && (
        <p className="viewer-note">
          Only its end is shown. All of it is in <code>{file.path}</code>.
        </p>
      )}
      {log.lines.length === 0 && !error && (
        <p className="viewer-note">{isLoading ? "Loading…" : file.open ? "No output yet." : "It had no output."}</p>
      )}
    </>
  );
  const size = isLoading ? `${formatSize(log.offset)} of ${formatSize(file.size)}` : formatSize(log.offset);
  return (
    <View
      stream={stream}
      label={file.kind === "transcript" ? "transcript" : "log"}
      notes={notes}
      tools={
        <>
          {tools}
          <span className="muted small" title={file.path}>
            {size}
          </span>
        </>
      }
    />
  );
}
