import type { Page } from "playwright-core";
import { StandInRig } from "../support/forge/stand-in-rig.ts";
import { expect, test } from "./browser.ts";
import { hasStatus, openTab, region, sees } from "./task-support.ts";

const button = (page: Page, name: string) => page.getByRole("button", { name, exact: true });

/** Opens an action's preview, runs `meanwhile`, and then does it. */
async function previewed(page: Page, label: string, says: RegExp, meanwhile: () => Promise<void>) {
  await button(page, `${label}…`).click();
  await sees(region(page, "Preview"), says);
  await meanwhile();
  await button(page, label).click();
  await region(page, "Result").waitFor();
  await button(page, "Close").click();
}

test("a failed task is retried, accepted, landed and archived", async ({ dashboard, repo, towline }) => {
  const tasks = [{ id: "a", acceptance: ["It is good"], checks: ["echo not good; false"] }];
  await towline.runStuck(repo.plan({ repairs: 0, tasks }));
  const page = await dashboard.open("/tasks/p/a");
  await sees(region(page, "What failed"), "not good");
  await sees(region(page, "Acceptance"), "not reviewed");
  await button(page, "Retry").click();
  await sees(region(page, "Attempts"), /^2\. /);
  await hasStatus(page, "blocked");

  await button(page, "Accept…").click();
  await page.getByLabel("Reason, for the record").fill("That check is wrong");
  await button(page, "Accept").click();
  await button(page, "Close").click();
  await sees(region(page, "Evidence"), "That check is wrong");
  await towline.settled();

  const stays = (status: string) => async () => expect((await towline.task("a")).status).toBe(status);
  await previewed(page, "Land", /main/, async () => expect(repo.files("main")).toEqual(["README.md"]));
  await hasStatus(page, "landed");
  expect(repo.files("main")).toContain("a.txt");
  await sees(page, "has landed, so more work on it is a new task");
  await previewed(page, "Archive (landed)", /p\/a/, stays("landed"));
  await hasStatus(page, "archived");
});

test("a running task is cancelled after a preview", async ({ dashboard, sandbox, repo, towline }) => {
  const run = `${sandbox.log("began")}; ${sandbox.gate("never")}`;
  await towline.run(repo.plan({ run, tasks: ["a", { id: "b", needs: ["a"] }] }), "--detach");
  await sandbox.logged("began");
  const page = await dashboard.open("/tasks/p/b");
  await region(page, "Needs").getByRole("link", { name: "a" }).click();
  await hasStatus(page, "working");
  await previewed(page, "Cancel task", /b will wait/, async () =>
    expect((await towline.task("a")).status).toBe("working"),
  );
  await hasStatus(page, "cancelled");
  await sees(page, "no agent would read that");

  await dashboard.open("/tasks/p/nothing");
  await sees(page.getByRole("alert"), "nothing");
});

test("a replica is reached from its task", async ({ dashboard, repo, towline }) => {
  await towline.run(repo.plan({ tasks: [{ id: "a", replicas: ["script", "script"] }] }));
  const page = await dashboard.open("/tasks/p/a");
  await sees(region(page, "Replicas"), "picked");
  await region(page, "Replicas").getByRole("link", { name: "Changes in" }).last().click();
  await sees(region(page, "The diff"), "a.txt");
  await sees(page, "replica of");
});

test("delivery shows the pull request, its checks and its comments", async ({
  dashboard,
  sandbox,
  repo,
  towline,
  onTestFinished,
}) => {
  const forge = await StandInRig.open(sandbox);
  onTestFinished(() => forge.close());
  await forge.attach(repo);
  const { tasks } = await towline.run(repo.plan({ tasks: ["a"] }), "--pr");
  await forge.setCheck(tasks[0].head, "<b>build</b>", "passed");
  await forge.review(1, "maintainer", "a.txt", "Rename <b>this</b>");
  await towline.ok("plan", "start", "p");
  const page = await dashboard.open("/tasks/p/a");
  await openTab(page, "Delivery");

  expect(await page.getByRole("link", { name: "#1", exact: true }).getAttribute("href")).toContain("/pull/1");
  await sees(region(page, "Verified by Towline"), tasks[0].head.slice(0, 8));
  await sees(region(page, "Reported by the forge"), "<b>build</b>");
  await sees(page.locator(".task-body"), "Rename <b>this</b>");
  await dashboard.expectAccessible();
  await dashboard.expectFitsPhone();
});
