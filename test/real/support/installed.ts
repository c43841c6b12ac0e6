import { mkdirSync } from "node:fs";
import { delimiter } from "node:path";
import { inject } from "vitest";
import { shellWord } from "../../../src/core/text.ts";
import { type ModelServer, startModelServer } from "../../support/model-server.ts";
import type { Sandbox } from "../../support/sandbox.ts";
import { test as scenario } from "../../support/scenario.ts";
import { Towline } from "../../support/towline.ts";
import { prepareAgents } from "./agents.ts";

/** Starts `cli` as a program, so that its first line and its mode count too. */
export function useCli(sandbox: Sandbox, cwd: string, cli: string) {
  sandbox.program("towline", `exec ${shellWord(cli)} "$@"`);
  return new Towline(sandbox, cwd);
}

/** A scenario through the installed CLI, in a sandbox whose agents are the pinned ones and talk to `server` alone. */
export const test = scenario.extend<{ server: ModelServer; towline: Towline }>({
  server: async ({ sandbox }, use) => {
    const server = await startModelServer();
    const env = prepareAgents(sandbox.env.HOME, server);
    // The sandbox's stand-in for the power manager stays first.
    Object.assign(sandbox.env, env, { PATH: sandbox.path("bin") + delimiter + env.PATH, TMPDIR: sandbox.path("tmp") });
    mkdirSync(sandbox.env.TMPDIR);
    await use(server);
    await server.close();
  },
  towline: ({ sandbox, repo, server: _ }, use) => use(useCli(sandbox, repo.root, inject("installed").cli)),
});
