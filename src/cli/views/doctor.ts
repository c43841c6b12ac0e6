import type { ResultOf } from "../../operations/table.ts";
import { paint, table } from "../layout.ts";
import { uninstallView } from "./uninstall.ts";

const COLOURS = { ok: "green", warning: "yellow", failed: "red" } as const;

export function doctorView(result: ResultOf<"doctor">): string[] {
  if (!("checks" in result)) return uninstallView(result);
  return table(
    result.checks.flatMap(({ name, status, detail, fix }) =>
      [...detail.split("\n"), ...(fix ? [`Fix: ${fix}`] : [])].map((line, index) =>
        index === 0 ? [paint(COLOURS[status], status), name, line] : ["", "", line],
      ),
    ),
  );
}
