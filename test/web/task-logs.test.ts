import { appendFileSync } from "node:fs";
import { say } from "../../src/agents/acp/fixtures/scripted.ts";
import { boundLog } from "../../src/host/log.ts";
import { acpAgent } from "../support/acp-agent.ts";
import { expect, test } from "./browser.ts";
import { hasStatus, openTab, ran, region, sees } from "./task-support.ts";

test("the transcript streams, with its tool calls folded", async ({ dashboard, sandbox, repo, towline }) => {
  const steps = [
    say("I will **test** first."),
    ran("npm test", "1 failing", "failed"),
    { wait: "session/cancel" },
    say("Now I stop."),
    ran("git status", "clean"),
    { result: { stopReason: "cancelled" } },
  ];
  await towline.run(repo.plan(acpAgent(sandbox, steps)), "--yes", "--detach");
  const page = await dashboard.open("/tasks/p/a?tab=transcript");
  const transcript = region(page, "The transcript");
  await transcript.locator("strong").getByText("test", { exact: true }).waitFor();
  const call = transcript.getByRole("button", { name: "Shell npm test failed", expanded: false });
  await call.waitFor();
  expect(await transcript.innerText()).not.toContain("1 failing");
  await call.press("Enter");
  await sees(transcript, "1 failing");
  await dashboard.expectAccessible();
  await dashboard.expectFitsPhone();

  await towline.ok("session", "interrupt", "a");
  await sees(transcript, "Now I stop.");
  await page.getByRole("searchbox").fill("CLEAN");
  await sees(transcript, "clean");
  expect(await transcript.innerText()).toContain("1 failing");
});

test("a long log is followed until the user scrolls up, and can be searched", async ({
  dashboard,
  sandbox,
  repo,
  towline,
}) => {
  const part = (from: number, to: number) => `seq -f 'line %.0f.' ${from} ${to}; ${sandbox.gate(`after-${to}`)}`;
  const run = [part(1, 100_000), part(100_001, 100_100), part(100_101, 100_200), "touch file"].join("; ");
  await towline.run(repo.plan({ run, checks: ["printf '\\033[32mall green\\033[0m'"], tasks: ["a"] }), "--detach");
  const page = await dashboard.open("/tasks/p/a?tab=transcript");
  const log = region(page, "The transcript");
  await sees(log, "line 100000.");
  expect(await log.locator(".log-line").count()).toBeLessThan(100);
  sandbox.open("after-100000");
  await sees(log, "line 100100.");

  await log.hover();
  await page.mouse.wheel(0, -3000);
  await log.getByText("line 100100.").waitFor({ state: "detached" });
  await page.getByRole("searchbox").fill("line 777.");
  await sees(log, "line 777.");
  sandbox.open("after-100100");
  await page.getByRole("searchbox").fill("line 777");
  await sees(page, "1 of 111");
  await page.getByRole("searchbox").press("Enter");
  await sees(log, "line 7770.");
  expect(await log.innerText()).not.toContain("line 100200.");
  await page.getByRole("button", { name: "Go to the end" }).click();
  await sees(log, "line 100200.");

  await openTab(page, "Checks");
  await sees(page, "No check has a log");
  sandbox.open("after-100200");
  await hasStatus(page, "delivered");
  await region(page, "The log").getByText("all green", { exact: true }).waitFor();
});

test("a log that is cut while it is shown is read anew", async ({ dashboard, sandbox, repo, towline }) => {
  await towline.run(
    repo.plan({ run: `seq 1 300000; echo before; ${sandbox.gate("never")}`, tasks: ["a"] }),
    "--detach",
  );
  const page = await dashboard.open("/tasks/p/a?tab=transcript");
  await sees(region(page, "The transcript"), "before");
  const [{ path }] = (await towline.ok("task", "logs", "a", "--list")).logs;
  appendFileSync(path, `${`${"x".repeat(1023)}\n`.repeat(65 * 1024)}after\n`);
  boundLog(path);

  await sees(region(page, "The transcript"), "after");
  await page.getByRole("searchbox").fill("the log passed 64 MiB");
  await sees(page, "1 of 1");
  await page.getByRole("searchbox").fill("before");
  await sees(page, "No match");
});
