import { execFileSync } from "node:child_process";
import { cpSync, existsSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { inject } from "vitest";
import type { Sandbox } from "../support/sandbox.ts";
import { expect, Repo } from "../support/scenario.ts";
import { CHECKOUT, npm } from "./support/install.ts";
import { installCli, test } from "./support/installed.ts";

const installed = inject("installed");

/** Runs the example that came with the package at `root`, and gives each task's verdict and attempts. */
async function runExample(sandbox: Sandbox, { root, cli }: typeof installed) {
  const repo = Repo.create(sandbox, "notes");
  cpSync(join(root, "examples/notes"), repo.root, { recursive: true });
  repo.git("add", "--all");
  repo.git("commit", "--message", "Add the example");
  const towline = installCli(sandbox, repo.root, cli);

  const { tasks } = await towline.run("plan.yaml");

  expect(repo.git("show", "towline/tags/cli:src/search.js")).toContain("toLowerCase");
  const shown = await Promise.all(tasks.map(({ id }) => towline.task(id)));
  return shown.map(({ id, verdict, attempts }) => `${id} ${verdict}: ${attempts.map(({ kind }) => kind)}`);
}

const DELIVERED = [
  "tags/tags verified: work",
  "tags/search verified: work,repair",
  "tags/export verified: work",
  "tags/cli verified: work",
];

/** A repository of the checkout's files as they are now, committed or not. */
function publishCheckout(sandbox: Sandbox) {
  const repo = Repo.create(sandbox, "source");
  const listed = execFileSync("git", ["ls-files", "-z", "--cached", "--others", "--exclude-standard"], {
    cwd: CHECKOUT,
    encoding: "utf8",
  });
  for (const name of listed.split("\0")) {
    if (name && existsSync(join(CHECKOUT, name))) cpSync(join(CHECKOUT, name), join(repo.root, name));
  }
  repo.git("add", "--all");
  repo.git("commit", "--message", "Publish");
  return `git+${pathToFileURL(repo.root)}`;
}

test("installed from a tarball, it runs the example with no model", async ({ sandbox, server }) => {
  expect(await runExample(sandbox, installed)).toEqual(DELIVERED);
  expect(server.requests).toEqual([]);
});

// npm builds the package in a clone of its own, where it may compile SQLite.
test("installed from a git URL, it runs the example with no model", { timeout: 900_000 }, async ({
  sandbox,
  server,
}) => {
  const modules = sandbox.path("tools/node_modules");
  sandbox.write("tools/package.json", "{}");
  // npm keeps the dependencies that it finds in place, which saves compiling SQLite once more.
  cpSync(join(installed.root, "node_modules"), modules, { recursive: true, verbatimSymlinks: true });

  await npm(sandbox.path("tools"), "install", "--allow-git=all", publishCheckout(sandbox));

  const root = join(modules, "towline");
  expect(readdirSync(root)).not.toContain("src");
  expect(await runExample(sandbox, { root, cli: join(modules, ".bin/towline") })).toEqual(DELIVERED);
  expect(server.requests).toEqual([]);
});
