import { execFileSync } from "node:child_process";
import { mkdirSync, mkdtempSync, realpathSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { onTestFinished } from "vitest";
import { runTurn } from "../../../src/agents/drivers.ts";
import type { NativeKind } from "../../../src/core/definition.ts";
import { startModelServer } from "../../support/model-server.ts";
import { prepareAgents } from "./agents.ts";
import { TestHost } from "./turn-host.ts";

interface TurnOptions {
  task?: string;
  attempt?: number;
  body?: string;
  resume?: string;
  model?: string;
}

/** A model server, a fresh HOME and a worktree for one test of a driver. All are gone when the test ends. */
export async function driverRig(kind: NativeKind, options: { retries?: number } = {}) {
  const root = realpathSync(mkdtempSync(join(tmpdir(), "towline-real-")));
  const home = join(root, "home");
  const worktree = join(root, "work tree");
  const server = await startModelServer();
  const hosts: TestHost[] = [];
  onTestFinished(async () => {
    await Promise.all(hosts.map((host) => host.end()));
    rmSync(root, { recursive: true, force: true, maxRetries: 3 });
    await server.close();
  });

  const env = { ...prepareAgents(home, server, options), TMPDIR: join(root, "tmp") };
  mkdirSync(env.TMPDIR);
  execFileSync("git", ["init", "--quiet", worktree], { env });

  /** `result` settles once the turn is over and its process is gone. */
  function start({ task = "a", attempt = 1, body = "Do it.", resume, model }: TurnOptions = {}) {
    const host = new TestHost(worktree, env);
    hosts.push(host);
    const packet = `# Task plan/${task}, attempt ${attempt} (${attempt === 1 ? "work" : "repair"})\n\n${body}`;
    const agent = { name: kind, kind, model: model ?? null, command: null };
    const result = runTurn({ agent, worktree, packet, resume: resume ?? null }, host).finally(() => host.end());
    return { host, packet, result };
  }

  return { root, home, worktree, env, server, start };
}
