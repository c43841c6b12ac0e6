import { mkdirSync } from "node:fs";
import { delimiter } from "node:path";
import { inject } from "vitest";
import { shellWord } from "../../../src/core/text.ts";
import { type ModelServer, type Step, startModelServer } from "../../support/model-server.ts";
import type { Reply } from "../../support/model-server-protocol.ts";
import type { Sandbox } from "../../support/sandbox.ts";
import { test as scenario } from "../../support/scenario.ts";
import { Towline } from "../../support/towline.ts";
import { prepareAgents } from "./agents.ts";
import { prepareOpenCode } from "./opencode.ts";

/** Starts `cli` as a program, so that its first line and its mode count too. */
export function installCli(sandbox: Sandbox, cwd: string, cli: string) {
  sandbox.program("towline", `exec ${shellWord(cli)} "$@"`);
  return new Towline(sandbox, cwd);
}

/** A scenario through the installed CLI, in a sandbox whose agents are the pinned ones and talk to `server` alone. */
export const test = scenario.extend<{ server: ModelServer; towline: Towline }>({
  server: async ({ sandbox }, use) => {
    const server = await startModelServer();
    const env = { ...prepareAgents(sandbox.env.HOME, server), ...prepareOpenCode(sandbox.env.HOME, server) };
    // The sandbox's stand-in for the power manager stays first.
    Object.assign(sandbox.env, env, { PATH: sandbox.path("bin") + delimiter + env.PATH, TMPDIR: sandbox.path("tmp") });
    mkdirSync(sandbox.env.TMPDIR);
    // Most scenarios are about workers. One about reviews removes this.
    sandbox.write("home/towline.yaml", "review: false\n");
    await use(server);
    await server.close();
  },
  towline: ({ sandbox, repo, server: _ }, use) => use(installCli(sandbox, repo.root, inject("installed").cli)),
});

/** Has Claude Code use a subscription, whose limits it reports. Codex reports them in any case. */
export function subscribe({ env }: Sandbox) {
  delete env.ANTHROPIC_API_KEY;
  env.CLAUDE_CODE_OAUTH_TOKEN = "dummy-claude-token";
}

/** A step that gives `reply` once `release` has been called. */
export function heldBack(reply: Reply) {
  let release = () => {};
  const released = new Promise<void>((resolve) => {
    release = resolve;
  });
  return { step: () => released.then(() => reply), release };
}

/** Does `first`, and then finds the context full, also after the agent has compacted it. */
export function overflowsAfter(first: Reply): Step[] {
  let isFull = false;
  const overflow = (): Reply => {
    isFull = true;
    return { fail: "overflow" };
  };
  return [() => (isFull ? overflow() : first), overflow];
}
