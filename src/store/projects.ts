import { existsSync } from "node:fs";
import type { Project } from "../core/plan.ts";
import { shellWord } from "../core/text.ts";
import type { Store } from "./store.ts";
import { Table } from "./table.ts";

export const projects = new Table<Project>("projects", ["consents"]);

export function findProject(store: Store, gitDir: string): Project | undefined {
  return projects.first(store, "WHERE gitDir = ?", gitDir);
}

export function registerProject(store: Store, { name, root, gitDir }: Omit<Project, "id" | "consents">): Project {
  return (
    findProject(store, gitDir) ?? projects.get(store, projects.insert(store, { name, root, gitDir, consents: [] }))
  );
}

/** Those whose repositories have been moved or deleted. */
export function goneProjects(store: Store): Project[] {
  return projects.all(store, "ORDER BY id DESC").filter(({ gitDir }) => !existsSync(gitDir));
}

/** The one of those whose folder an error's message names. */
export function goneProjectIn(store: Store, message: string): Project | undefined {
  return goneProjects(store).find(({ root }) => ["/", " ", ". "].some((next) => message.includes(root + next)));
}

/** It keeps its name, which its mirror and worktrees go by. */
export function moveProject(store: Store, from: Project, { root, gitDir }: Pick<Project, "root" | "gitDir">): void {
  projects.update(store, from.id, { root, gitDir });
  for (const [table, column] of [
    ["plans", "checkout"],
    ["plans", "file"],
    ["bases", "checkout"],
  ]) {
    const sql = `UPDATE ${table} SET ${column} = ? || substr(${column}, length(?) + 1) WHERE instr(${column} || '/', ?) = 1`;
    store.run(sql, root, from.root, `${from.root}/`);
  }
  const [before, after] = [from.root, root].map((folder) => `cd ${shellWord(folder)} && `);
  store.run("UPDATE drafts SET command = replace(command, ?, ?) WHERE project = ?", before ?? "", after ?? "", from.id);
}

export function recordConsent(store: Store, project: Project, keys: readonly string[]): void {
  projects.update(store, project.id, { consents: [...new Set([...project.consents, ...keys])] });
}
