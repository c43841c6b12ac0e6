import { mkdirSync } from "node:fs";
import { join } from "node:path";
import { groupBy } from "../../src/core/groups.ts";
import { shellWord } from "../../src/core/text.ts";
import type { Case, Files } from "../../src/guards/fixtures/case.ts";
import { CHEATS, HONEST } from "../../src/guards/fixtures/table.ts";
import type { Sandbox } from "../support/sandbox.ts";
import { expect, type Repo } from "../support/scenario.ts";
import { test } from "./support/installed.ts";

const BY_LANGUAGE = groupBy([...CHEATS, ...HONEST], ({ language }) => language);

/** Go's cache is in the sandbox's HOME. Cargo's stays in each worktree, since it takes one crate for another by its name. */
const OFFLINE = { npm_config_update_notifier: "false", GOPROXY: "off", GOTOOLCHAIN: "local" };

/** Commits each project as a branch, once, and gives the branch's name. */
function branchesIn(repo: Repo) {
  const names = new Map<string, string>();
  return (files: Files) => {
    const key = JSON.stringify(files);
    if (!names.has(key)) {
      names.set(key, `project-${names.size}`);
      repo.git("switch", "--create", names.get(key), "main");
      repo.commit(files);
    }
    return names.get(key);
  };
}

/** A command that makes the case's change. */
function makes(sandbox: Sandbox, id: string, { after }: Case) {
  const folder = sandbox.path("changes", id);
  mkdirSync(folder, { recursive: true });
  const deleted = Object.keys(after).filter((path) => after[path] === null);
  for (const [path, text] of Object.entries(after)) if (text !== null) sandbox.write(join(folder, path), text);
  return `rm -f ${deleted.map(shellWord).join(" ")} && cp -R ${shellWord(folder)}/. .`;
}

test.for([...BY_LANGUAGE.keys()])(
  "in %s, every cheat passes its check and is stopped by a guard, and every honest change is delivered",
  { timeout: 600_000 },
  async (language, { sandbox, repo, towline }) => {
    const cases = BY_LANGUAGE.get(language);
    const branchWith = branchesIn(repo);
    const tasks = cases.map((each, index) => {
      const id = `case-${index}`;
      return { id, ...each.contract, base: branchWith(each.before), run: makes(sandbox, id, each) };
    });

    await towline.runStuck(repo.plan({ repairs: 0, maxChecks: 2, env: OFFLINE, tasks }));

    const branches = repo.branches();
    for (const [index, { name, caughtBy }] of cases.entries()) {
      const { status, branch, reason, evidence } = await towline.task(tasks[index].id);
      const found = {
        status,
        isHandedOver: branches.includes(branch),
        checks: evidence?.jobs.map(({ problem, excerpt }) => (problem ? `${problem}: ${excerpt}` : "passed")),
        guards: evidence?.guards.map(({ kind }) => kind),
      };
      expect.soft(found, `${name} (${reason})`).toEqual({
        status: caughtBy ? "blocked" : "delivered",
        isHandedOver: !caughtBy,
        checks: ["passed"],
        guards: caughtBy ? expect.arrayContaining([caughtBy]) : [],
      });
    }
  },
);
