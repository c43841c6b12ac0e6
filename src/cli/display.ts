import { describeCounts } from "../core/explain.ts";
import { isLive, shortIdOf } from "../core/task.ts";
import { formatDuration, oneLine } from "../core/text.ts";
import type { Display } from "../operations/context.ts";
import type { Board } from "../operations/plan/summary.ts";
import type { PlanEvent } from "../store/events.ts";
import { pad, paint, paintStatus, table } from "./layout.ts";
import { output } from "./output.ts";

const SIGNALS = ["SIGINT", "SIGTERM"] as const;
const FRAME = 100;
const CLOCK_TICK = 1000;

type Drawing = Omit<Display, "left">;

function eventLine({ at, task, kind, text }: PlanEvent): string {
  const time = paint("dim", new Date(at).toTimeString().slice(0, 8));
  const label =
    kind === "note" || kind === "settled" || kind === "clear"
      ? ""
      : kind === "warning" || kind === "question" || kind === "alarm"
        ? paint("yellow", kind)
        : paintStatus(kind);
  return task
    ? `${time}  ${pad(label, 9)}  ${shortIdOf(task)}: ${oneLine(text, 600)}`
    : `${time}  ${label && `${label}: `}${oneLine(text, 600)}`;
}

const lines: Drawing = {
  update: (events) => void (events.length > 0 && output("stdout").write(`${events.map(eventLine).join("\n")}\n`)),
  close() {},
};

function boardLines({ tasks, counts }: Board, now: number): string[] {
  const rows = tasks.map(({ id, status, since, activity, reason, verdict }) => [
    `  ${oneLine(shortIdOf(id), 28)}`,
    paintStatus(status),
    pad(isLive(status) ? formatDuration(now - since) : "", 6),
    oneLine(status === "delivered" ? (verdict ?? "") : (reason ?? activity ?? ""), 300),
  ]);
  return ["", ...table(rows), "", paint("dim", `${describeCounts(counts)}. Ctrl-C leaves the plan running.`)];
}

/** One row for each task, redrawn in place. What the user should still see afterwards scrolls up above it. */
function liveView(): Drawing {
  const stdout = output("stdout");
  let drawn = 0;
  let above: string[] = [];
  let board: ((rows: number) => Board) | undefined;
  let due: NodeJS.Timeout | undefined;
  const draw = (rows: string[]): void => {
    const erase = drawn > 0 ? `\r\x1b[${drawn}A\x1b[J` : "";
    // With wrapping off, a row is one line however long it is, so the next frame knows how far to go back.
    stdout.write(
      `${erase}${above.map((line) => `${line}\n`).join("")}\x1b[?7l${rows.map((line) => `${line}\n`).join("")}\x1b[?7h`,
    );
    [drawn, above] = [rows.length, []];
  };
  const frame = (): void => {
    due = undefined;
    if (board) draw(boardLines(board(Math.max(1, (stdout.rows || 24) - 5)), Date.now()));
  };
  const redraw = (): void => {
    due ??= setTimeout(frame, FRAME);
  };
  const clock = setInterval(redraw, CLOCK_TICK);
  return {
    update(events, current) {
      above.push(
        ...events
          .filter(({ kind }) => ["note", "warning", "question", "alarm", "clear", "ready", "blocked"].includes(kind))
          .map(eventLine),
      );
      board = current;
      redraw();
    },
    close() {
      clearInterval(clock);
      clearTimeout(due);
      draw([]);
    },
  };
}

export function createDisplay(mode: "live" | "lines" | "none"): Display {
  const drawing = mode === "live" ? liveView() : mode === "lines" ? lines : undefined;
  let leave = (): void => {};
  const left = new Promise<void>((resolve) => {
    leave = resolve;
  });
  for (const signal of SIGNALS) process.once(signal, leave);
  return {
    left,
    update: (events, board) => drawing?.update(events, board),
    close() {
      drawing?.close();
      for (const signal of SIGNALS) process.off(signal, leave);
    },
  };
}
