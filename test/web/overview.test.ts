import { once } from "node:events";
import { createServer } from "node:http";
import { kill, WRITES_OWN_FILE } from "../support/scenario.ts";
import { expect, test } from "./browser.ts";

const region = (page, name) => page.getByRole("region", { name });
const asksFirst = (question) =>
  `if [ $TOWLINE_ATTEMPT = 1 ]; then towline question ask $TOWLINE_TASK "$(cat ${question})" --choice red --choice '<b>blue</b>'; else cat > $TOWLINE_TASK.packet; fi`;

test("the morning after: answer a question, apply a fix, watch the tasks arrive, and land", async ({
  sandbox,
  repo,
  towline,
  dashboard,
}) => {
  const page = await dashboard.open();
  await page.getByText("No plan has run yet").waitFor();
  await dashboard.expectAccessible();

  const tasks = [
    { id: "paint", run: asksFirst(sandbox.write("question", "Which **colour**?")) },
    { id: "roof", checks: [`test -e ${sandbox.path("signals/mended.open")}`], run: "touch roof-$TOWLINE_ATTEMPT" },
    { id: "door", needs: ["paint"] },
  ];
  await towline.runStuck(repo.plan({ repairs: 0, tasks }));
  const needsYou = region(page, "Needs you");
  await needsYou.getByText("This holds up door.").waitFor();
  await needsYou.locator("strong", { hasText: "colour" }).waitFor();
  await needsYou.getByText("towline task retry p/roof").first().waitFor();
  expect(await page.title()).toBe("(2) Overview · Towline");
  await dashboard.expectAccessible();
  await dashboard.expectFitsPhone();

  // What is half typed stays while the report changes around it.
  await page.getByLabel("Your answer").fill("Green, please");
  sandbox.open("mended");
  await needsYou.getByRole("button", { name: "Retry", exact: true }).click();
  await region(page, "Ready for review").getByRole("link", { name: "roof" }).waitFor();
  await page.getByLabel("Your answer").press("Enter");
  await region(page, "Ready for review").getByRole("link", { name: "door" }).waitFor();
  await needsYou.getByText("Nothing needs you").waitFor();
  expect(repo.show("towline/p/paint", "paint.packet")).toContain("Green, please");

  await towline.settled();
  const before = repo.head();
  await region(page, "Ready for review").getByRole("button", { name: "Land…" }).first().click();
  const dialog = page.getByRole("dialog");
  await dialog.getByText(/It would check and land/).waitFor();
  await dashboard.expectAccessible();
  expect(repo.head()).toBe(before);
  await dialog.getByRole("button", { name: "Land", exact: true }).click();
  await dialog.getByText(/Landed \d task/).waitFor();
  expect(repo.head()).not.toBe(before);
  await page.keyboard.press("Escape");
  await dialog.waitFor({ state: "hidden" });
});

test("markup in a title, goal, question, choice or log stays text", async ({ sandbox, repo, towline, dashboard }) => {
  const markup = "<img src=x onerror=alert(1)><script>alert(2)</script><b>bold</b>";
  const markdown = `${markup}\n\n![pixel](https://tracker.example/p.png) [run](javascript:alert(3)) [data](data:text/html,x) [here](/api/land)`;
  const tasks = [
    { id: "a", title: markup, goal: markdown, run: asksFirst(sandbox.write("question", markdown)) },
    { id: "b", title: markup, tags: [markup], checks: [`echo '${markup}'; false`] },
  ];
  await towline.runStuck(repo.plan({ title: markup, repairs: 0, tasks }));
  const page = await dashboard.open();
  await page.getByRole("link", { name: "[image: pixel]" }).waitFor();
  const expectText = async (times) => {
    await expect.poll(() => page.getByText("<b>bold</b>").count(), { timeout: 30_000 }).toBeGreaterThanOrEqual(times);
    expect(
      await page.locator("main :is(img, script, b, a[href^='javascript:'], a[href^='data:'], a[href^='/api'])").count(),
    ).toBe(0);
  };
  await expectText(3);
  await page.getByRole("button", { name: "<b>blue</b>" }).click();
  await towline.reaches("a", "delivered");
  expect(repo.show("towline/p/a", "a.packet")).toContain("<b>blue</b>");
  await dashboard.open(`/tasks?${new URLSearchParams({ search: markup })}`);
  await expectText(3);
  await dashboard.open(`/tasks?${new URLSearchParams({ plan: markup })}`);
  await page.getByRole("alert").getByText("There is no plan").waitFor();
  await expectText(1);
});

