import { Repo, WRITES_OWN_FILE } from "../support/scenario.ts";
import { expect, test } from "./browser.ts";

const rowsOf = (page) => page.getByRole("list", { name: "Tasks" }).getByRole("link");
const expectRows = (page, count) => expect.poll(() => rowsOf(page).count(), { timeout: 30_000 }).toBe(count);

test("it pages, searches and filters as task list does, all in the URL and by keyboard", async ({
  repo,
  towline,
  dashboard,
}) => {
  const ids = Array.from({ length: 30 }, (_, number) => `t${String(number).padStart(2, "0")}`);
  await towline.ok("run", repo.plan({ tasks: ids }, "many"), "--draft");
  await towline.runStuck(repo.plan({ repairs: 0, tasks: ["good", { id: "bad", run: "false" }] }));
  const page = await dashboard.open();
  await page.getByRole("region", { name: "Needs you" }).waitFor();
  await page.keyboard.press("/");
  await expectRows(page, 25);
  await page.keyboard.type("T2");
  await expectRows(page, 10);
  await page.reload();
  await expectRows(page, 10);
  await page.getByLabel("Status").selectOption("blocked");
  await page.getByRole("link", { name: "Clear the filters" }).click();
  await expectRows(page, 25);
  await dashboard.expectAccessible();
  await dashboard.expectFitsPhone();
  await page.getByRole("link", { name: "Next page" }).click();
  await expectRows(page, 7);
  await page.goBack();
  await expectRows(page, 25);

  await page.getByRole("link", { name: "1 live or failed work" }).click();
  await expectRows(page, 1);
  await page.keyboard.press("j");
  await page.keyboard.press("Enter");
  await page.getByRole("complementary", { name: "Open task" }).getByRole("heading", { name: "Do bad" }).waitFor();
  expect(new URL(page.url()).search).toBe("?attention=work&open=p%2Fbad");
  await page.keyboard.press("Escape");
  await page.waitForURL("**/tasks?attention=work");
  for (const key of ["/", "Escape", "g", "o"]) await page.keyboard.press(key);
  await page.getByRole("region", { name: "Needs you" }).waitFor();
  for (const key of ["j", "Enter"]) await page.keyboard.press(key);
  await page.waitForURL("**/tasks/p/bad");
});

test("the open task stays open when it leaves the list", async ({ sandbox, repo, towline, dashboard }) => {
  await towline.ok(
    "run",
    repo.plan({ run: `${sandbox.gate("$TOWLINE_TASK")}; ${WRITES_OWN_FILE}`, tasks: ["a", "b"] }),
    "--detach",
  );
  const page = await dashboard.open("/tasks?status=working");
  await expectRows(page, 2);
  await rowsOf(page).first().click();
  const pane = page.getByRole("complementary", { name: "Open task" });
  await pane.getByRole("heading", { name: "Do a" }).waitFor();
  sandbox.open("a");
  await expectRows(page, 1);
  await pane.getByText("delivered", { exact: true }).first().waitFor();
  await page.getByLabel("Search tasks").fill("nothing has this");
  await page.getByText("No task matches").waitFor();
  await pane.getByRole("heading", { name: "Do a" }).waitFor();
  await dashboard.expectAccessible();
  await dashboard.expectFitsPhone();
});

test("every project of a plan can be chosen", async ({ sandbox, repo, towline, dashboard }) => {
  const site = Repo.create(sandbox, "site");
  await towline.ok("run", repo.plan({ tasks: ["a", { id: "b", project: site.root }] }), "--draft");
  const page = await dashboard.open("/tasks");
  await expectRows(page, 2);
  await page.getByLabel("Project", { exact: true }).selectOption("site");
  await expectRows(page, 1);
});
