import { TowlineError } from "../../core/errors.ts";
import { keyOf } from "../../core/issue.ts";
import type { Task } from "../../core/task.ts";
import { shortIdOf } from "../../core/task.ts";
import { listOf, oneLine } from "../../core/text.ts";
import type { IssueWork } from "../../core/work.ts";
import { digest } from "../../intake/tracker/identity.ts";
import { readings } from "../../store/readings.ts";
import type { Context } from "../context.ts";
import type { IssueOptions } from "./issues.ts";
import type { PlanPreview } from "./preview.ts";

interface Given {
  yes?: boolean;
  dryRun?: boolean;
  /** The ids given to --approve. */
  approve?: string[];
}

/** How `run` gets the user's word on drift and on the commands in issues. `--yes` is no word on a command. */
export function askingFor({ surface }: Context, { yes, dryRun, approve = [] }: Given): IssueOptions {
  const confirm = dryRun ? undefined : surface.confirm;
  return {
    dryRun,
    async agrees(lines) {
      const details = `The issues have changed since the plan was made:\n${lines.map((line) => `  ${line}`).join("\n")}`;
      if (!yes && confirm) return confirm("Have the tasks that have not started take that?", details);
      surface.note(details);
      if (!yes && !dryRun) surface.warn("The tasks concerned wait until you agree to that drift, with --yes.");
      return Boolean(yes || dryRun);
    },
    async allowsForeign({ repo, members }, again) {
      const details = `The work would be done in ${repo}, and no issue is from there: ${listOf(members.map(keyOf))}.`;
      if (yes || dryRun) return surface.warn(details);
      if (!(await confirm?.(`Do it in ${repo}?`, details, false)))
        throw new TowlineError("consent_needed", `${details} Go to their project, or pass --yes.`, `${again} --yes`);
    },
    async approves(offered, fresh) {
      const approved = approve
        .flatMap((ids) => ids.split(","))
        .map((id) => {
          const command = offered.find((each) => digest(each) === id);
          if (command) return command;
          throw new TowlineError(
            "usage",
            `No command in these issues has the id "${oneLine(id, 40)}". Its issue may have changed. --dry-run lists them.`,
          );
        });
      for (const command of yes || approved.length > 0 ? [] : fresh) {
        const details = `An issue has this command. It would run as you, with no sandbox:\n  ${command}`;
        if (await confirm?.("Run it as a check of that issue's task?", details, false)) approved.push(command);
      }
      return approved;
    },
  };
}

/** The commands that the user approves in a task's changed issue. One that they had approved must not just vanish. */
export async function approveEdit(
  context: Context,
  { id, plan, shortId, spec }: Task,
  fresh: IssueWork,
  given: Given,
): Promise<string[]> {
  const { approved } = readings.get(context.store, plan);
  const offered = fresh.tasks.find((task) => task.id === shortId)?.offeredChecks;
  if (!offered) return [];
  const unknown = offered.filter((command) => !approved.includes(command));
  const added = await askingFor(context, given).approves(offered, unknown);
  const lost = spec.contract.checks.filter((command) => approved.includes(command) && !offered.includes(command));
  if (lost.length === 0 || added.length > 0 || given.yes) return added;
  const lines = [
    `The issue of ${id} no longer has the check ${listOf(lost.map((command) => `\`${oneLine(command, 200)}\``))}. --yes goes on without it.`,
    ...(unknown.length > 0 ? ["To have one of its new commands as a check, give the id to --approve:"] : []),
    ...unknown.map((command) => `  ${digest(command)}  ${oneLine(command, 500)}`),
  ];
  throw new TowlineError("consent_needed", lines.join("\n"), `towline task retry ${id} --edit --yes`);
}

/** Says what was read, before any agent starts. The tasks that are `kept` have been told of before. */
export function announceIssues({ surface }: Context, plan: PlanPreview, kept: ReadonlySet<string>): void {
  const isNew = (id: string): boolean => !kept.has(shortIdOf(id));
  const rows = plan.tasks
    .filter(({ id }) => isNew(id))
    .flatMap(({ id, title, needs, gates }) => [
      `  ${shortIdOf(id)}: ${oneLine(title, 100)}`,
      ...needs.map(
        ({ task, provenance, evidence }) => `    needs ${shortIdOf(task)} (${provenance}: ${oneLine(evidence, 120)})`,
      ),
      ...gates.map(({ reason }) => `    waits for ${reason}`),
      ...(plan.questions.some(({ tasks }) => tasks.includes(id)) ? ["    waits for the answer to a question"] : []),
    ]);
  if (rows.length === 0) return;
  const ignored = listOf(
    plan.ignored.map(({ id }) => id),
    10,
  );
  const offers = plan.offeredChecks.filter(({ approved, tasks }) => !approved && tasks.some(isNew));
  const lines = [
    `${plan.title}:`,
    ...rows,
    ignored && `Left out, as --dry-run explains: ${ignored}.`,
    offers.length > 0 && "These commands in the issues are not run. To have one as a check, give its id to --approve:",
    ...offers.map(({ id, command }) => `  ${id}  ${oneLine(command, 500)}`),
  ];
  surface.note(lines.filter(Boolean).join("\n"));
}
