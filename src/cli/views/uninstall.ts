import { plural, shellWord } from "../../core/text.ts";
import type { Footprint, Uninstall } from "../../operations/uninstall.ts";
import { nextLine, paint, table } from "../layout.ts";

function footprintLines({ root, traces, obstacle }: Footprint, removed: string): string[] {
  const rows = traces.map(({ name, keptBecause }) => [keptBecause ? "kept" : removed, name, keptBecause ?? ""]);
  const lines = [
    ...table(rows),
    ...(obstacle ? [`Nothing can be removed here: ${obstacle.reason}.`] : []),
    ...(obstacle?.fix ? [`Fix: ${obstacle.fix}`] : []),
  ];
  return [
    paint("bold", root),
    ...(lines.length > 0 ? lines : ["Nothing of Towline's."]).map((line) => `  ${line}`),
    "",
  ];
}

export function uninstallView({ dryRun, repositories, home }: Uninstall): string[] {
  const traces = repositories.flatMap(({ traces }) => traces);
  const removed = traces.filter(({ keptBecause }) => !keptBecause).length;
  const lines = [
    ...repositories.flatMap((each) => footprintLines(each, dryRun ? "would go" : "removed")),
    `${dryRun ? "It would remove" : "Removed"} ${plural(removed, "ref")}. Branches and pull requests on a forge stay.`,
    ...(traces.some(({ command }) => command) ? ["To give up a ref that was kept: git update-ref -d <ref>"] : []),
  ];
  if (dryRun) return [...lines, ...nextLine("towline doctor --uninstall")];
  const fix = repositories.find(({ obstacle }) => obstacle?.fix)?.obstacle?.fix;
  if (fix) return [...lines, ...nextLine(`${fix} && towline doctor --uninstall`)];
  return [
    ...lines,
    "",
    "The home has the history, the logs and the worktrees, with any changes of yours in them. To remove it, and Towline:",
    "  towline web --stop; towline controller stop",
    `  rm -rf ${shellWord(home)}`,
    "  npm uninstall --global towline",
  ];
}
