import { useEffect, useState } from "react";
import type { LogFile } from "../../../src/operations/task/log-files.ts";
import { type ApiError, read } from "../api/client.ts";
import { grownLogs } from "../api/live.ts";
import { LogLines } from "./log-lines.ts";

export interface LogStream {
  log: LogLines;
  /** Changes when `log` does. */
  version: number;
  isLoading: boolean;
  error: ApiError | null;
}

/** Of a larger log, only the end is read. */
const MOST_READ = 32 * 1024 * 1024;

/** One log, read by appending as it grows. Give the component the log's id as its key. */
export function useLogStream({ id, task, size }: LogFile): LogStream {
  const [start] = useState(Math.max(0, size - MOST_READ));
  const [stream, setStream] = useState<LogStream>({ log: new LogLines(), version: 0, isLoading: true, error: null });
  useEffect(() => {
    const leaving = new AbortController();
    let log = new LogLines(start);
    let [isReading, isOutdated, isOpen] = [false, false, true];
    const readOn = async (): Promise<void> => {
      isOutdated = true;
      if (isReading) return;
      isReading = true;
      try {
        while (isOutdated) {
          isOutdated = false;
          const { chunk, logs } = await read("task logs", { task, log: id, offset: log.offset }, leaving.signal);
          if (!chunk) break;
          const wasCut = !log.append(chunk);
          if (wasCut) log = new LogLines();
          const isLoading = wasCut || chunk.more;
          isOutdated ||= isLoading;
          isOpen = isLoading || logs[0]?.open === true;
          setStream(({ version }) => ({ log, version: version + 1, isLoading, error: null }));
        }
      } catch (error) {
        if (!leaving.signal.aborted) setStream((last) => ({ ...last, isLoading: false, error: error as ApiError }));
      }
      isReading = false;
    };
    void readOn();
    const stop = grownLogs.subscribe(() => {
      if (isOpen && (grownLogs.get().tasks?.includes(task) ?? true)) void readOn();
    });
    return () => {
      stop();
      leaving.abort();
    };
  }, [id, task, start]);
  return stream;
}
