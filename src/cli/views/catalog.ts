import { CATEGORIES, CATEGORY_NAMES } from "../../core/catalog.ts";
import { grouped, listOf, oneLine, plural } from "../../core/text.ts";
import type { ResultOf } from "../../operations/table.ts";
import { headed, paint, paintStatus, section, table } from "../layout.ts";

type Listed = ResultOf<"task list">;

function rows({ tasks }: Listed): string[] {
  if (tasks.length === 0) return [];
  const hasSeveralProjects = tasks.some(({ project }) => project !== tasks[0]?.project);
  return headed(
    ["TASK", "STATUS", hasSeveralProjects ? "PROJECT" : "", "TITLE"],
    tasks.map(({ id, status, project, title }) => [
      id,
      paintStatus(status),
      hasSeveralProjects ? project : "",
      oneLine(title, 80),
    ]),
  );
}

function counted({ tasks, total, archivedLeftOut, scope, filters }: Listed): string {
  const given = Object.entries(filters).flatMap(([name, value]) =>
    value === null ? [] : `${name} ${name === "search" ? `"${oneLine(value, 80)}"` : value}`,
  );
  const amount =
    total === 0 ? "No task" : `${tasks.length < total ? `${tasks.length} of ` : ""}${plural(total, "task")}`;
  const match = given.length > 0 ? ` ${total > 1 ? "match" : "matches"} ${listOf(given)}` : "";
  const rest = archivedLeftOut > 0 ? ` --all adds ${plural(archivedLeftOut, "archived task")}.` : "";
  return `${amount} in this home${match}, ${scope.archived ? "counting" : "not counting"} archived ones.${rest}`;
}

function attentionLines({ attention }: Listed): string[] {
  return table(
    CATEGORIES.flatMap((name) => {
      const { count, refs, omitted, filter } = attention[name];
      const some = listOf([...refs.map(({ task }) => task), ...(omitted > 0 ? [`${grouped(omitted)} more`] : [])]);
      const flag = some && paint("dim", `--attention ${filter}`);
      return count > 0 ? [[CATEGORY_NAMES[name], grouped(count), flag, some || "for plans as a whole"]] : [];
    }),
  );
}

export function taskListView(listed: Listed): string[] {
  const { tasks, nextCursor } = listed;
  return [
    ...rows(listed),
    ...(tasks.length > 0 ? [""] : []),
    counted(listed),
    ...(nextCursor ? [`For more, add: --cursor ${nextCursor}`] : []),
    ...section("Attention, in the whole home", attentionLines(listed)),
  ];
}
