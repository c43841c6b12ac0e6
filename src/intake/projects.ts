import { homedir } from "node:os";
import { join, resolve } from "node:path";
import type { SourceFile } from "./source.ts";

/** A checkout and its `towline.yaml`. */
export interface ProjectSource {
  root: string;
  settings: SourceFile | undefined;
}

/** Where a task's `project` may be, in the order to try. */
export function projectPaths(written: string, folders: readonly string[]): string[] {
  const path = /^~(\/|$)/.test(written) ? join(homedir(), written.slice(1)) : written;
  return [...new Set(folders.map((folder) => resolve(folder, path)))];
}

/** The project behind each of the `written` paths that has one. Each is looked for once, however many tasks name it. */
export async function findProjects(
  written: Iterable<string>,
  folders: readonly string[],
  open: (absolutePath: string) => Promise<ProjectSource | undefined>,
): Promise<Map<string, ProjectSource>> {
  const projects = new Map<string, ProjectSource>();
  for (const name of new Set(written)) {
    for (const path of projectPaths(name, folders)) {
      const project = await open(path);
      if (!project) continue;
      projects.set(name, project);
      break;
    }
  }
  return projects;
}
