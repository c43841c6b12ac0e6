import type { ResultOf } from "../../operations/table.ts";
import { paint, table } from "../layout.ts";

const COLOURS = { ok: "green", warning: "yellow", failed: "red" } as const;

export function doctorView({ checks }: ResultOf<"doctor">): string[] {
  return table(
    checks.flatMap(({ name, status, detail, fix }) =>
      [...detail.split("\n"), ...(fix ? [`Fix: ${fix}`] : [])].map((line, index) =>
        index === 0 ? [paint(COLOURS[status], status), name, line] : ["", "", line],
      ),
    ),
  );
}
