import { existsSync } from "node:fs";
import { join } from "node:path";
import { isInside } from "../system/home.ts";
import { Git, splitRecords } from "./git.ts";

/**
 * Checks out the submodules, from the user's own copies where it can, which needs no network. One that the user never
 * fetched is left empty if it cannot be had.
 */
export async function updateSubmodules(git: Git, sourceGitDir: string): Promise<void> {
  if (!existsSync(join(git.cwd, ".gitmodules"))) return;
  const entries = await git.ask(["config", "-z", "--file", ".gitmodules", "--get-regexp", "^submodule\\..*\\.path$"]);
  for (const entry of splitRecords(entries)) {
    const [key = "", path = ""] = entry.split("\n");
    const name = key.slice("submodule.".length, -".path".length);
    const copy = join(sourceGitDir, "modules", name);
    const update = ["submodule", "--quiet", "update", "--init", "--force", "--checkout", "--", path];
    if (isInside(join(sourceGitDir, "modules"), copy) && existsSync(copy)) {
      const local = await git.run([
        "-c",
        `submodule.${name}.url=${copy}`,
        "-c",
        "protocol.file.allow=always",
        ...update,
      ]);
      await git.run(["submodule", "--quiet", "init", "--", path]);
      await git.run(["submodule", "--quiet", "sync", "--", path]);
      if (local.code !== 0) await git.text(update);
    } else await git.run(update);

    if (!existsSync(join(git.cwd, path, ".git"))) continue;
    const submodule = Git.atWorktree(join(git.cwd, path), git.env);
    // Marks the commit as one that came from outside, which `submoduleWork` then does not count.
    await submodule.text(["update-ref", "refs/remotes/towline/pinned", "HEAD"]);
    await updateSubmodules(submodule, copy);
  }
}

/** Describes the changes and commits that exist only inside this worktree's submodules. */
export async function submoduleWork(git: Git): Promise<string | undefined> {
  const script =
    'test -z "$(git status --porcelain; git rev-list -1 HEAD --branches --not --remotes --tags)" || echo "$displaypath"';
  const { code, stdout, stderr } = await git.run(["submodule", "--quiet", "foreach", "--recursive", script]);
  return (code === 0 ? stdout : stderr).trim() || undefined;
}
