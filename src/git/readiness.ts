import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { oneLine, shellWord } from "../core/text.ts";
import { readIfPresent } from "../system/files.ts";
import type { Git } from "./git.ts";

const SIGNING_TIMEOUT = 15_000;

export async function signsCommits(git: Git): Promise<boolean> {
  return (await git.ask(["config", "--type=bool", "commit.gpgsign"])) === "true";
}

/** Why work on this commit would fail or hang later, when an agent has already been paid. */
export async function unreadiness(mirror: Git, commit: string): Promise<string | undefined> {
  const problems = await Promise.all([lfsProblem(mirror, commit), signingProblem(mirror, commit)]);
  return problems.find(Boolean);
}

export async function usesLfs(git: Git, commit: string): Promise<boolean> {
  return Boolean(await git.ask(["grep", "-l", "-e", "^[^#]*filter=lfs", commit, "--", ":(glob)**/.gitattributes"]));
}

export async function lfsProblem(mirror: Git, commit: string): Promise<string | undefined> {
  if (!(await usesLfs(mirror, commit))) return undefined;
  if ((await mirror.run(["lfs", "version"])).code !== 0) {
    return "the repository uses Git LFS, which is not installed; install it and run `git lfs install`";
  }
  const filter = await mirror.ask(["config", "--get-regexp", "^filter\\.lfs\\.(process|clean)$"]);
  return filter ? undefined : "the repository uses Git LFS, which is not set up; run `git lfs install`";
}

async function signingProblem(mirror: Git, commit: string): Promise<string | undefined> {
  if (!(await signsCommits(mirror))) return undefined;
  const settings: string[] = [];
  const program =
    (await mirror.ask(["config", "gpg.openpgp.program"])) ?? (await mirror.ask(["config", "gpg.program"])) ?? "gpg";
  if (/(^|\/)gpg2?$/.test(program)) {
    // Its agent would otherwise ask for the passphrase on whatever terminal or screen it knows.
    const wrapper = join(mirror.cwd, "gpg-without-prompt");
    const script = `#!/bin/sh\nexec ${shellWord(program)} --pinentry-mode error "$@"\n`;
    // Another plan may be running it.
    if (readIfPresent(wrapper) !== script) writeFileSync(wrapper, script, { mode: 0o700 });
    settings.push("-c", `gpg.openpgp.program=${wrapper}`);
  }
  const { code, stderr } = await mirror
    .with({ SSH_ASKPASS_REQUIRE: "never" })
    .run([...settings, "commit-tree", "-S", "-m", "Try signing", `${commit}^{tree}`], { timeout: SIGNING_TIMEOUT });
  if (code === 0) return undefined;
  return `the repository signs its commits, and signing fails without a prompt (${oneLine(stderr, 200)}); unlock the key in its agent`;
}
