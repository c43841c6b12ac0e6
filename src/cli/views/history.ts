import { formatTime } from "../../core/clock-time.ts";
import { oneLine } from "../../core/text.ts";
import type { History } from "../../store/history.ts";
import { section, table } from "../layout.ts";

/** Users know what they did themselves, so it is shown once an agent has had a hand in it. */
export function historyLines({ changes, total }: History): string[] {
  if (changes.every(({ role }) => role === "user")) return [];
  const rows = changes.map(({ at, by, command }) => [formatTime(at, Date.now()), by, oneLine(command, 100)]);
  return section(total > changes.length ? `The last ${changes.length} of ${total} changes` : "Changes", table(rows));
}