test("the page says when the controller or the link is down, and catches up", async ({
  sandbox,
  repo,
  towline,
  dashboard,
}) => {
  await towline.ok(
    "run",
    repo.plan({ run: `${sandbox.gate("$TOWLINE_TASK")}; ${WRITES_OWN_FILE}`, tasks: ["a", "b"] }),
    "--detach",
  );
  await towline.reaches("b", "working");
  const page = await dashboard.open();
  await region(page, "Plans").getByText("2 working").waitFor();

  await towline.ok("controller", "stop");
  const banner = page.getByRole("alert").filter({ hasText: "The controller is not running" });
  await banner.waitFor();
  sandbox.open("a");
  await banner.getByRole("button", { name: "Start controller" }).click();
  await region(page, "Plans").getByText("1 delivered").waitFor();
  await banner.waitFor({ state: "hidden" });

  await kill((await towline.ok("web", "--no-open")).pid);
  await page.getByText("The link to Towline is down").waitFor();
  await dashboard.expectAccessible();
  sandbox.open("b");
  await towline.settled();
  await towline.ok("web", "--no-open");
  await region(page, "Plans").getByText("2 delivered").waitFor();
  await page.getByText("The link to Towline is down").waitFor({ state: "hidden" });

  await towline.ok("web", "--stop");
  await towline.ok("web", "--no-open");
  await page.getByText("This browser is not signed in").waitFor();
  expect(await page.content()).not.toContain("delivered");
});

test("a used link signs nobody in, and a page on another port can neither read nor act", async ({
  browser,
  repo,
  towline,
  dashboard,
}) => {
  await towline.ok("run", repo.plan({ tasks: ["a"] }), "--draft");
  const page = await dashboard.open();
  await page.getByText("Live", { exact: true }).waitFor();
  expect(await page.evaluate("document.cookie + location.search")).toBe("");

  const other = createServer((_request, response) => response.end("<title>Other</title>")).listen(0, "127.0.0.1");
  await once(other, "listening");
  const visitor = await page.context().newPage();
  await visitor.goto(`http://127.0.0.1:${other.address().port}/`);
  const posted = visitor.waitForEvent("requestfailed");
  const outcomes = await visitor.evaluate(async (api) => {
    const attempt = (path, init) =>
      fetch(api + path, { credentials: "include", ...init }).then(
        () => "answered",
        () => "refused",
      );
    return [await attempt("task/list"), await attempt("task/hold?task=a", { method: "POST", mode: "no-cors" })];
  }, `${dashboard.origin}/api/`);
  await posted;
  other.close();
  expect(outcomes).toEqual(["refused", "refused"]);
  expect((await towline.task("a")).held).toBe(false);

  const { url } = await towline.ok("web", "--no-open");
  await visitor.goto(url);
  const stranger = await browser.newPage();
  await stranger.goto(url);
  await stranger.getByText("This browser is not signed in").waitFor();
  await stranger.close();
});

test("the theme follows the system, and a choice is kept", async ({ dashboard }) => {
  const page = await dashboard.open();
  const background = () => page.evaluate("getComputedStyle(document.body).backgroundColor");
  await page.getByText("No plan has run yet").waitFor();
  const light = await background();
  await page.emulateMedia({ colorScheme: "dark" });
  expect(await background()).not.toBe(light);
  await page.getByRole("button", { name: "Light theme" }).click();
  await page.reload();
  await page.getByText("No plan has run yet").waitFor();
  expect(await background()).toBe(light);
});

test("a view that is opened while the link is down appears when it is back", async ({ towline, dashboard }) => {
  const page = await dashboard.open();
  await page.getByText("No plan has run yet").waitFor();
  await kill((await towline.ok("web", "--no-open")).pid);
  await page.getByRole("link", { name: "Catalog" }).click();
  await page.getByText("This view appears when the server is back").waitFor();
  await towline.ok("web", "--no-open");
  await page.getByText("There is no task here").waitFor();
});

test("a question is answered from its plan", async ({ sandbox, repo, towline, dashboard }) => {
  await towline.runStuck(repo.plan({ tasks: [{ id: "a", run: asksFirst(sandbox.write("question", "Which?")) }] }));
  const page = await dashboard.open("/plans/p");
  await page.getByRole("button", { name: "Open question" }).click();
  await page.getByRole("dialog").getByRole("button", { name: "red" }).click();
  await page.getByRole("dialog").waitFor({ state: "hidden" });
  await towline.reaches("a", "delivered");
});
