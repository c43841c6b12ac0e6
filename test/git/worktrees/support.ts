import { execFileSync } from "node:child_process";
import { readdirSync } from "node:fs";
import { readIfPresent } from "../../../src/system/files.ts";
import { Repo } from "../../support/repo.ts";
import type { Sandbox } from "../../support/sandbox.ts";

/** A command that runs `first` on a task's first attempt and `later` on every other. */
export const byAttempt = (first: string, later: string) =>
  `if [ "$TOWLINE_ATTEMPT" = 1 ]; then ${first}; else ${later}; fi`;

/** A command that writes a file and commits it. */
export const commits = (name: string) => `echo ${name} > ${name} && git add ${name} && git commit -qm "Add ${name}"`;

/** A command that keeps the packet, for `packetOf`. */
export const keepsPacket = (sandbox: Sandbox) =>
  `cat > "${sandbox.path("signals")}/packet-$TOWLINE_TASK-$TOWLINE_ATTEMPT"`;

export const packetOf = (sandbox: Sandbox, task: string, attempt: number) =>
  sandbox.lines(`packet-${task}-${attempt}`).join("\n");

/** Runs a command as the user would in a terminal. */
export function shell(sandbox: Sandbox, cwd: string, command: string, env = {}) {
  const options = { cwd, env: { ...sandbox.env, ...env }, encoding: "utf8", stdio: "pipe" } as const;
  return execFileSync("/bin/sh", ["-ec", command], options).trimEnd();
}

export function cloneOf(sandbox: Sandbox, origin: Repo, ...flags: string[]) {
  origin.git("clone", ...flags, `file://${origin.root}`, sandbox.path("clone"));
  return new Repo(sandbox, sandbox.path("clone"));
}

/** Gives the repository the submodule `lib`, by a relative URL, and returns the submodule's origin. */
export function addSubmodule(sandbox: Sandbox, repo: Repo) {
  const library = Repo.create(sandbox, "library");
  library.commit({ "lib.txt": "one\n" });
  repo.git("-c", "protocol.file.allow=always", "submodule", "add", "../library", "lib");
  repo.git("commit", "--message", "Add lib");
  return library;
}

/** All the bytes of the store, with its write-ahead log. */
export function storeText(sandbox: Sandbox) {
  const names = readdirSync(sandbox.path("home")).filter((name) => name.startsWith("towline.db"));
  return names.map((name) => readIfPresent(sandbox.path("home", name))).join("");
}
