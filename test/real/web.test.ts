import { expect, until } from "../support/scenario.ts";
import { Dashboard, launchBrowser } from "../web/browser.ts";
import { hasMail, hasStatus, openTab, region, sees, send } from "../web/task-support.ts";
import { heldBack, test } from "./support/installed.ts";

test("Claude Code is watched and steered from the page", async ({ sandbox, repo, server, towline, onTestFinished }) => {
  const second = heldBack({ run: "touch steered" });
  server.script({ attempt: 1 }, [{ run: "echo looked; false" }, second.step]);
  await towline.run(repo.plan({ agent: "claude", repairs: 0, tasks: ["a"] }), "--yes", "--detach");
  const browser = await launchBrowser();
  onTestFinished(() => browser.close());
  const dashboard = new Dashboard(await browser.newPage(), towline);
  const page = await dashboard.open("/tasks/p/a?tab=transcript");
  const transcript = region(page, "The transcript");
  await transcript.getByRole("button", { name: "Bash echo looked; false failed" }).waitFor();

  await send(page, "Say-steered", "Steer");
  await until(() => sandbox.journals().includes('"type":"sending","message":"w-'));
  second.release();
  await sees(transcript, "touch steered");
  await hasStatus(page, "delivered");
  await openTab(page, "Mail");
  await hasMail(page, "into a running turn", "delivered");
  expect(
    server.requests
      .at(-1)
      .history.map(({ text }) => text)
      .join(),
  ).toContain("Say-steered");
  expect((await towline.task("a")).attempts).toHaveLength(1);
  expect(dashboard.faults).toEqual([]);
});
