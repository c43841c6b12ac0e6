import type { TaskDefinition } from "./definition.ts";
import type { IssueRef } from "./issue.ts";
import { fillTemplate } from "./text.ts";

/** For the `branch` and `prTitle` templates. */
export type TemplateValues = Record<"plan" | "task" | "title" | "issue", string>;

export const DEFAULT_BRANCH = "towline/{{plan}}/{{task}}";

const LONGEST_SLUG = 40;

/** With no issue, `{{issue}}` is the task's id, so that each task still gets a name of its own. */
export function templateValues(plan: string, task: string, title: string, issue: IssueRef | null): TemplateValues {
  return { plan, task, title, issue: issue ? String(issue.number) : task };
}

/** A title may come from an issue, so only its letters and digits go into a branch. */
export function branchName(template: string, values: TemplateValues): string {
  const words = values.title.toLowerCase().match(/[\p{L}\p{N}]+/gu) ?? [];
  const slug = [...words.join("-")].slice(0, LONGEST_SLUG).join("").replace(/-$/, "");
  return fillTemplate(template, { ...values, title: slug || values.task });
}

/** Git's rules, less the rarer characters that it would allow. */
export function isBranchName(name: string): boolean {
  const isPart = (part: string): boolean =>
    /^[\p{L}\p{N}_][\p{L}\p{M}\p{N}_.+#-]*$/u.test(part) && !/\.\.|\.(lock)?$/.test(part);
  return name !== "HEAD" && !name.startsWith("refs/") && name.split("/").every(isPart);
}

/** `name-2`, then `name-3`, for a branch that takes the place of `last`. */
export function successorOf(name: string, last: string): string {
  const number = last.startsWith(`${name}-`) ? Number(last.slice(name.length + 1)) || 1 : 1;
  return `${name}-${number + 1}`;
}

export function branchFor(
  plan: string,
  { id, contract, issue, settings }: Pick<TaskDefinition, "id" | "contract" | "issue" | "settings">,
): string {
  return branchName(settings.branch, templateValues(plan, id, contract.title, issue));
}
