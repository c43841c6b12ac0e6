import type { Project } from "../core/plan.ts";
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

export function recordConsent(store: Store, project: Project, kinds: readonly string[]): void {
  projects.update(store, project.id, { consents: [...new Set([...project.consents, ...kinds])] });
}
