import { readFileSync, rmSync, statSync, utimesSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { testFolder } from "../system/fixtures/folder.ts";
import { Git } from "./git.ts";
import { readTreeState } from "./tree-state.ts";

async function repository() {
  const root = testFolder();
  const git = Git.atWorktree(root, { PATH: process.env.PATH ?? "", GIT_CONFIG_NOSYSTEM: "1" });
  const write = (name: string, text: string): void => writeFileSync(join(root, name), text);
  const commit = async (): Promise<void> => {
    await git.text(["add", "-A"]);
    await git.text(["-c", "user.name=T", "-c", "user.email=t@example.com", "commit", "-qm", "Change"]);
  };
  await git.text(["init", "-q"]);
  write(".gitignore", "ignored\n");
  write("tracked", "one");
  await commit();
  return { root, git, write, commit, hash: async () => (await readTreeState(git)).hash };
}

test("every kind of edit changes the hash", async () => {
  const { root, write, commit, hash } = await repository();
  const hashes = [await hash()];
  const edits = [
    () => write("tracked", "two"),
    () => write("tracked", "six"),
    () => write("new", "one"),
    () => write("new", "two"),
    () => rmSync(join(root, "tracked")),
    commit,
  ];

  for (const edit of edits) {
    await edit();
    hashes.push(await hash());
  }

  expect(new Set(hashes).size).toBe(edits.length + 1);
});

test("ignored files and the same content written again do not", async () => {
  const { root, write, hash } = await repository();
  write("new", "one");
  const before = await hash();

  write("ignored", "output");
  for (const name of ["tracked", "new"]) utimesSync(join(root, name), 1, 1);

  expect(await hash()).toBe(before);
});

test("it tells when a file was last written", async () => {
  const { root, git, write } = await repository();
  write("new", "one");

  expect((await readTreeState(git)).writtenAt).toBe(statSync(join(root, "new")).ctimeMs);
});

test("it leaves a stale index as it is, and works while the index is locked", async () => {
  const { root, write, hash } = await repository();
  utimesSync(join(root, "tracked"), 1, 1);
  const index = readFileSync(join(root, ".git/index"));

  const unlocked = await hash();
  write(".git/index.lock", "");

  expect(await hash()).toBe(unlocked);
  expect(readFileSync(join(root, ".git/index"))).toEqual(index);
});
