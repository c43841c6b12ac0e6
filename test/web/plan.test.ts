import type { Page } from "playwright-core";
import { addTracker, useAgent } from "../pulls/support.ts";
import { StandInRig } from "../support/forge/stand-in-rig.ts";
import { statuses, WRITES_OWN_FILE } from "../support/scenario.ts";
import { test as browsing, expect } from "./browser.ts";

const MARKUP = '<img src=x onerror="alert(1)"><b>bold</b>';

const test = browsing.extend<{ forge: StandInRig }>({
  forge: async ({ sandbox, repo }, use) => {
    const forge = await StandInRig.open(sandbox);
    await forge.attach(repo);
    await use(forge);
    await forge.close();
  },
});

const node = (page: Page, name: string | RegExp) => page.getByRole("button", { name });
const details = (page: Page) => page.getByRole("region", { name: "Details" });
const tab = (page: Page, name: string) => page.getByRole("link", { name, exact: true }).click();
const selected = (page: Page) => new URL(page.url()).searchParams.get("at");

test("the graph follows a run, and shows each edge's evidence and the critical path", async ({
  sandbox,
  repo,
  towline,
  dashboard,
}) => {
  const file = repo.plan({
    title: MARKUP,
    tasks: [
      { id: "a", run: `${sandbox.gate("go")}; ${WRITES_OWN_FILE}` },
      { id: "b", title: MARKUP, needs: [{ task: "a", provenance: "inferred", evidence: MARKUP }] },
      { id: "c", needs: ["a"] },
      { id: "d", needs: ["c"], run: `${sandbox.gate("last")}; ${WRITES_OWN_FILE}` },
    ],
  });
  await towline.run(file, "--detach");
  const page = await dashboard.open("/plans/p");
  await node(page, "Do a working a on the critical path").waitFor();
  expect(await details(page).getByRole("link").allInnerTexts()).toEqual(
    ["a", "c", "d"].map((id) => expect.stringContaining(`Do ${id}`)),
  );
  expect(await page.locator(".react-flow .graph-line.critical").count()).toBe(2);

  await page.locator('[data-id="a~b"] .tip').click();
  await details(page).getByRole("heading", { name: "b needs a" }).waitFor();
  await page.reload();
  expect(await details(page).locator("blockquote").innerText()).toBe(MARKUP);
  expect(await details(page).innerText()).toContain("inferred");
  await node(page, `${MARKUP} waiting`).waitFor();
  expect(await page.locator("main img, main b").count()).toBe(0);
  await dashboard.expectAccessible();
  await dashboard.expectFitsPhone();

  const workers: unknown[] = [];
  page.on("worker", (worker) => workers.push(worker));
  await page.evaluate("window.isSamePage = true");
  sandbox.open("go");
  await node(page, "Do a delivered").waitFor();
  await node(page, "Do d working").waitFor();
  expect(await page.evaluate("window.isSamePage")).toBe(true);
  expect(workers, "a change of status lays nothing out").toEqual([]);

  await node(page, "Do d working").press("ArrowUp");
  expect(selected(page)).toBe("c");
  await details(page).getByRole("link", { name: "Do a" }).press("Enter");
  await details(page).getByText("named in the plan").waitFor();
  expect(selected(page)).toBe("a~c");
  expect(await details(page).getByRole("link", { name: "Open c" }).getAttribute("href")).toBe("/tasks/p/c");
  await node(page, "Do c delivered").press("Escape");
  expect(selected(page)).toBe(null);

  await node(page, `${MARKUP} delivered`).waitFor();
  await page.getByRole("button", { name: "Cancel plan…" }).click();
  await page.getByRole("dialog").getByText("Would cancel p, with 1 unfinished task: d.").waitFor();
  await page.getByRole("dialog").getByRole("button", { name: "Cancel plan" }).click();
  await page.getByRole("dialog").getByText("Cancelled p").waitFor();
  expect(statuses(await towline.ok("plan", "show", "p"))).toMatchObject({ c: "delivered", d: "cancelled" });
});

