import { existsSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { expect, Repo, test, testWith, WRITES_OWN_FILE } from "../../support/scenario.ts";
import { addSubmodule, cloneOf, commits, shell } from "./support.ts";

const JOIN = ["a", "b", { id: "c", needs: ["a", "b"] }];

test("odd names work: of the repository, its only branch, a subfolder and a very long home", async ({
  sandbox,
  towline,
}) => {
  const repo = Repo.create(sandbox, "mön 'projet' 日本", "línea/1.x");
  repo.commit({ "sub földer/é.txt": "x" });
  const home = sandbox.path("ein Zuhause für 日本", "long ".repeat(24).trim());
  await towline.with({ cwd: join(repo.root, "sub földer"), env: { TOWLINE_HOME: home } }).run(
    repo.plan({
      run: `git rev-parse --verify línea/1.x && touch "ñ $TOWLINE_TASK"`,
      checks: ['test -f "ñ $TOWLINE_TASK"'],
      tasks: ["ü"],
    }),
  );

  expect(repo.files("towline/p/ü")).toEqual(["README.md", "sub földer/é.txt", "ñ ü"]);
});

test("the base is the branch that origin/HEAD names, and an agent cannot push there", async ({ sandbox, towline }) => {
  const origin = Repo.create(sandbox, "origin", "stable");
  const repo = cloneOf(sandbox, origin);
  repo.git("switch", "--create", "main");
  repo.commit({ "elsewhere.txt": "x" });
  const run = `${commits("a.txt")} && ! git push origin HEAD:refs/heads/pushed`;
  await towline.with({ cwd: repo.root }).run(repo.plan({ run, tasks: ["a"] }));

  expect(repo.files("towline/p/a")).toEqual(["README.md", "a.txt"]);
  expect(origin.git("branch", "--format=%(refname:short)")).toBe("stable");
});

test("a run starts from a linked worktree with a detached HEAD, and takes its included files", async ({
  sandbox,
  repo,
  towline,
}) => {
  repo.commit({ ".gitignore": ".env\n", ".worktreeinclude": ".env\n" });
  repo.git("worktree", "add", "--detach", sandbox.path("linked"));
  const linked = new Repo(sandbox, sandbox.path("linked"));
  linked.commit({ "detached.txt": "x" });
  linked.write({ ".env": "linked\n" });
  const before = [repo.fingerprint(), linked.fingerprint()];
  await towline.with({ cwd: linked.root }).run(repo.plan({ run: "cp .env seen", tasks: ["a"] }));

  expect(repo.git("rev-parse", "towline/p/a^")).toBe(repo.git("rev-parse", "main"));
  expect(repo.git("show", "towline/p/a:seen")).toBe("linked");
  expect([repo.fingerprint(), linked.fingerprint()]).toEqual(before);
});

test("a shallow clone works, also once the user has moved its base and pruned", async ({
  sandbox,
  repo: origin,
  towline: atOrigin,
}) => {
  origin.commit({ old: "1" });
  const repo = cloneOf(sandbox, origin, "--depth=1");
  const towline = atOrigin.with({ cwd: repo.root });
  const settings = { run: `git log >/dev/null && ${WRITES_OWN_FILE}`, checks: ["git log"] };
  await towline.run(repo.plan({ ...settings, tasks: JOIN }));
  expect(repo.files("towline/p/c")).toEqual(["README.md", "a.txt", "b.txt", "c.txt", "old"]);

  for (const text of ["2", "3"]) origin.commit({ old: text });
  repo.git("branch", "--delete", "--force", ...repo.branches());
  const prune = "git reflog expire --expire=now --all; git gc -q --prune=now";
  shell(sandbox, repo.root, `git fetch -q --depth=1; git reset -q --hard origin/main; ${prune}`);
  await towline.run(repo.plan({ ...settings, tasks: ["a"] }, "q"));

  expect(repo.git("show", "towline/q/a:old")).toBe("3");
  repo.git("fsck");
  await towline.ok("task", "retry", "p/c", "--fresh");
  await towline.settled();
  expect(repo.git("show", "towline/p/c:old")).toBe("1");
});

test("a partial clone works, also once its base has moved to files that it has not fetched", async ({
  sandbox,
  repo: origin,
  towline: atOrigin,
}) => {
  origin.git("config", "uploadpack.allowFilter", "true");
  for (const text of ["first", "second"]) origin.commit({ old: text });
  origin.git("tag", "v1", "HEAD^");
  const repo = cloneOf(sandbox, origin, "--filter=blob:none");
  const towline = atOrigin.with({ cwd: repo.root });
  await towline.run(repo.plan({ run: "git show v1:old > $TOWLINE_TASK.txt", checks: ["true"], tasks: JOIN }));
  expect(repo.git("show", "towline/p/c:a.txt")).toBe("first");

  origin.commit({ old: "third\n".repeat(100), "AGENTS.md": "Be brief." });
  shell(sandbox, repo.root, "git switch -q --detach; git fetch -q origin main:main");
  const before = repo.fingerprint();
  const run = 'grep -q "Be brief" && echo fourth >> old';
  await towline.run(repo.plan({ run, checks: ["grep third old"], tasks: ["a"] }, "q"));

  expect(repo.fingerprint()).toEqual(before);
  expect(repo.git("show", "towline/q/a:old")).toMatch(/third\nfourth$/);
});

test("submodules come from the user's copies, and a task may move one to another commit", async ({
  sandbox,
  repo,
  towline,
}) => {
  const library = addSubmodule(sandbox, repo);
  const next = library.commit({ "lib.txt": "two\n" });
  repo.git("config", "--file=.gitmodules", "submodule.lib.ignore", "all");
  // A link with no entry in .gitmodules, as a careless `git add` leaves.
  repo.git("update-index", "--add", "--cacheinfo", `160000,${next},stray`);
  repo.git("add", ".gitmodules");
  repo.git("commit", "--message", "Tune the submodules");
  repo.git("-C", "lib", "pull");
  rmSync(library.root, { recursive: true });
  const before = repo.fingerprint();
  await towline.run(
    repo.plan({
      tasks: [
        { id: "a", run: `grep one lib/lib.txt && ${commits("a.txt")}`, checks: ["grep one lib/lib.txt"] },
        { id: "b", needs: ["a"], run: `git -C lib checkout ${next}`, checks: ["grep two lib/lib.txt"] },
      ],
    }),
  );

  expect(repo.git("rev-parse", "towline/p/b:lib")).toBe(next);
  expect(repo.fingerprint()).toEqual(before);
});

testWith("git lfs version")(
  "a missing LFS is caught before dispatch, and then LFS files travel both ways",
  async ({ sandbox, repo, towline }) => {
    repo.git("lfs", "install");
    repo.commit({ ".gitattributes": "*.bin filter=lfs diff=lfs merge=lfs -text\n", "old.bin": "old bytes" });
    const config = readFileSync(sandbox.path("user/.gitconfig"), "utf8");
    sandbox.write("user/.gitconfig", config.slice(0, config.indexOf("[filter")));
    const absent = sandbox.program("git-lfs", "exit 127");
    const run = "grep -x 'old bytes' old.bin && printf 'new bytes' > new.bin";
    const file = repo.plan({ run, checks: ["grep -x 'new bytes' new.bin"], tasks: ["a"] });

    expect((await towline.runStuck(file)).reason).toContain("Git LFS, which is not installed");
    rmSync(absent);
    const { reason, fix } = await towline.runStuck(file);
    expect(reason).toContain("run `git lfs install`");
    expect(existsSync(sandbox.path("home/worktrees"))).toBe(false);

    repo.git("lfs", "install");
    const before = repo.fingerprint();
    await towline.paste(fix);
    await towline.settled();
    expect(repo.fingerprint()).toEqual(before);
    expect(repo.files("towline/p/a")).toEqual([".gitattributes", "README.md", "new.bin", "old.bin"]);
    expect(repo.git("show", "towline/p/a:new.bin")).toContain("oid sha256:");
    repo.git("switch", "towline/p/a");
    expect(readFileSync(join(repo.root, "new.bin"), "utf8")).toBe("new bytes");
  },
);
