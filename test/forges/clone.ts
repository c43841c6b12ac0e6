import { execFile } from "node:child_process";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { promisify } from "node:util";
import { onTestFinished } from "vitest";
import { GIT_ENV } from "../support/github/hosted-repo.ts";

/** A local repository that pushes to a forge over HTTP. Never synchronous: the stand-in runs in this process. */
export async function cloneOf(url: string, token: string) {
  const cwd = mkdtempSync(join(tmpdir(), "towline-clone-"));
  onTestFinished(() => rmSync(cwd, { recursive: true, force: true }));
  const header = `http.extraHeader=Authorization: Basic ${btoa(`maintainer:${token}`)}`;
  const git = async (...args: string[]) =>
    (await promisify(execFile)("git", ["-c", header, ...args], { cwd, env: GIT_ENV })).stdout.trim();

  /** Pushes one commit on top of `parent`, and gives its id. */
  async function push(branch: string, { parent = "main", file = "", remote = url } = {}) {
    if (parent) await git("checkout", "-B", branch, parent);
    writeFileSync(join(cwd, file || branch.replaceAll("/", "-")), `${branch} on ${parent}\n`);
    await git("add", "--all");
    await git("commit", "--message", branch);
    await git("push", remote, branch);
    return git("rev-parse", "HEAD");
  }

  await git("init", "--template=", "--initial-branch=main");
  await push("main", { parent: "" });
  return { git, push, url };
}

export type Clone = Awaited<ReturnType<typeof cloneOf>>;
