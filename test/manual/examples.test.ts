// Types the manual's shell examples into a terminal, page by page. The reference's examples are only parsed.
import { execFileSync } from "node:child_process";
import { describe } from "vitest";
import { shellWord } from "../../src/core/text.ts";
import { drafted, leadSettings, planOf } from "../steering/drafting.ts";
import { expect, test } from "../support/forge/scenario.ts";
import { inTerminal } from "../support/terminal.ts";
import { blocksOf, PAGES } from "./pages.ts";

/** The lines that cannot be typed as they stand, each with what covers it. */
const ELSEWHERE = [
  [
    /^(git clone|npm ci|npm test|npm run|npx|node bench|\.ci\/run|TOWLINE_SEED|cp -R|git init)/,
    "CI itself, and test/real/install.test.ts",
  ],
  [/^(ssh |towline web .*--port)/, "test/web/server.test.ts"],
  [/^towline machine join/, "test/machines/security.test.ts"],
  [/^towline init --moved-from/, "test/faults/moved-repository.test.ts"],
  [/^towline operator/, "test/real/operator.test.ts"],
  [/^(cd my-project|git switch --create rescued)/, "it names something of the reader's"],
];

const linesOf = (page) =>
  blocksOf(page, "sh")
    .flatMap((block) => block.split("\n"))
    .filter((line) => line.trim() && !ELSEWHERE.some(([pattern]) => pattern.test(line)));

const [PLAN] = blocksOf("README.md", "yaml");

const DRAFT = planOf(drafted("a"));

async function deliver({ towline }) {
  await towline.run("plan.yaml", "--id", "tags");
}

async function addTracker({ forge }) {
  for (let number = 1; number < 120; number++) await forge.addIssue({ title: `Part ${number}` });
  await forge.addIssue({ title: "Tracker", body: "- [ ] #1" });
}

/** What each page takes for granted. */
const GIVEN = {
  "docs/getting-started.md": ({ repo }) =>
    repo.write({ "tags.md": blocksOf("docs/getting-started.md", "markdown")[0] }),
  "docs/catalog.md": async (world) => {
    await deliver(world);
    world.sandbox.env.DIGEST = (await world.towline.ok("task", "inspect", "tags/search")).ref.digest;
  },
  "docs/dashboard.md": deliver,
  "docs/issues.md": addTracker,
  "docs/landing.md": deliver,
  "docs/leads.md": async (world) => {
    await addTracker(world);
    const adds = world.sandbox.write("adds", JSON.stringify({ layout: "join", reasons: "It is one task.", tasks: [] }));
    world.forge.settings(
      leadSettings(world.sandbox, [DRAFT], `case $TOWLINE_PLAN in *issue-1) exec cat ${adds};; esac`),
    );
  },
  "docs/pull-requests.md": ({ forge }) => forge.ci(() => ({})),
  "docs/seats.md": ({ towline }) => towline.run("plan.yaml", "--id", "tags", "--draft"),
  "docs/talking.md": async ({ towline }) => {
    await towline.run("plan.yaml", "--id", "tags", "--draft");
    for (const task of ["schema", "search", "export"]) await towline.ok("question", "ask", task, "Which colour?");
  },
};

/** Agrees to all that is asked. */
function type(towline, script) {
  const { child, seen, done } = inTerminal(towline, `sh -ex ${shellWord(script)}`);
  let answered = 0;
  child.stdout.on("data", () => {
    const prompts = seen.stdout.match(/◆[^└]*└/g) ?? [];
    for (; answered < prompts.length; answered++) child.stdin.write(prompts[answered].includes("Yes") ? "y" : "\r");
  });
  return done;
}

describe.concurrent("the shell examples work as they are written", () => {
  test.for(PAGES.filter((page) => page !== "docs/commands.md" && linesOf(page).length > 0))(
    "%s",
    async (page, { sandbox, repo, towline, forge }) => {
      const npm = execFileSync("/bin/sh", ["-c", "command -v npm"], { encoding: "utf8" }).trim();
      sandbox.program("npm", `exec ${shellWord(npm)} --offline "$@"`);
      await forge.commitTo("main", {
        "package.json": '{ "scripts": { "test": "true" } }',
        ".gitignore": "package-lock.json",
      });
      repo.git("pull", "--ff-only", forge.hosted.dir, "main");
      repo.write({ "plan.yaml": PLAN });
      forge.settings(leadSettings(sandbox, [DRAFT]));
      await GIVEN[page]?.({ sandbox, repo, towline, forge });

      const { code, output } = await type(towline, sandbox.write("page.sh", linesOf(page).join("\n")));

      expect(code, output.slice(-3000)).toBe(0);
    },
  );
});
