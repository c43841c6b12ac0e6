import { fileURLToPath } from "node:url";
import { shellWord } from "../../../src/core/text.ts";
import { expect, test, testWith } from "../../support/scenario.ts";
import { shell } from "./support.ts";

const PNPM = fileURLToPath(new URL("../../../node_modules/pnpm/bin/pnpm.cjs", import.meta.url));

test("in a pnpm workspace, packages resolve to the worktree's own", async ({ sandbox, repo, towline }) => {
  sandbox.program("pnpm", `exec node ${shellWord(PNPM)} "$@"`);
  repo.commit({
    ".gitignore": "node_modules\n",
    ".npmrc": "offline=true\nupdate-notifier=false\n",
    "package.json": "{}",
    "pnpm-workspace.yaml": "packages: [app, lib]\n",
    "app/package.json": JSON.stringify({ name: "app", dependencies: { lib: "workspace:*" } }),
    "lib/package.json": JSON.stringify({ name: "lib", version: "1.0.0" }),
    "lib/index.js": "module.exports = 'base';\n",
  });
  shell(sandbox, repo.root, "pnpm install; git add pnpm-lock.yaml; git commit -m Lock");
  const before = repo.fingerprint();
  const resolves = `cd app && test "$(node -p "require('lib')")" = "$TOWLINE_TASK"`;
  await towline.run(
    repo.plan({
      setup: "pnpm install --frozen-lockfile",
      run: `echo "module.exports = '$TOWLINE_TASK';" > lib/index.js && ${resolves}`,
      checks: [resolves],
      tasks: ["a"],
    }),
  );

  expect(repo.git("diff", "--name-only", "main", "towline/p/a")).toBe("lib/index.js");
  expect(repo.fingerprint()).toEqual(before);
});

testWith("python3 -c 'import ensurepip'")(
  "the virtual environment that setup makes takes the place of the user's",
  async ({ sandbox, repo, towline }) => {
    const setup = "python3 -m venv --without-pip .venv";
    shell(sandbox, repo.root, setup);
    const env = { VIRTUAL_ENV: `${repo.root}/.venv`, PATH: `${repo.root}/.venv/bin:${sandbox.env.PATH}` };
    const usesOwn = `test "$(python -c 'import sys; print(sys.prefix)') $VIRTUAL_ENV" = "$PWD/.venv $PWD/.venv"`;
    const run = `${usesOwn} && touch a.py .venv/lib/installed.py`;
    await towline.with({ env }).run(repo.plan({ setup, run, checks: [usesOwn], tasks: ["a"] }));

    expect(repo.files("towline/p/a")).toEqual(["README.md", "a.py"]);
  },
);
