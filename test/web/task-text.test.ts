import type { Page } from "playwright-core";
import { say } from "../../src/agents/acp/fixtures/scripted.ts";
import { shellWord } from "../../src/core/text.ts";
import { acpAgent, HOLD } from "../support/acp-agent.ts";
import { expect, test } from "./browser.ts";
import { openTab, ran, region, reviewer, sees } from "./task-support.ts";

const tag = (field: string) => `<img src=x onerror=alert(1) id=${field}>`;
const markup = (field: string) =>
  `See ${tag(field)} <script>alert(1)</script> ![x](https://example.invalid/x.png) [x](javascript:alert(1)) ${"w".repeat(90)}`;
const prints = (field: string) => `echo ${shellWord(markup(field))}`;

async function expectText(page: Page, ...fields: string[]) {
  for (const field of fields) await page.getByText(tag(field)).locator("visible=true").first().waitFor();
  expect(await page.locator('main :is(img, script, [onerror], a[href^="javascript" i])').count()).toBe(0);
}

test("markup stays text on each tab, and each is accessible and fits a phone", async ({ dashboard, repo, towline }) => {
  const review = reviewer({
    verdict: "request_changes",
    summary: markup("review"),
    criteria: [{ number: 1, met: false, evidence: markup("evidence") }],
    changes: [{ path: tag("path"), line: 1, problem: markup("problem") }],
  });
  const task = {
    id: "a",
    title: markup("title"),
    goal: markup("goal"),
    acceptance: [markup("criterion")],
    checks: [prints("check")],
    run: `${prints("output")}; ${prints("line")} > '${tag("file")}.html'; printf 'a\\342\\200\\256b\\033[8m\\n' > hidden`,
  };
  await towline.runStuck(repo.plan({ ...review, repairs: 0, tasks: [task] }));
  await towline.ok("task", "hold", "a");
  await towline.ok("send", "a", markup("mail"));
  const page = await dashboard.open("/tasks/p/a");
  const tabs = {
    Summary: ["title", "goal", "criterion", "check", "review", "evidence", "path", "problem", "output"],
    Diff: ["file", "line"],
    Transcript: ["review"],
    Checks: ["check"],
    Mail: ["mail"],
  };
  for (const [tab, fields] of Object.entries(tabs)) {
    await openTab(page, tab);
    await page.getByRole("link", { name: tab }).and(page.locator("[aria-current]")).waitFor();
    await expectText(page, ...fields);
    if (tab === "Diff") await sees(page, "a‹U+202E›b‹U+001B›[8m");
    await dashboard.expectAccessible();
    await dashboard.expectFitsPhone();
  }
});

test("markup stays text in an agent's prose and calls", async ({ dashboard, sandbox, repo, towline }) => {
  const steps = [say(markup("prose")), ran(markup("call"), markup("result")), ...HOLD];
  await towline.run(repo.plan(acpAgent(sandbox, steps)), "--yes", "--detach");
  const page = await dashboard.open("/tasks/p/a?tab=transcript");
  await region(page, "The transcript").getByRole("button").click();
  await sees(page, "[image: x]");
  await expectText(page, "prose", "call", "result");
  await dashboard.expectFitsPhone();
});

test("a question stays text, and is answered in place", async ({ dashboard, repo, towline }) => {
  const asks = `towline question ask a ${shellWord(markup("question"))} --choice '${tag("choice")}'`;
  await towline.runStuck(
    repo.plan({ run: `if [ $TOWLINE_ATTEMPT = 1 ]; then ${asks}; else tail -1 > answer; fi`, tasks: ["a"] }),
  );
  const page = await dashboard.open("/tasks/p/a");
  await expectText(page, "question", "choice");
  await dashboard.expectAccessible();
  await dashboard.expectFitsPhone();
  await page.getByRole("button", { name: tag("choice") }).click();

  await towline.reaches("a", "delivered");
  expect(repo.show("towline/p/a", "answer")).toBe(tag("choice"));
});
