import { Cluster, NatsServer } from "../support/nats.ts";
import { expect, test } from "./browser.ts";

test("the dashboard shows joined machines, and where a task ran", async ({ sandbox, repo, towline, dashboard }) => {
  const cluster = new Cluster(sandbox, towline, await new NatsServer(sandbox).start());
  const mini = await cluster.join("mini", { flags: ["--label", "macos"] });
  await towline.run(repo.plan({ checks: ["true"], tasks: ["a"] }));
  const page = await dashboard.open();
  const card = page.getByRole("region", { name: "Machines" });
  await card.getByText("0 of 3 agents").waitFor();
  await dashboard.expectAccessible();

  const rolls = () => Buffer.concat(mini.proxy.seen).toString().split('"isBinding":false').length;
  const before = rolls();
  await towline.ok("machine", "drain", "mini");
  await card.getByText("draining").waitFor();
  expect(rolls()).toBe(before);

  await page.getByRole("link", { name: "a", exact: true }).click();
  await page.getByRole("region", { name: "Attempts" }).getByText("script on mini").waitFor();
  await page.getByText(/worktrees\/p\/a on mini/).waitFor();
  cluster.close();
});
