import { expect, test, WRITES_OWN_FILE } from "../../support/scenario.ts";
import { addSubmodule, byAttempt, commits, keepsPacket, packetOf } from "./support.ts";

const [X, Y] = [commits("x"), commits("y")];
const BRANCH = "towline/p/$TOWLINE_TASK";

/** Each leaves the files `x` and `y`. */
const HABITS = {
  commits: `${X}; ${Y}`,
  "commits-some": `${X}; touch y`,
  branches: `${X}; git switch -c side; touch y`,
  "renames-branch": `git branch -m mine; ${X}; touch y`,
  "goes-to-base": `${X}; git switch main; ${Y}`,
  "comes-back": `git switch -c side; ${X}; ${Y}; git switch ${BRANCH}`,
  detaches: `git switch --detach; ${X}; touch y`,
  orphans: `git switch --orphan empty; touch x y`,
  "orphans-idly": `${X}; ${Y}; git switch --orphan empty`,
  resets: `git reset --hard main; ${X}; touch y`,
  stashes: `touch x; git stash -u; git stash pop; touch z; git stash -u -- z; git config user.name Agent; touch y`,
};

test("work is collected wherever the agent leaves it, and the user's repository is untouched", async ({
  repo,
  towline,
}) => {
  repo.write({ "README.md": "stashed\n" });
  repo.git("stash");
  repo.write({ "README.md": "edited\n", "staged.txt": "x", "untracked.txt": "x" });
  repo.git("add", "staged.txt");
  const before = repo.fingerprint();
  const tasks = Object.entries(HABITS).map(([id, run]) => ({ id, run: `set -e; ${run}`, needs: ["a"] }));
  await towline.run(repo.plan({ repairs: 0, tasks: ["a", ...tasks] }));

  for (const id of Object.keys(HABITS)) {
    expect(repo.files(`towline/p/${id}`), id).toEqual(["README.md", "a.txt", "x", "y"]);
    expect(repo.git("merge-base", "towline/p/a", `towline/p/${id}`), id).toBe(repo.git("rev-parse", "towline/p/a"));
  }
  expect(repo.git("log", "--format=%s", "towline/p/a..towline/p/commits")).toBe("Add y\nAdd x");
  expect(repo.fingerprint()).toEqual(before);
});

test("an amended parent keeps its place, and a repair on another branch is found", async ({ repo, towline }) => {
  await towline.run(
    repo.plan({
      tasks: [
        { id: "a", run: "echo a > kept; echo a > dropped" },
        { id: "amends", needs: ["a"], run: "echo b > kept; rm dropped; git commit -qa --amend -m Better" },
        {
          id: "repairs",
          run: byAttempt(X, `git switch -c side; ${Y}; git switch ${BRANCH}`),
          checks: ["test -f y"],
          repairs: 1,
        },
      ],
    }),
  );

  expect(repo.git("merge-base", "towline/p/a", "towline/p/amends")).toBe(repo.git("rev-parse", "towline/p/a"));
  expect(repo.git("diff", "--name-status", "towline/p/a", "towline/p/amends")).toBe("D\tdropped\nM\tkept");
  expect(repo.files("towline/p/repairs")).toEqual(["README.md", "x", "y"]);
});

test("what cannot be committed goes back to the agent as a repair", async ({ sandbox, repo, towline }) => {
  const clash = `git switch -c side; ${X}; git switch -; echo other > x; git add x; git commit -m Other`;
  const nests = `git init -q inner; (cd inner; ${X})`;
  const unnests = "git rm -rf --cached --ignore-unmatch inner; rm -rf inner/.git";
  const cases = {
    merge: [`${clash}; git merge side; true`, "echo other > x; git add x", "left unfinished", "x"],
    rebase: [`${clash}; git rebase side; true`, "git rebase --abort; git branch -D side", "left unfinished", "x"],
    nested: [nests, unnests, "nested repository", "inner/x"],
    staged: [`${nests}; git add .`, unnests, "nested repository", "inner/x"],
    committed: [`${nests}; git add .; git commit -m Nest`, unnests, "nested repository", "inner/x"],
  };
  const tasks = Object.entries(cases).map(([id, [first, later]]) => ({
    id,
    run: `${keepsPacket(sandbox)}; ${byAttempt(first, later)}`,
  }));
  await towline.run(repo.plan({ repairs: 1, tasks }));

  for (const [id, [, , problem, file]] of Object.entries(cases)) {
    expect(packetOf(sandbox, id, 2), id).toContain(problem);
    expect(repo.files(`towline/p/${id}`), id).toEqual(["README.md", file]);
  }
  expect(repo.git("rev-parse", "towline/p/merge^@").split("\n")).toHaveLength(2);
});

test("work inside a submodule goes back to the agent as a repair", async ({ sandbox, repo, towline }) => {
  addSubmodule(sandbox, repo);
  const pinned = repo.git("rev-parse", "main:lib");
  const undoes = `git -C lib checkout -f ${pinned}; ${WRITES_OWN_FILE}`;
  const habits = { edits: "echo more >> lib/lib.txt", commits: `(cd lib; ${X}); git commit -am Bump` };
  const tasks = Object.entries(habits).map(([id, run]) => ({
    id,
    run: `${keepsPacket(sandbox)}; ${byAttempt(run, undoes)}`,
  }));
  await towline.run(repo.plan({ repairs: 1, tasks }));

  for (const id of Object.keys(habits)) {
    expect(packetOf(sandbox, id, 2), id).toContain("inside a submodule");
    expect(repo.git("diff", "--name-only", "main", `towline/p/${id}`), id).toBe(`${id}.txt`);
  }
});

test("commits left on a side branch go back to the agent, and work in setup's folder is delivered", async ({
  repo,
  towline,
}) => {
  const work =
    "git switch -c side; touch aside; git add aside; git commit -m Aside; git switch -; touch gen/mine; echo edit > gen/1";
  const run = `if [ $TOWLINE_ATTEMPT = 1 ]; then ${work}; else grep -qx side && git merge --no-edit side; fi`;
  await towline.run(repo.plan({ setup: "mkdir gen; for i in $(seq 200); do touch gen/$i; done", run, tasks: ["a"] }));

  expect(repo.files("towline/p/a")).toEqual(["README.md", "aside", "gen/1", "gen/mine"]);
});
