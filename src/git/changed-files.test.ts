import { mkdtempSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import type { FileVersions } from "../guards/change.ts";
import { contractOf, noise } from "../guards/fixtures/case.ts";
import { inspectChange } from "../guards/inspect.ts";
import { BLOB_LIMIT } from "./blobs.ts";
import { changeSource } from "./changed-files.ts";
import { Git } from "./git.ts";

async function repository() {
  const root = mkdtempSync(join(tmpdir(), "towline-change-"));
  onTestFinished(() => rmSync(root, { recursive: true }));
  const env = { PATH: process.env.PATH ?? "", GIT_CONFIG_NOSYSTEM: "1" };
  const work = new Git(root, env);
  await work.text(["init", "-q"]);
  const commit = async (files: Record<string, string | Buffer | null>): Promise<string> => {
    for (const [name, content] of Object.entries(files)) {
      if (content === null) rmSync(join(root, name));
      else writeFileSync(join(root, name), content);
    }
    await work.text(["add", "-A"]);
    await work.text(["-c", "user.name=T", "-c", "user.email=t@example.com", "commit", "-qm", "Change"]);
    return work.text(["rev-parse", "HEAD"]);
  };
  return { root, commit, git: Git.atGitDir(join(root, ".git"), env) };
}

test("odd files are read as text, or as nothing", async () => {
  const { root, commit, git } = await repository();
  const parent = await commit({ same: "same", gone: "old" });
  symlinkSync("/nowhere", join(root, "link"));
  const head = await commit({
    gone: null,
    ":odd\n ü": "\ufeffa\r\nb",
    wide: Buffer.from("\ufeffwide", "utf16le"),
    image: Buffer.alloc(100, Buffer.from([0, 0xff, 0x80])),
    big: "a".repeat(BLOB_LIMIT + 1),
    empty: "",
  });

  const source = await changeSource(git, parent, head);
  const seen: Record<string, unknown> = {};
  await source.read([...source.files.map(({ path }) => path), "same", "no such", "../out"], (file: FileVersions) => {
    seen[file.path] = file.cut ? file.head?.length : [file.parent, file.head];
  });

  expect(seen).toEqual({
    ":odd\n ü": [null, "a\nb"],
    wide: [null, "wide"],
    image: [null, ""],
    big: BLOB_LIMIT,
    empty: [null, ""],
    link: [null, "/nowhere"],
    gone: ["old", null],
    same: ["same", "same"],
    "no such": [null, null],
    "../out": [null, null],
  });
});

test("one commit of plain files takes two processes", async () => {
  const { commit, git } = await repository();
  const parent = await commit({
    "package.json": '{ "scripts": { "test": "sh check.sh" } }',
    "check.sh": "node --test",
  });
  const head = await commit({ "a.js": "f();", "a.test.js": "test('a', f);", "README.md": "A" });
  const run = vi.spyOn(git, "run");

  expect(await inspectChange(await changeSource(git, parent, head), contractOf({ checks: ["npm test"] }))).toEqual([]);
  expect(run).toHaveBeenCalledTimes(2);
});

test("a secret that a later commit removed is still found", async () => {
  const { commit, git } = await repository();
  const parent = await commit({ "a.js": "" });
  const leak = await commit({ ".env": ["TOKEN=ghp", noise(36)].join("_") });
  const head = await commit({ ".env": null, "a.js": "f();" });

  expect(await inspectChange(await changeSource(git, parent, head), contractOf({}))).toEqual([
    { kind: "secret", path: ".env", message: expect.stringContaining(leak.slice(0, 8)) },
  ]);
});

test("a reader's failure is a rejection", async () => {
  const { commit, git } = await repository();
  const source = await changeSource(git, await commit({ a: "1" }), await commit({ a: "2" }));

  await expect(source.read(["a"], () => JSON.parse("{"))).rejects.toThrow(SyntaxError);
});
