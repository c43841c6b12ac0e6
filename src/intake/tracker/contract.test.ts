import { expect, test } from "vitest";
import { read } from "./fixtures/forge.ts";

const taskOf = async (body: string) => (await read({ body })).tasks[0];

test("the goal is the body, less its acceptance, links and hidden hints", async () => {
  const body = [
    "<!-- Describe\nthe change -->",
    "## Parent\n#5",
    "## What to build\nTags on **notes**.\n\n```html\n<!-- kept -->\n```",
    "## Acceptance criteria\n- [x] Old notes open\n  with no tags\n- [ ] `npm test` passes",
    "## Blocked by\n- #7",
  ].join("\n\n");
  expect(await taskOf(body)).toMatchObject({
    goal: "## What to build\nTags on **notes**.\n\n```html\n<!-- kept -->\n```",
    acceptance: ["Old notes open with no tags", "`npm test` passes"],
    offeredChecks: ["npm test"],
  });
});

test("with no such section, the boxes are the acceptance, but not those of a form", async () => {
  const task = await taskOf("Add tags.\n\n- [ ] They show\n\n## Priority\n- [x] High");
  expect(task?.acceptance).toEqual(["They show"]);
});

test.each([
  ["an empty Blocked by", "Index.\n\n## Blocked by\nNone - can start immediately", "Index.", []],
  ["a gate in prose, with its heading", "## Blocked by\nLegal sign-off", "## Blocked by\nLegal sign-off", []],
  ["a lead-in", "Index.\n\nDone when:\n- Fast", "Index.", ["Fast"]],
  ["prose after a bold label's list", "**Acceptance:**\n- Fast\n\nUse SQLite.", "Use SQLite.", ["Fast"]],
  ["the author's pledges", "- [ ] I searched first", "- [ ] I searched first", []],
  ["a comment within a line", "Index<!-- hint -->, `<!-- -->`.", "Index, `<!-- -->`.", []],
])("goal and acceptance with %s", async (_, body, goal, acceptance) => {
  expect(await taskOf(body)).toMatchObject({ goal, acceptance });
});

test("a check keeps its directory and loses its output", async () => {
  const body = "Verify: `make e2e`\n\n## Testing\n```bash\n$ cd web\n$ npm test\ntest result: ok\n```";
  expect((await taskOf(body))?.offeredChecks).toEqual(["make e2e", "cd web && npm test"]);
});

test("commands are offered from where the issue says how to check it", async () => {
  const body = [
    "Run `npm install`, and later `cargo clippy`. Edit `src/test.ts`.",
    "## Steps to reproduce\n`npm test -- old`",
    "> `make check`",
    "## Verification\n```sh\n# all of it\nbin/smoke \\\n  --fast\n```\n```console\n$ go vet ./...\nok\n```\n```js\nmake\n```",
  ].join("\n\n");
  expect((await taskOf(body))?.offeredChecks).toEqual(["cargo clippy", "bin/smoke --fast", "go vet ./..."]);
});
