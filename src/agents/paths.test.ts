import { mkdirSync, mkdtempSync, rmSync, symlinkSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { placeIn } from "./paths.ts";

test("a path is placed by where its links lead", () => {
  const root = mkdtempSync(join(tmpdir(), "towline-"));
  onTestFinished(() => rmSync(root, { recursive: true }));
  const worktree = join(root, "worktree");
  for (const folder of ["worktree/.git", "outside/deep"]) mkdirSync(join(root, folder), { recursive: true });
  symlinkSync(join(root, "outside/new"), join(worktree, "dangling"));
  symlinkSync(join(root, "outside/deep"), join(worktree, "out"));
  symlinkSync(".git", join(worktree, "alias"));

  const places = ["new/file", "alias/config", "dangling", "out/../file", "../file"].map((path) =>
    placeIn(worktree, path),
  );
  expect(places).toEqual(["new/file", ".git/config", undefined, undefined, undefined]);
});
