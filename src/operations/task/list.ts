import { bytesOf } from "../../core/bytes.ts";
import { CATEGORIES, fitPage, PAGE_ROWS, type Row, rowTexts } from "../../core/catalog.ts";
import { TowlineError } from "../../core/errors.ts";
import type { Identity } from "../../core/identity.ts";
import { TASK_STATUSES } from "../../core/task.ts";
import { shellWord } from "../../core/text.ts";
import { countMatches, type Entry, entriesAfter, type Sight, startOfCatalog } from "../../store/catalog.ts";
import { findGivenProject, projectField } from "../find-project.ts";
import { choice, count, flag, operation, STEERING, text } from "../operation.ts";
import { attentionOf } from "./attention.ts";
import { cursorAt, markOfWalk, placeOf } from "./cursor.ts";

/** The reply repeats the search, and must still have room for rows. */
const SEARCH_BYTES = 1024;

function* rowsOf(entries: readonly Entry[]): Iterable<Row> {
  for (const { id, status, project, revision, digest, contract } of entries) {
    yield { id, status, project, ...rowTexts(JSON.parse(contract)), ref: { task: id, revision, digest } };
  }
}

function sightOf(identity: Identity): Sight {
  if (identity.role === "operator") return { projects: identity.projects };
  return identity.role === "lead" ? { plan: identity.plan } : {};
}

function commandFor(filters: Record<string, string | null>, all: boolean | undefined): string {
  const flags = Object.entries(filters).flatMap(([name, value]) => (value ? `--${name}=${shellWord(value)}` : []));
  return ["towline task list", ...flags, ...(all ? ["--all"] : [])].join(" ");
}

export const list = operation({
  input: {
    project: projectField,
    plan: text("Only this plan's tasks"),
    status: choice("Only tasks with this status", TASK_STATUSES),
    attention: choice("Only tasks in this category of attention", CATEGORIES),
    search: text("Only tasks with this text in their id, title, tags or project's name"),
    all: flag("Include archived tasks"),
    limit: count(`How many to show (default ${PAGE_ROWS.usual})`, 1, PAGE_ROWS.most),
    cursor: text("Go on from the `nextCursor` of an earlier page with the same filters"),
  },
  details:
    "It covers all that you may see in this home, oldest task first. A page ends early rather than pass 32 KiB of JSON.",
  example: "towline task list --plan tags --status blocked",
  roles: STEERING,
  effect: "reads",
  async run(input, context) {
    const { status, attention, search, all, limit = PAGE_ROWS.usual, cursor } = input;
    if (search && bytesOf(search) > SEARCH_BYTES) {
      const message = `--search takes at most ${SEARCH_BYTES} bytes. Search for a part of that text.`;
      throw new TowlineError("usage", message, "towline task list --help");
    }
    const { store, identity } = context;
    const project = input.project === undefined ? undefined : await findGivenProject(context, input.project);
    const plan = input.plan && (await (await import("../find.ts")).findPlan(context, input.plan)).id;
    const sight = sightOf(identity);
    const filter = { ...sight, project: project?.id, plan: plan ?? sight.plan, attention, search };

    const scope = { home: context.home.root, archived: all === true || status === "archived" };
    const filters = {
      project: project?.root ?? null,
      plan: plan ?? null,
      status: status ?? null,
      attention: attention ?? null,
      search: search ?? null,
    };
    const mark = markOfWalk([scope, filters]);
    const inScope = TASK_STATUSES.filter((each) => scope.archived || each !== "archived");

    return store.read(() => {
      const place = cursor ? placeOf(cursor, mark, commandFor(filters, all)) : startOfCatalog(store);
      const counts = countMatches(store, filter);
      const statuses = (status ? [status] : inScope).filter((each) => counts.has(each));
      const entries = entriesAfter(store, filter, statuses, place, limit + 1);
      const cursorAfter = (index: number): string | null => {
        const [last, next] = entries.slice(index);
        return last && next ? cursorAt({ ...place, createdAt: last.createdAt, id: last.id }, mark) : null;
      };
      return fitPage(rowsOf(entries.slice(0, limit)), cursorAfter, {
        total: statuses.reduce((sum, each) => sum + (counts.get(each) ?? 0), 0),
        archivedLeftOut: scope.archived || status ? 0 : (counts.get("archived") ?? 0),
        scope,
        filters,
        attention: attentionOf(store, inScope, sight),
      });
    });
  },
});