test("the timeline shows attempts, checks and waits, and the plan lands from its stack", async ({
  repo,
  towline,
  dashboard,
}) => {
  const file = repo.plan({
    tasks: [
      { id: "b", title: MARKUP, needs: ["a"] },
      { id: "a", run: 'echo "$TOWLINE_ATTEMPT" > a.txt', checks: ["grep 2 a.txt"] },
    ],
  });
  await towline.run(file, "--draft");
  const page = await dashboard.open("/plans/p?tab=timeline");
  await page.getByText("Nothing has run yet").waitFor();
  await towline.ok("plan", "start", "p");
  await page.getByText("done", { exact: true }).waitFor();

  expect(await page.getByRole("region", { name: "Time at work" }).innerText()).toMatch(/Repair/);
  expect(await page.getByRole("region", { name: "Time waiting" }).innerText()).toMatch(/For needs/);
  await page.getByRole("link", { name: "Do a" }).press("Enter");
  await page.getByText("failed: grep 2 a.txt").waitFor();
  await page.getByText("attempt 2 by for-a").waitFor();
  expect(selected(page)).toBe("a");
  await page.getByRole("link", { name: MARKUP }).waitFor();
  await dashboard.expectAccessible();
  await dashboard.expectFitsPhone();

  await tab(page, "Stack");
  await page.getByText("pass together").waitFor();
  expect(await page.locator(".stacked .name").allInnerTexts()).toEqual(["Do a", MARKUP]);
  expect(await page.locator("main img, main b").count()).toBe(0);

  await page.getByRole("button", { name: "Land…", exact: true }).click();
  const dialog = page.getByRole("dialog");
  expect(await dialog.getByRole("region", { name: "Preview" }).innerText()).toContain("Do a");
  expect(repo.files("main")).toEqual(["README.md"]);
  await dialog.getByRole("button", { name: "Land", exact: true }).click();
  await dialog.getByRole("region", { name: "Result" }).waitFor();
  await dialog.getByRole("button", { name: "Close" }).click();
  await page.getByText("2 landed").waitFor();
  expect(repo.files("main")).toEqual(["README.md", "a.txt", "b.txt"]);

  await dashboard.open("/plans/nothing");
  expect(await page.getByRole("alert").innerText()).toContain("nothing");
});

test("a plan from issues shows its gate, and its pull requests with their checks", async ({
  forge,
  towline,
  dashboard,
}) => {
  const tracker = await addTracker(forge, ["", "", "Blocked by #5"]);
  await forge.addIssue({ title: "Elsewhere" });
  await forge.block(2, 1);
  useAgent(forge);
  forge.ci(() => ({ [MARKUP]: { outcome: "passed" }, unit: { outcome: "passed" } }));
  const { id } = await towline.runStuck("--issue", tracker);

  const page = await dashboard.open(`/plans/${id}`);
  await node(page, "Gate #5 holds its task").click();
  await details(page).getByText("#5, which is open").waitFor();
  expect(await details(page).locator("blockquote").innerText()).toContain("Blocked by #5");
  expect(await page.locator(".react-flow .by-native").count()).toBe(1);
  await dashboard.expectAccessible();

  await tab(page, "Stack");
  const [first, second] = await forge.pulls();
  const checks = page.getByRole("list", { name: `Checks of #${second.number}` });
  await checks.getByText(MARKUP).waitFor();
  expect(await checks.innerText()).toMatch(/unit\s+passed/);
  expect(await page.locator(".stacked").nth(1).innerText()).toContain(`into ${first.headBranch}`);
  expect(await page.getByRole("link", { name: `Pull request #${first.number}` }).getAttribute("href")).toContain(
    `/pull/${first.number}`,
  );
  expect(await page.locator("main img, main b").count()).toBe(0);
  await dashboard.expectAccessible();
  await dashboard.expectFitsPhone();

  const { stdout } = await towline.exec("plan", "show", id, "--graph", "--stack", "--timeline");
  expect(stdout).toMatch(/issue-3 +open +#5, which is open +declared/);
  expect(stdout).toMatch(/unit passed/);
  expect(stdout).toMatch(/For a gate/);
});
