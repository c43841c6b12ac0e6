import { expect, test } from "./browser.ts";
import { region, sees } from "./task-support.ts";

test("a diff with a rename and a binary file, and so large that it is cut", async ({ dashboard, repo, towline }) => {
  repo.commit({ "a old.md": "Moved\n" });
  const run = `mv "a old.md" "a new.md"; printf '\\0' > b.png; seq -f 'const line%.0f = "${"x".repeat(70)}";' 100000 > c.ts`;
  await towline.run(repo.plan({ run, tasks: ["a"] }));
  const page = await dashboard.open("/tasks/p/a?tab=diff");
  const diff = region(page, "The diff");
  await sees(diff, "a old.md → a new.md");
  await sees(diff, "A binary file");
  await sees(page, /is cut. For all of it: git --git-dir/);
  expect(await diff.locator(".diff-line").count()).toBeLessThan(100);

  await page.getByRole("searchbox").fill("line77777 ");
  await sees(diff, "line77777");
  await page.getByLabel("Go to a file").selectOption({ label: "b.png" });
  await diff.getByRole("button", { name: /^c\.ts/ }).click();
  await expect.poll(() => diff.locator(".diff-line").count()).toBe(0);
});
