import { execFileSync } from "node:child_process";
import { existsSync, mkdirSync } from "node:fs";
import { basename, join } from "node:path";
import { fileURLToPath } from "node:url";
import { onTestFinished } from "vitest";
import type { ToolServer, Turn } from "../../../src/agents/driver.ts";
import { driverFor } from "../../../src/agents/drivers.ts";
import type { AgentSpec, NativeKind } from "../../../src/core/definition.ts";
import { type ModelRequest, type ModelServer, startModelServer } from "../../support/model-server.ts";
import { Sandbox, until } from "../../support/sandbox.ts";
import { type AgentOptions, prepareAgents } from "./agents.ts";
import { TestHost } from "./turn-host.ts";

export const fixture = (name: string) => fileURLToPath(new URL(`fixtures/${name}`, import.meta.url));

/** Has one tool, `shout`, which gives its `text` back in capitals. */
export const TOOLS: ToolServer = { name: "towline", command: process.execPath, args: [fixture("tool-server.mjs")] };

export const textsIn = (request: ModelRequest) => request.history.map((entry) => entry.text).join("\n");

export interface RigOptions extends AgentOptions {
  /** Gives further variables, and may write settings into HOME. */
  prepare?(home: string, server: ModelServer): Record<string, string>;
}

interface TurnOptions extends Partial<Pick<Turn, "permissions" | "network" | "tools" | "costLimit" | "review">> {
  task?: string;
  attempt?: number;
  body?: string;
  resume?: string;
  /** The host of the turn whose session this one continues. */
  after?: TestHost;
  model?: string;
  /** Leaves the agent's processes as they are when the driver returns. */
  linger?: boolean;
}

/** A model server, a fresh HOME and a worktree for one test of a driver. All are gone when the test ends. */
export async function driverRig(subject: NativeKind | AgentSpec, options: RigOptions = {}) {
  const spec: AgentSpec =
    typeof subject === "string" ? { name: subject, kind: subject, model: null, command: null } : subject;
  const driver = await driverFor(spec);
  const sandbox = new Sandbox();
  const { root } = sandbox;
  const home = sandbox.env.HOME;
  const worktree = join(root, "work tree");
  const server = await startModelServer();
  const hosts: TestHost[] = [];
  onTestFinished(async () => {
    await Promise.all(hosts.map((host) => host.end()));
    await sandbox.destroy();
    await server.close();
  });

  const env: Record<string, string> = {
    ...prepareAgents(home, server, options),
    TMPDIR: join(root, "tmp"),
    ...options.prepare?.(home, server),
  };
  mkdirSync(env.TMPDIR, { recursive: true });
  const git = (...args: string[]) => execFileSync("git", args, { cwd: worktree, env, encoding: "utf8" });
  // Like a task's worktree, it borrows its objects.
  const mirror = join(root, "mirror");
  mkdirSync(worktree);
  git("init", "--quiet", mirror);
  git("-C", mirror, "commit", "--quiet", "--allow-empty", "--message", "The first commit");
  git("clone", "--quiet", "--shared", mirror, ".");

  function newHost() {
    const host = new TestHost(worktree, env);
    hosts.push(host);
    return host;
  }

  /** `result` settles once the turn is over and its processes are gone. */
  function start({
    task = "a",
    after,
    attempt = after ? 2 : 1,
    body = "Do it.",
    resume,
    model,
    linger,
    ...rest
  }: TurnOptions = {}) {
    const host = newHost();
    const kind = rest.review ? "review" : attempt === 1 ? "work" : "repair";
    const packet = `# Task plan/${task}, attempt ${attempt} (${kind})\n\n${body}`;
    const turn: Turn = {
      agent: model && spec.kind !== "command" ? { ...spec, model } : spec,
      worktree,
      environment: env,
      packet,
      resume: resume ?? after?.sessions[0] ?? null,
      counters: after?.counters ?? null,
      permissions: "workspace",
      network: false,
      tools: null,
      costLimit: null,
      ...rest,
    };
    return { host, packet, result: driver.run(turn, host).finally(() => linger || host.end()) };
  }

  function readBack(session: string, marks: string[]) {
    const host = newHost();
    return driver.readBack({ agent: spec, worktree, environment: env }, session, marks, host).finally(() => host.end());
  }

  const has = (file: string) => existsSync(join(worktree, file));

  /** A command that runs until it is released. */
  const held = {
    step: { run: `touch held; ${sandbox.gate("held")}` },
    begun: () => until(() => has("held")),
    release: () => sandbox.open("held"),
  };

  const isRunning = (program: string) => sandbox.processes().some(({ command }) => basename(command) === program);

  return { root, home, worktree, env, server, start, readBack, git, has, held, isRunning };
}
