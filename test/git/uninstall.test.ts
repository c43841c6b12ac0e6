import { existsSync, renameSync, rmSync } from "node:fs";
import { expect, Repo, test } from "../support/scenario.ts";

const refsOf = (repo) => repo.git("for-each-ref", "--format=%(refname)").split("\n");
const kept = ({ traces }) => Object.fromEntries(traces.map(({ name, keptBecause }) => [name, keptBecause]));

test("uninstalling removes only the refs whose commits the user has anyway", async ({ repo, towline }) => {
  await towline.run(repo.plan({ tasks: ["merged", "squashed", "open", "pushed", { id: "named", branch: "feat/x" }] }));
  for (const branch of ["towline/p/merged", "towline/p/open", "feat/x"]) repo.landByHand("merge", branch);
  repo.landByHand("squash", "towline/p/squashed");
  repo.git("update-ref", "refs/remotes/origin/towline/p/pushed", "towline/p/pushed");
  repo.git("branch", "towline/mine");
  repo.git("switch", "towline/p/open");
  await towline.ok("init", "--agent", "claude", "--yes");
  const [before, files] = [refsOf(repo), repo.fingerprint()];

  const preview = await towline.exec("doctor", "--uninstall", "--dry-run");
  expect(preview.stdout).toMatch(/would go +refs\/heads\/feat\/x/);
  expect(refsOf(repo)).toEqual(before);

  const [found] = (await towline.ok("doctor", "--uninstall")).repositories;
  const alone = "its commits are in none of your own branches or tags";
  const yours = "it is yours to edit or delete";
  expect(kept(found)).toEqual({
    "refs/heads/feat/x": null,
    "refs/heads/towline/p/merged": null,
    "refs/heads/towline/p/open": "it is checked out",
    "refs/heads/towline/p/pushed": alone,
    "refs/heads/towline/p/squashed": alone,
    "refs/towline/combined/p": alone,
    ".mcp.json": yours,
    ".claude/skills/towline-operator/SKILL.md": yours,
    ".claude/settings.local.json": yours,
  });
  expect(before.filter((ref) => !refsOf(repo).includes(ref))).toEqual([
    "refs/heads/feat/x",
    "refs/heads/towline/p/merged",
  ]);
  const outsideGit = (all) => Object.entries(all).filter(([name]) => !/^\.git\/(refs|logs|packed-refs)/.test(name));
  expect(outsideGit(repo.fingerprint())).toEqual(outsideGit(files));

  await towline.paste(found.traces.find(({ name }) => name.endsWith("squashed")).command);
  expect(refsOf(repo)).not.toContain("refs/heads/towline/p/squashed");
});

test("an unfinished plan keeps its repository as it is, and the fix saves its work", async ({ repo, towline }) => {
  await towline.runStuck(repo.plan({ repairs: 0, tasks: ["a", { id: "b", checks: ["false"] }] }));
  repo.landByHand("merge", "towline/p/a");

  const [{ obstacle }] = (await towline.ok("doctor", "--uninstall")).repositories;
  expect(repo.branches()).toContain("towline/p/a");
  await towline.paste(obstacle.fix);

  const [found] = (await towline.ok("doctor", "--uninstall")).repositories;
  expect(repo.branches()).not.toContain("towline/p/a");
  const saved = found.traces.find(({ name }) => name.startsWith("refs/towline/saved/p/b/"));
  expect(repo.show(saved.name, "b.txt")).toBe("b");
});

test("a repository that is gone stops no other, and neither does a home that is", async ({
  sandbox,
  repo,
  towline,
}) => {
  const other = Repo.create(sandbox, "other");
  await towline.with({ cwd: other.root }).run(other.plan({ tasks: ["a"] }, "q"));
  await towline.run(repo.plan({ tasks: ["a", "b"] }));
  await towline.ok("controller", "stop");
  renameSync(other.root, sandbox.path("elsewhere"));
  repo.landByHand("merge", "towline/p/a");
  expect((await towline.exec("doctor", "--uninstall")).stdout).toMatch(/is gone.*removed +refs\/heads\/towline\/p\/a/s);

  rmSync(sandbox.path("home"), { recursive: true });
  repo.landByHand("merge", "towline/p/b");
  await towline.ok("doctor", "--uninstall");
  expect([repo.branches(), existsSync(sandbox.path("home/towline.db"))]).toEqual([[], false]);
});
