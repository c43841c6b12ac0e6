import { expect, test } from "./browser.ts";
import { hasMail, hasStatus, openTab, region, sees, send } from "./task-support.ts";

test("queue, steer and interrupt, each with its delivery state", async ({ dashboard, sandbox, repo, towline }) => {
  const run = `cat > packet; ${sandbox.log("began")}; [ $TOWLINE_ATTEMPT != 1 ] || ${sandbox.gate("never")}`;
  await towline.run(repo.plan({ run, tasks: ["a"] }), "--detach");
  await sandbox.logged("began");
  const page = await dashboard.open("/tasks/p/a?tab=mail");
  await send(page, "Say-regretted");
  await page.getByRole("button", { name: "Take back" }).click();
  await hasMail(page, "Say-regretted", "cancelled");
  await send(page, "Say-queued");
  await hasMail(page, "Say-queued", "queued");
  await send(page, "Say-steered", "Steer");
  await sees(region(page, "Mail"), "cannot be steered");
  await send(page, "Say-interrupted", "Interrupt");

  for (const text of ["Say-queued", "Say-steered", "Say-interrupted"]) await hasMail(page, text, "delivered");
  await hasStatus(page, "delivered");
  expect(repo.show("towline/p/a", "packet").match(/Say-\w+/g)).toEqual([
    "Say-queued",
    "Say-steered",
    "Say-interrupted",
  ]);
});

test("a draft outlasts updates, tabs and a reload, and arrives once when its reply is lost", async ({
  dashboard,
  sandbox,
  repo,
  towline,
}) => {
  await towline.run(repo.plan({ run: `${sandbox.gate("go")}; touch file`, tasks: ["a"] }), "--detach");
  const page = await dashboard.open("/tasks/p/a");
  const box = page.getByRole("textbox", { name: "Message" });
  await box.fill("Only once");
  sandbox.open("go");
  await hasStatus(page, "delivered");
  await openTab(page, "Mail");
  await page.route("**/api/send", (route) => route.fetch().then(() => route.abort()), { times: 1 });
  await box.press("Control+Enter");
  await sees(page, "It is not known whether that was done.");
  await page.reload();
  expect(await box.inputValue()).toBe("Only once");

  await box.press("Control+Enter");
  await sees(page, "Last message");
  expect(await box.inputValue()).toBe("");
  expect((await towline.ok("message", "list")).total).toBe(1);
});

test("a comment on a diff line reaches the worker, whose answer shows between the attempts", async ({
  dashboard,
  sandbox,
  repo,
  towline,
}) => {
  const parent = repo.commit({ "sum.ts": "// Adds.\nconst sum = 1;\n" });
  const run = `cat > ${sandbox.path("packet")}; printf '// Adds.\\nconst sum = %s;\\n' $((TOWLINE_ATTEMPT + 1)) > sum.ts`;
  const { tasks } = await towline.run(repo.plan({ run, tasks: ["a"] }));
  const page = await dashboard.open("/tasks/p/a?tab=diff");
  const diff = region(page, "The diff");
  await diff.locator('[data-token="keyword"]').first().waitFor();
  await diff.focus();
  for (const key of ["ArrowDown", "ArrowDown", "Enter"]) await page.keyboard.press(key);
  await sees(page, `sum.ts, line 2 (old side, commit ${parent.slice(0, 8)})`);
  await page.getByRole("button", { name: "Comment on sum.ts, line 2" }).click();
  await dashboard.expectAccessible();
  await send(page, "Make it three");

  await sees(diff, "const sum = 3;");
  expect(sandbox.read("packet")).toContain(
    `sum.ts, line 2 (new side, commit ${tasks[0].head.slice(0, 8)}):\n\n\`\`\`\nconst sum = 2;\n\`\`\`\n\nMake it three`,
  );
  await page.getByRole("combobox", { name: /^From/ }).selectOption("1");
  await sees(diff.locator('[data-kind="removed"]'), "const sum = 2;");
  expect(page.url()).toContain("tab=diff&from=1");
  await page.getByRole("combobox", { name: /^To/ }).selectOption("1");
  await sees(page, "No change");
});
