import { basename } from "node:path";
// The build has each of these export its start, rather than run it.
import { start as startController } from "../../../src/controller/main.ts";
import { start as startHost } from "../../../src/host/main.ts";
import { BROKEN, commandAgent, modelAgent } from "./agents.ts";
import { runGit } from "./git/commands.ts";
import { storeTree } from "./git/objects.ts";
import { Repository } from "./git/repository.ts";
import { ledger, noteWriting } from "./ledger.ts";
import type { Process } from "./machine/processes.ts";
import { pause } from "./machine/scheduler.ts";
import type { Program } from "./node/child-process.ts";
import { database } from "./stand-ins/sqlite.ts";
import { below, between, count, threatens, violate } from "./world.ts";

async function controller(self: Process) {
  if (threatens("controller crash", 0.4)) self.fuse = { calls: below(150), fault: "controller crash" };
  await startController();
  // One that did not get the lock has nothing left to wait for.
  return [...database.locks.values()].includes(self) ? undefined : 0;
}

async function host(self: Process) {
  if (threatens("host death", 0.2)) self.fuse = { calls: below(70), fault: "host death" };
  await startHost();
  return 0;
}

async function check(self: Process) {
  noteWriting(self, self.cwd);
  const { files } = Repository.at(self.cwd);
  await pause(between(20, 450));
  if ([...files.keys()].some((name) => name.startsWith(BROKEN))) {
    count("failing work", String(self));
    return 1;
  }
  ledger.passed.add(storeTree(files));
  return 0;
}

async function git(self: Process) {
  noteWriting(self, self.cwd);
  return runGit(self.cwd, self.env, self.argv.slice(1), self.stdio[0].bytes.toString()).code;
}

export function findProgram(argv: string[]): Program {
  const name = basename(argv[0] === "/bin/node" ? argv[1] : argv[0]);
  if (name === "controller.cjs") return { kind: "controller", main: controller };
  if (name === "host.cjs") return { kind: "host", main: host };
  if (name === "claude") return { kind: "agent", main: modelAgent };
  if (name === "git") return { kind: "job", main: git };
  if (name === "sh" && argv.includes("agent")) return { kind: "agent", main: commandAgent };
  if (name === "sh" && argv.includes("check")) return { kind: "job", main: check };
  violate("not simulated", argv.join(" "));
  return { kind: "job", main: async () => 127 };
}
