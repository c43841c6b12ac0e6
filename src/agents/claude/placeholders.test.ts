import { appendFileSync, existsSync, readdirSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { folderWith } from "../fixtures/folder.ts";
import { clearPlaceholders, hidePlaceholders } from "./placeholders.ts";

test("clearing removes placeholders and their patterns, and nothing else", () => {
  const worktree = folderWith({ ".git/info/exclude": "/before\n", ".profile": "" });
  const exclude = join(worktree, ".git/info/exclude");
  hidePlaceholders(worktree);
  expect(readFileSync(exclude, "utf8").match(/^\/\.(bashrc|profile)$/gm)).toEqual(["/.bashrc"]);
  for (const name of [".bashrc", ".git/config.lock"]) writeFileSync(join(worktree, name), "", { mode: 0o444 });
  writeFileSync(join(worktree, ".zshrc"), "real", { mode: 0o444 });
  appendFileSync(exclude, "/after\n");

  clearPlaceholders(worktree);

  expect(readdirSync(worktree, { recursive: true }).sort()).toEqual([
    ".git",
    ".git/info",
    ".git/info/exclude",
    ".profile",
    ".zshrc",
  ]);
  expect(readFileSync(exclude, "utf8")).toBe("/before\n/after\n");
});

test("a link out of the worktree is not followed", () => {
  const outside = folderWith({ empty: "" }, 0o444);
  const worktree = folderWith({ ".git/HEAD": "" });
  hidePlaceholders(worktree);
  symlinkSync(outside, join(worktree, ".claude"));

  clearPlaceholders(worktree);

  expect(existsSync(join(outside, "empty"))).toBe(true);
});
